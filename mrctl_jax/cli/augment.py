"""Synthesize and verify: write verified pairs for plans that the corpus does not have."""

import argparse

import mrctl_jax
from mrctl_jax.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `mrctl augment`."""
    options.add_model(parser)
    parser.add_argument("--output", metavar="DIR", required=True, help="a folder for the pairs")
    parser.add_argument("--orders", type=int, metavar="N", help="orders for each set of values")
    parser.add_argument("--seed", type=int, metavar="N", help="picks the orders")


def run(arguments: argparse.Namespace) -> int:
    """Does the whole pass, and prints its acceptance rates."""
    from mrctl_jax.synthesis import augment, summary

    model = mrctl_jax.load(arguments.model)
    print(summary(augment(model, arguments.output, orders=arguments.orders, seed=arguments.seed)))
    return 0
