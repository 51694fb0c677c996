"""Run the stages of a config, or go on where the last run stopped."""

import argparse
import random

import mrctl_jax
from mrctl_jax.cli import options
from mrctl_jax.plan import Plan

_ORDERS_SHOWN = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `mrctl train`."""
    parser.add_argument("--config", metavar="FILE_OR_NAME", required=True, help="e.g. quickstart")
    parser.add_argument("--workdir", metavar="DIR", required=True, help="becomes the model")
    options.add_overrides(parser)


def _show(workdir: str, example: Plan) -> None:
    """Prints the texts for one set of facts in several orders."""
    rng = random.Random(0)
    orders = dict.fromkeys([Plan(example.facts), *(example.shuffled(rng) for _ in range(20))])
    for result in mrctl_jax.load(workdir).generate_many(list(orders)[:_ORDERS_SHOWN]):
        print(
            f"{result.plan}\n  {'verified' if result.verified else 'NOT verified'}: {result.text}"
        )


def run(arguments: argparse.Namespace) -> int:
    """Trains, then shows the model at work on the config's example."""
    from mrctl_jax import pipeline

    settings = pipeline.load_settings(arguments.config, options.overrides(arguments.overrides))
    if isinstance(settings, pipeline.Tuning):
        pipeline.tune(settings, arguments.workdir)
        return 0
    example = Plan.parse(settings.example) if settings.example else None
    pipeline.run(settings, arguments.workdir)
    if example and {"generator", "verifier"} <= set(settings.stages):
        _show(arguments.workdir, example)
    return 0
