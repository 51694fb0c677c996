"""Build the TFDS dataset e2e_refined, from a download or a local copy."""

import argparse

from mrctl_jax.cli import options

add_arguments = options.add_data


def run(arguments: argparse.Namespace) -> int:
    """Prints where the dataset is, and the size of each split."""
    from mrctl_jax.data.e2e_refined import prepare

    builder = prepare(arguments.source, arguments.data_dir)
    print(builder.data_dir)
    for name, split in builder.info.splits.items():
        print(f"{name}: {split.num_examples:,} examples")
    return 0
