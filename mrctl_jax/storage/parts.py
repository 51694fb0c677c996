"""What every model directory is: a manifest, and a checksummed file for each part."""

import contextlib
import functools
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mrctl_jax.errors import InputError
from mrctl_jax.files import replacing, write_json
from mrctl_jax.plan import Templates

FORMAT = 3
MANIFEST = "manifest.json"


def digest(content: bytes) -> str:
    """The checksum of a part."""
    return hashlib.sha256(content).hexdigest()


class Parts:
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

    def __contains__(self, part: str) -> bool:
        return part in self._parts

    @functools.cached_property
    def templates(self) -> Templates:
        """The domain's templates. Without this part, each fact gets a plain clause."""
        with self._reading():
            return Templates(
                self._read("templates", "toml").decode() if "templates" in self else ""
            )

    def save_templates(self, templates: Templates) -> None:
        """Adds or replaces the templates."""
        content = templates.source.encode()
        self._put("templates", store(self.path, "templates", "toml", ".toml", content))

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
        if digest(content) != part["sha256"]:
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


def store(folder: Path, name: str, kind: str, suffix: str, content: bytes) -> dict[str, Any]:
    """Writes the file of a part, and returns its entry for the manifest."""
    checksum = digest(content)
    path = folder / f"{name}-{checksum[:8]}{suffix}"
    with replacing(path, binary=True) as file:
        file.write(content)
    return {"kind": kind, "file": path.name, "sha256": checksum}


def frozen(value: Any) -> Any:
    """Parsed JSON with tuples for lists, as frozen dataclasses hold them."""
    if isinstance(value, dict):
        return {key: frozen(item) for key, item in value.items()}
    return tuple(map(frozen, value)) if isinstance(value, list) else value
