"""The files of a pretrained model, from a folder or by its name on the Hugging Face hub."""

import dataclasses
import functools
import importlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors

from mrctl_jax.data.subwords import Tokenizer
from mrctl_jax.errors import InputError, require_extra

_LONGEST_WAIT = 86_400  # seconds. The hub's HTTP client overflows on a timeout of 25 days.


@dataclasses.dataclass(frozen=True)
class Published:
    """A model as its makers published it. A file is fetched when it is first needed."""

    name: str

    def _file(self, file: str) -> Path:
        if (folder := Path(self.name).expanduser()).is_dir():
            if not (folder / file).is_file():
                raise InputError(f"{folder} has no {file}")
            return folder / file
        require_extra("pretrained", "huggingface_hub")
        import huggingface_hub
        from huggingface_hub import constants

        constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT)
        constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, _LONGEST_WAIT)
        try:
            cached = huggingface_hub.try_to_load_from_cache(self.name, file)
            return Path(
                cached
                if isinstance(cached, str)
                else huggingface_hub.hf_hub_download(self.name, file)
            )
        except Exception as error:  # the hub, its client and the network each have their own
            raise InputError(
                f"{self.name} is not a folder, and its {file} cannot be downloaded "
                f"({type(error).__name__}): check the name, or name a folder with a copy"
            ) from error

    @functools.cached_property
    def config(self) -> dict[str, Any]:
        """Its `config.json`."""
        content = self._file("config.json").read_bytes()
        try:
            return dict(json.loads(content))
        except (ValueError, TypeError) as error:
            raise InputError(f"{self.name}: config.json is damaged ({error})") from error

    def tokenizer(self) -> Tokenizer:
        """Its tokenizer."""
        return Tokenizer(self._file("tokenizer.json").read_text("utf-8"))

    def weights(self) -> dict[str, np.ndarray]:
        """Its weights, by their published names."""
        importlib.import_module("ml_dtypes")  # which teaches NumPy bfloat16
        try:
            with safetensors.safe_open(self._file("model.safetensors"), "numpy") as file:
                return {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        except safetensors.SafetensorError as error:
            raise InputError(f"{self.name}: model.safetensors is damaged ({error})") from error
