"""A model directory: a manifest, and the files of the parts that it names."""

import contextlib
import dataclasses
import functools
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from mrctl_jax.data.codec import Codec, Rows
from mrctl_jax.data.lexicon import Lexicon
from mrctl_jax.errors import InputError
from mrctl_jax.files import replacing, write_json
from mrctl_jax.models.sizes import Sizes
from mrctl_jax.plan import Attribute, Schema, Templates
from mrctl_jax.storage.network import Network, architecture

FORMAT = 2
MANIFEST = "manifest.json"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _fingerprint(codec: Codec) -> str:
    """Changes whenever a token's id would, so that weights never meet another vocabulary."""
    return _digest(json.dumps([codec.plan_tokens, codec.words + codec.merges]).encode())


class ModelDirectory:
    """Reads and writes the parts of a model.

    A part's file is named after its checksum and the manifest is replaced last, so the directory
    is whole at every moment of an update.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser().resolve()
        if not (self.path / MANIFEST).is_file():
            raise InputError(f"{path} is not a model directory: it has no {MANIFEST}")
        with self._reading():
            self._manifest = json.loads((self.path / MANIFEST).read_bytes())
            if (version := self._manifest["format"]) not in range(1, FORMAT + 1):
                raise InputError(f"its format is {version}, and this mrctl_jax reads 1 to {FORMAT}")
            self.config: dict[str, Any] = self._manifest["config"]
            self._parts: dict[str, dict[str, Any]] = self._manifest["parts"]

    @classmethod
    def create(cls, path: Path, config: dict[str, Any], codec: Codec) -> "ModelDirectory":
        """Starts a directory with a config, a schema and a vocabulary."""
        vocabulary = dataclasses.asdict(codec)
        schema = vocabulary.pop("schema")
        content = json.dumps(vocabulary, ensure_ascii=False).encode()
        parts = {"vocabulary": _store(path, "vocabulary", "words", ".json", content)}
        manifest = {"format": FORMAT, "config": config, "schema": schema, "parts": parts}
        write_json(path / MANIFEST, manifest)
        return cls(path)

    def __contains__(self, part: str) -> bool:
        return part in self._parts

    @functools.cached_property
    def codec(self) -> Codec:
        """The schema and the vocabulary."""
        with self._reading():
            attributes = self._manifest["schema"]["attributes"]
            schema = Schema(tuple(Attribute(**_frozen(fields)) for fields in attributes))
            fields = json.loads(self._read("vocabulary", "words"))
            if self._manifest["format"] == 1:
                fields |= {"middles": [fields.pop("middle")], "unwritten": 0}
                fields |= {"marks": False, "joins": False}
            return Codec(schema, **_frozen(fields))

    @functools.cached_property
    def lexicon(self) -> Lexicon:
        """The words of each fact. Without this part, they are those of its value."""
        with self._reading():
            fields = json.loads(self._read("lexicon", "cues")) if "lexicon" in self else {}
            return Lexicon(self.codec.schema, **_frozen(fields))

    @functools.cached_property
    def templates(self) -> Templates:
        """The domain's templates. Without this part, each fact gets a plain clause."""
        with self._reading():
            return Templates(
                self._read("templates", "toml").decode() if "templates" in self else ""
            )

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
        part = _store(self.path, role, "transformer", ".safetensors", network.to_bytes())
        sizes = dataclasses.asdict(network.model.sizes)
        self._put(role, part | {"sizes": sizes, "vocabulary": _fingerprint(self.codec)})

    def save_plans(self, part: str, plans: Rows) -> None:
        """Adds or replaces rows of plans."""
        narrow = plans.astype(np.min_scalar_type(len(self.codec.plan_tokens)))
        content = safetensors.numpy.save({"plans": narrow})
        self._put(part, _store(self.path, part, "plans", ".safetensors", content))

    def save_lexicon(self, lexicon: Lexicon) -> None:
        """Adds or replaces the lexicon."""
        content = json.dumps({"cues": lexicon.cues, "hints": lexicon.hints}, ensure_ascii=False)
        self._put("lexicon", _store(self.path, "lexicon", "cues", ".json", content.encode()))

    def save_templates(self, templates: Templates) -> None:
        """Adds or replaces the templates."""
        content = templates.source.encode()
        self._put("templates", _store(self.path, "templates", "toml", ".toml", content))

    def save_config(self, config: dict[str, Any]) -> None:
        """Replaces the config."""
        self.config = self._manifest["config"] = config
        write_json(self.path / MANIFEST, self._manifest)

    def _put(self, name: str, part: dict[str, Any]) -> None:
        self._parts[name] = part
        write_json(self.path / MANIFEST, self._manifest)
        for path in self.path.glob(f"{name}-{'[0-9a-f]' * 8}{Path(part['file']).suffix}"):
            if path.name != part["file"]:
                path.unlink()

    def _read(self, name: str, kind: str) -> bytes:
        if name not in self._parts:
            raise InputError(f"it has no {name} yet; let `mrctl train` finish")
        part = self._parts[name]
        if part["kind"] != kind:
            raise InputError(f"its {name} is of a kind, {part['kind']}, that this version lacks")
        content = (self.path / Path(part["file"]).name).read_bytes()
        if _digest(content) != part["sha256"]:
            raise InputError(f"{part['file']} is damaged, or belongs to another model")
        return content

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        prefix = f"cannot load the model in {self.path}"
        try:
            yield
        except InputError as error:
            raise InputError(f"{prefix}: {error}") from error
        except FileNotFoundError as error:
            raise InputError(f"{prefix}: {Path(error.filename).name} is missing") from error
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise InputError(f"{prefix}: {MANIFEST} is damaged ({error!r})") from error


def _store(folder: Path, name: str, kind: str, suffix: str, content: bytes) -> dict[str, Any]:
    digest = _digest(content)
    path = folder / f"{name}-{digest[:8]}{suffix}"
    with replacing(path, binary=True) as file:
        file.write(content)
    return {"kind": kind, "file": path.name, "sha256": digest}


def _frozen(value: Any) -> Any:
    """Parsed JSON with tuples for lists, as frozen dataclasses hold them."""
    if isinstance(value, dict):
        return {key: _frozen(item) for key, item in value.items()}
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
