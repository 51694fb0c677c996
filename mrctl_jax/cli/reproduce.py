"""Train and score the dissertation's Transformer experiments, or go on where that stopped."""

import argparse
import json
from pathlib import Path
from typing import Any

from mrctl_jax.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `mrctl reproduce`."""
    add = parser.add_argument
    add("--workdir", metavar="DIR", required=True, help="gets a model for each experiment")
    add("--small", action="store_true", help="models of half the width, trained for less long")
    add("--original", metavar="ZIP_OR_DIR", default="", help="the original E2E corpus, to compare")
    options.add_meteor(parser)
    options.add_format(parser, "json")
    options.add_overrides(parser)


def _summary(results: dict[str, dict[str, Any]]) -> str:
    from mrctl_jax.evaluation.report import Table, as_text, percent
    from mrctl_jax.evaluation.scores import METRICS

    scores, accuracies, controls = [], [], []
    for name, figures in results.items():
        for kind, found in figures["scores"].items():
            cells = ("-" if found[m] is None else f"{found[m]:.4f}" for m in METRICS)
            interval = "{:.3f}-{:.3f}".format(*found["intervals"]["BLEU"])
            scores.append([f"{name}, {kind.removeprefix('order_')}", *cells, interval])
        for plans in filter(figures.get, ("test", "reordered")):
            shares = (figures[plans][key] for key in ("first_try", "mrcheck", "judged"))
            accuracies.append([f"{name}, {plans}", *map(percent, shares)])
        met = (*figures["verifier"].values(), figures["sentences"], figures["length"])
        controls.append([name, *map(percent, met)])
    header = ["Model", "Values and order", "Values", "Order", "Sentences met", "Length met"]
    return as_text(
        [
            Table("Scores", ["Model, references", *METRICS, "BLEU, 95%"], scores),
            Table("Facts and order right", ["Model", "First try", "MRcheck", "Judge"], accuracies),
            Table("Human texts read rightly, and controls met", header, controls),
        ]
    )


def run(arguments: argparse.Namespace) -> int:
    """Prints the figures of every experiment."""
    from mrctl_jax.pipeline.reproduction import SMALL, reproduce

    overrides = (SMALL if arguments.small else {}) | options.overrides(arguments.overrides)
    workdir = Path(arguments.workdir).expanduser()
    results = reproduce(workdir, overrides, arguments.original, with_meteor=arguments.meteor)
    print(json.dumps(results, indent=2) if arguments.format == "json" else _summary(results))
    return 0
