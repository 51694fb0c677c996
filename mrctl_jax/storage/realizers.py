"""The model directory of a realizer that was tuned from a pretrained model."""

import dataclasses
import json
from pathlib import Path
from typing import Any

from mrctl_jax.data.subwords import Tokenizer
from mrctl_jax.errors import InputError
from mrctl_jax.files import write_json
from mrctl_jax.models.encoder import Encoder
from mrctl_jax.models.sizes import Side, Sizes, Style
from mrctl_jax.models.t5 import T5
from mrctl_jax.plan.arranger import Arranger
from mrctl_jax.storage.network import Network
from mrctl_jax.storage.parts import FORMAT, MANIFEST, Parts, store

_FAMILIES: dict[str, type[T5 | Encoder]] = {"T5": T5, "Encoder": Encoder}
_SECTIONS = {"sizes": Sizes, "style": Style, "source": Side, "target": Side, "side": Side}


class RealizerDirectory(Parts):
    """Its parts are weights, a tokenizer, templates, a planner and, for editing, phrases."""

    def __init__(self, path: str | Path, realizer: str | None = None) -> None:
        super().__init__(path)
        if "realizer" not in self.config or realizer not in (None, self.config["realizer"]):
            raise InputError(f"{path} does not hold the realizer {realizer or 'fusion or editing'}")

    @classmethod
    def create(cls, path: Path, config: dict[str, Any]) -> "RealizerDirectory":
        """Starts a directory with a config alone."""
        write_json(path / MANIFEST, {"format": FORMAT, "config": config, "parts": {}})
        return cls(path)

    def network(self) -> Network:
        """T5, or the tagger."""
        with self._reading():
            content, part = self._read("weights", "pretrained"), self._parts["weights"]
            fields = {
                name: _SECTIONS[name](**value) if name in _SECTIONS else value
                for name, value in part["fields"].items()
            }
            return Network.from_bytes(_FAMILIES[part["family"]](**fields), content)

    def tokenizer(self) -> Tokenizer:
        """That of the pretrained model."""
        with self._reading():
            return Tokenizer(self._read("tokenizer", "json").decode())

    def arranger(self) -> Arranger:
        """The planner."""
        return Arranger(self._json("planner"))

    def phrases(self) -> tuple[str, ...]:
        """Those that the tagger may add."""
        return tuple(self._json("phrases"))

    def _json(self, name: str) -> Any:
        with self._reading():
            return json.loads(self._read(name, "json"))

    def save_json(self, name: str, content: str) -> None:
        """Adds or replaces the `tokenizer`, the `planner` or the `phrases`."""
        self._put(name, store(self.path, name, "json", ".json", content.encode()))

    def save_network(self, network: Network) -> None:
        """Adds or replaces the weights."""
        model = network.model
        names = (f.name for f in dataclasses.fields(model) if f.name not in ("parent", "name"))
        fields = {name: getattr(model, name) for name in names}
        fields |= {name: dataclasses.asdict(fields[name]) for name in fields.keys() & _SECTIONS}
        part = store(self.path, "weights", "pretrained", ".safetensors", network.to_bytes())
        self._put("weights", part | {"family": type(model).__name__, "fields": fields})
