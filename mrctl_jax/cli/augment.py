"""Synthesize and verify: write verified pairs for plans that the corpus does not have."""

import argparse
import re

from mrctl_jax import SHIPPED
from mrctl_jax.cli import choosing, options


def _span(text: str) -> slice:
    if not (match := re.fullmatch(r"(\d[\d_,]*)?:(\d[\d_,]*)?", text.strip())):
        raise argparse.ArgumentTypeError(f"{text!r} is not START:STOP, such as 0:1000000 or :")
    return slice(*(end and int(re.sub("[_,]", "", end)) for end in match.groups()))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `mrctl augment`."""
    add = parser.add_argument
    options.add_model(parser)
    add("--output", metavar="DIR", required=True, help="a folder for the pairs")
    add("--orders", type=int, metavar="N", help="orders for each set of values")
    add("--range", type=_span, metavar="START:STOP", help="these of all plans, in all orders")
    add("--seed", type=int, metavar="N", help="picks the orders, and shuffles the plans")
    add("--failures-only", action="store_true", help="keep just the counts and the rejected texts")
    add("--verifier", choices=("nli",), help="a second gate, after the model's own verifier")
    choosing.add_nli(parser)


def run(arguments: argparse.Namespace) -> int:
    """Does the pass, or what is left of it, and prints its acceptance rates."""
    from mrctl_jax.generation.model import Model
    from mrctl_jax.synthesis import augment, summary

    model = Model(arguments.model or SHIPPED)
    report = augment(
        model,
        arguments.output,
        orders=arguments.orders,
        span=arguments.range,
        seed=arguments.seed,
        failures_only=arguments.failures_only,
        gate=choosing.Nli(arguments).verifier(model.statements) if arguments.verifier else None,
    )
    print(summary(report))
    return 0
