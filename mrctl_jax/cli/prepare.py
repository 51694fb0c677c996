"""Build the TFDS dataset e2e_refined, or write a sample spreadsheet."""

import argparse

from mrctl_jax.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `mrctl prepare`."""
    options.add_data(parser)
    parser.add_argument(
        "--listings", metavar="FILE", help="write the tutorial's spreadsheet instead"
    )


def _write_listings(path: str) -> None:
    from mrctl_jax.data import listings
    from mrctl_jax.data.export import table_writer

    blank, corpus = dict.fromkeys(listings.PHRASES), listings.make(2000, seed=0)
    examples = corpus["train"] + corpus["validation"]
    table_writer(path)([blank | dict(plan.facts) | {"text": text} for plan, text in examples])


def run(arguments: argparse.Namespace) -> int:
    """Prints where the dataset is, and the size of each split."""
    if arguments.listings:
        _write_listings(arguments.listings)
        return 0
    from mrctl_jax.data.e2e_refined import prepare

    builder = prepare(arguments.source, arguments.data_dir)
    print(builder.data_dir)
    for name, split in builder.info.splits.items():
        print(f"{name}: {split.num_examples:,} examples")
    return 0
