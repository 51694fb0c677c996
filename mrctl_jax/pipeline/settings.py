"""From a config file and its overrides to checked, frozen settings."""

import dataclasses
import importlib.resources
import runpy
import typing
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from mrctl_jax.data.codec import CONTROLS
from mrctl_jax.data.corpus import FILES, DataSettings
from mrctl_jax.data.ordering import ENCODER, MODES, NONE
from mrctl_jax.errors import InputError, unknown
from mrctl_jax.models.sizes import Sizes
from mrctl_jax.training import Recipe

STAGES = ("verifier", "generator", "augment", "retrain", "evaluate")
WIKISPLIT = "wikisplit"
_MOST_VOTERS = 1024


@dataclasses.dataclass(frozen=True)
class Role:
    """The generator or the verifier: its sizes, its training, and its epochs of retraining."""

    model: Sizes
    train: Recipe
    retrain_epochs: int

    def __post_init__(self) -> None:
        if self.retrain_epochs < 0:
            raise ValueError("retrain_epochs must not be negative")
        if self.model.width % self.model.heads:
            raise ValueError("width must be a multiple of heads")


@dataclasses.dataclass(frozen=True)
class Settings:
    """A whole config. docs/training.md describes each field."""

    seed: int
    stages: tuple[str, ...]
    data: DataSettings
    controls: tuple[str, ...]
    verifier: Role
    generator: Role
    beams: int
    orders: int
    example: str
    order: str = ENCODER
    consensus: int = 0
    start: str = ""

    def __post_init__(self) -> None:
        for what, names, valid in (
            ("stage", self.stages, STAGES),
            ("control", self.controls, CONTROLS),
            ("order", [self.order], MODES),
        ):
            for name in set(names) - set(valid):
                raise unknown(what, name, valid)
        if self.seed < 0 or min(self.beams, self.orders) < 1:
            raise ValueError("beams and orders must be positive, and seed not negative")
        if self.consensus and not 2 <= self.consensus <= _MOST_VOTERS:
            raise ValueError(f"consensus must be 0, or from 2 to {_MOST_VOTERS}")
        if self.order != ENCODER and (self.controls or self.data.wrong):
            raise ValueError("controls and data.wrong need the order in the encoder")
        if self.order != ENCODER and self.data.is_own:
            raise ValueError("your own corpus needs the order in the encoder")
        if self.order != NONE and self.data.corpus == "e2e_original":
            raise ValueError("e2e_original has no order labels, so order must be none")
        if self.order == NONE and "augment" in self.stages:
            raise ValueError("the stage augment needs a model that controls order")

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> "Settings":
        """Checks a config. An unknown key, a missing one or a wrong type is an `InputError`."""
        return _build(cls, config, "config")


@dataclasses.dataclass(frozen=True)
class TuningData:
    """What a pretrained model is tuned on. docs/realizers.md describes each field."""

    corpus: str
    source: str
    examples: int
    epoch: int
    templates: str

    def __post_init__(self) -> None:
        if self.corpus not in (WIKISPLIT, FILES):
            raise unknown("corpus", self.corpus, (WIKISPLIT, FILES))
        if self.examples < 0 or self.epoch < 1:
            raise ValueError("epoch must be positive, and examples not negative")
        if self.corpus == WIKISPLIT and (self.examples or self.templates):
            raise ValueError("examples and templates are for your own data, not for WikiSplit")


@dataclasses.dataclass(frozen=True)
class Tuning:
    """A whole config for the realizer `fusion` or `editing`."""

    realizer: str
    seed: int
    start: str
    data: TuningData
    train: Recipe
    dropout: float
    linearised: bool
    phrases: int
    language_model: str

    def __post_init__(self) -> None:
        if self.realizer not in ("fusion", "editing"):
            raise unknown("realizer", self.realizer, ("fusion", "editing"))
        if self.data.corpus == WIKISPLIT and (self.realizer != "fusion" or self.linearised):
            raise ValueError("only fusion of statements can be learned from WikiSplit")
        if min(self.seed, self.phrases) < 0 or not 0 <= self.dropout < 1:
            raise ValueError("seed and phrases must not be negative, and dropout must be below 1")


def from_config(config: Mapping[str, Any]) -> Settings | Tuning:
    """Checks a config of either kind."""
    return (
        _build(Tuning, config, "config") if "realizer" in config else Settings.from_config(config)
    )


def _build[Section](section: type[Section], config: Any, path: str) -> Section:
    if not isinstance(config, Mapping):
        raise InputError(f"{path} must be a section, not {config!r}")
    kinds = typing.get_type_hints(section)
    for key in config.keys() - kinds.keys():
        raise unknown(f"key in {path}:", key, kinds)
    fields = {}
    for key, kind in kinds.items():
        if key not in config:
            if hasattr(section, key):  # it has a default
                continue
            raise InputError(f"{path}.{key} is missing")
        value, plain = config[key], typing.get_origin(kind) or kind
        if dataclasses.is_dataclass(kind):
            fields[key] = _build(plain, value, f"{path}.{key}")
        elif type(value) is plain or (plain, type(value)) in ((float, int), (tuple, list)):
            fields[key] = plain(value)
        else:
            raise InputError(f"{path}.{key} must be of type {plain.__name__}, not {value!r}")
    try:
        return section(**fields)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def leaves(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each setting of a nested config, under its dotted key."""
    for key, value in config.items():
        if isinstance(value, Mapping):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _parse(key: str, text: str, like: object) -> object:
    """A command-line value, as the type that the config has for it."""
    try:
        if isinstance(like, bool):
            return {"true": True, "false": False}[text.lower()]
        if isinstance(like, tuple | list):
            return tuple(
                filter(None, (name.strip(" '\"") for name in text.strip("()[]").split(",")))
            )
        return type(like)(text)  # type: ignore[call-arg]
    except (KeyError, ValueError):
        raise InputError(
            f"config.{key} must be of type {type(like).__name__}, not {text!r}"
        ) from None


def load_settings(file_or_name: str, overrides: Mapping[str, str] | None = None) -> Any:
    """Reads an ml_collections config: a file with `get_config()`, or an installed one by name.

    The result is `Tuning` if the config names a realizer, and else `Settings`.
    """
    path = Path(file_or_name)
    if not path.is_file():
        folder = Path(str(importlib.resources.files("mrctl_jax.configs")))
        installed = {file.stem: file for file in sorted(folder.glob("[!_]*.py"))}
        if file_or_name not in installed:
            raise unknown("config file or name", file_or_name, installed)
        path = installed[file_or_name]
    try:
        config = runpy.run_path(str(path))["get_config"]().to_dict()
    except Exception as error:  # the file is the user's own program
        reason = " ".join(repr(error).split())
        raise InputError(f"{path}: get_config() must return a ConfigDict, but {reason}") from error

    config = dataclasses.asdict(from_config(config))
    current = dict(leaves(config))
    for key, text in (overrides or {}).items():
        if key not in current:
            raise unknown("config key", key, current)
        *parents, last = key.split(".")
        section = config
        for parent in parents:
            section = section[parent]
        section[last] = _parse(key, text, current[key])
    return from_config(config)
