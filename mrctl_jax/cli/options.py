"""Options that several commands share."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from mrctl_jax.errors import InputError

_PREFIX = "--config."


def add_model(parser: argparse.ArgumentParser) -> None:
    """Adds `--model`."""
    parser.add_argument(
        "--model", metavar="DIR", help="a model directory or workdir, in place of the shipped model"
    )


def add_format(parser: argparse.ArgumentParser, other: str) -> None:
    """Adds `--format`, which is `text` or `other`."""
    parser.add_argument("--format", choices=("text", other), default="text")


def add_data(parser: argparse.ArgumentParser) -> None:
    """Adds `--source` and `--data-dir`."""
    parser.add_argument(
        "--source", metavar="ZIP_OR_DIR", default="", help="a local copy of the corpus"
    )
    parser.add_argument(
        "--data-dir", metavar="DIR", default="", help="TFDS's folder (~/tensorflow_datasets)"
    )


def add_meteor(parser: argparse.ArgumentParser) -> None:
    """Adds `--no-meteor`."""
    parser.add_argument(
        "--no-meteor", dest="meteor", action="store_false", help="skip METEOR, which starts Java"
    )


def add_fluency(parser: argparse.ArgumentParser) -> None:
    """Adds `--fluency`."""
    about = "add GPT-2 perplexity and BERT pseudo-log-likelihood, on a sample of N texts (200)"
    parser.add_argument("--fluency", type=int, nargs="?", const=200, metavar="N", help=about)


def note(message: str) -> None:
    """Prints progress."""
    print(message, file=sys.stderr)


def spare_inputs(outputs: Sequence[str | Path | None], inputs: Sequence[str | None]) -> None:
    """Raises `InputError` if writing an output would replace an input, or another output."""
    taken = {Path(path).expanduser().resolve() for path in inputs if path}
    for path in (Path(path).expanduser() for path in outputs if path):
        if path.resolve() in taken or any(
            path.exists() and p.exists() and path.samefile(p) for p in taken
        ):
            raise InputError(f"{path} is already in use by this command: name another file")
        taken.add(path.resolve())


def add_overrides(parser: argparse.ArgumentParser) -> None:
    """Lets `--config.KEY=VALUE` through, as the words in `arguments.overrides`."""
    parser.epilog = "--config.KEY=VALUE changes one setting, as in --config.data.source=PATH."
    parser.set_defaults(overrides=[])


def overrides(words: Sequence[str]) -> dict[str, str]:
    """The keys and values of those words."""
    found, remaining = {}, iter(words)
    for word in remaining:
        key, equals, joined = word.partition("=")
        value = joined if equals else next(remaining, None)
        if not key.startswith(_PREFIX) or value is None:
            raise InputError(f"unrecognized argument {word}: settings are {_PREFIX}KEY=VALUE")
        found[key.removeprefix(_PREFIX)] = value
    return found
