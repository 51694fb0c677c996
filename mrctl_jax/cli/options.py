"""Options that several commands share."""

import argparse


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
        "--source", metavar="ZIP_OR_DIR", default="", help="a local copy of E2E refined"
    )
    parser.add_argument(
        "--data-dir", metavar="DIR", default="", help="TFDS's folder (~/tensorflow_datasets)"
    )


def add_meteor(parser: argparse.ArgumentParser) -> None:
    """Adds `--no-meteor`."""
    parser.add_argument(
        "--no-meteor", dest="meteor", action="store_false", help="skip METEOR, which starts Java"
    )
