"""The model directory of a generator and its verifier."""

import dataclasses
import functools
import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from mrctl_jax.data.codec import Codec, Rows
from mrctl_jax.data.lexicon import Lexicon
from mrctl_jax.errors import InputError
from mrctl_jax.files import write_json
from mrctl_jax.models.sizes import Sizes
from mrctl_jax.plan import Attribute, Schema
from mrctl_jax.storage.network import Network, architecture
from mrctl_jax.storage.parts import FORMAT, MANIFEST, Parts, digest, frozen, store


def _fingerprint(codec: Codec) -> str:
    """Changes whenever a token's id would, so that weights never meet another vocabulary."""
    return digest(json.dumps([codec.plan_tokens, codec.words + codec.merges]).encode())


class ModelDirectory(Parts):
    """The parts of a generator and its verifier."""

    def __init__(self, path: str | Path) -> None:
        super().__init__(path)
        if "realizer" in self.config:
            raise InputError(
                f"{path} holds the realizer {self.config['realizer']}, which only `generate` and "
                "`check` take"
            )

    @classmethod
    def create(cls, path: Path, config: dict[str, Any], codec: Codec) -> "ModelDirectory":
        """Starts a directory with a config, a schema and a vocabulary."""
        vocabulary = dataclasses.asdict(codec)
        schema = vocabulary.pop("schema")
        content = json.dumps(vocabulary, ensure_ascii=False).encode()
        parts = {"vocabulary": store(path, "vocabulary", "words", ".json", content)}
        manifest = {"format": FORMAT, "config": config, "schema": schema, "parts": parts}
        write_json(path / MANIFEST, manifest)
        return cls(path)

    @functools.cached_property
    def codec(self) -> Codec:
        """The schema and the vocabulary."""
        with self._reading():
            attributes = self._manifest["schema"]["attributes"]
            schema = Schema(tuple(Attribute(**frozen(fields)) for fields in attributes))
            fields = json.loads(self._read("vocabulary", "words"))
            if self._manifest["format"] == 1:
                fields |= {"middles": [fields.pop("middle")], "unwritten": 0}
                fields |= {"marks": False, "joins": False}
            return Codec(schema, **frozen(fields))

    @functools.cached_property
    def lexicon(self) -> Lexicon:
        """The words of each fact. Without this part, they are those of its value."""
        with self._reading():
            fields = json.loads(self._read("lexicon", "cues")) if "lexicon" in self else {}
            return Lexicon(self.codec.schema, **frozen(fields))

    def network(self, role: str) -> Network:
        """The `generator` or the `verifier`."""
        codec = self.codec
        with self._reading():
            content, part = self._read(role, "transformer"), self._parts[role]
            if part["vocabulary"] != _fingerprint(codec):
                raise InputError(f"its {role} was trained with another schema or vocabulary")
            return Network.from_bytes(architecture(role, Sizes(**part["sizes"]), codec), content)

    def plans(self, part: str) -> Rows:
        """Stored rows of plans."""
        with self._reading():
            return safetensors.numpy.load(self._read(part, "plans"))["plans"].astype(np.int32)

    def save_network(self, role: str, network: Network) -> None:
        """Adds or replaces the `generator` or the `verifier`."""
        part = store(self.path, role, "transformer", ".safetensors", network.to_bytes())
        sizes = dataclasses.asdict(network.model.sizes)
        self._put(role, part | {"sizes": sizes, "vocabulary": _fingerprint(self.codec)})

    def save_plans(self, part: str, plans: Rows) -> None:
        """Adds or replaces rows of plans."""
        narrow = plans.astype(np.min_scalar_type(len(self.codec.plan_tokens)))
        content = safetensors.numpy.save({"plans": narrow})
        self._put(part, store(self.path, part, "plans", ".safetensors", content))

    def save_lexicon(self, lexicon: Lexicon) -> None:
        """Adds or replaces the lexicon."""
        content = json.dumps({"cues": lexicon.cues, "hints": lexicon.hints}, ensure_ascii=False)
        self._put("lexicon", store(self.path, "lexicon", "cues", ".json", content.encode()))
