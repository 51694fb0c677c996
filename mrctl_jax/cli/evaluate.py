"""Evaluate a model, or another system's texts, and write a report."""

import argparse
import json
import logging
import sys
from pathlib import Path

from mrctl_jax import SHIPPED
from mrctl_jax.cli import options
from mrctl_jax.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `mrctl evaluate`."""
    add = parser.add_argument
    options.add_model(parser)
    add("--outputs", metavar="FILE", help="texts to judge in place of the model's")
    add("--checkpoint", metavar="DIR", action="append", default=[], help="in place of the best")
    add("--split", metavar="NAME", help="test, validation or development")
    add("--seeds", type=int, default=4, metavar="N", help="how many reordered sets (4)")
    add("--report", metavar="DIR", help="where to write (evaluation, or a numbered name if taken)")
    options.add_data(parser)
    options.add_meteor(parser)
    options.add_format(parser, "json")


def _unused(name: str) -> Path:
    names = (Path(f"{name}-{n}" if n > 1 else name) for n in range(1, sys.maxsize))
    return next(path for path in names if not path.exists())


def run(arguments: argparse.Namespace) -> int:
    """Prints the report, and writes it with the outputs and an HTML page."""
    from mrctl_jax import processes
    from mrctl_jax.evaluation import report
    from mrctl_jax.pipeline import data_of, load_at, suite_for

    folder = Path(arguments.report) if arguments.report else _unused("evaluation")
    if (folder / report.REPORT).exists():
        raise InputError(f"{folder} already holds a report: name another folder")
    if arguments.checkpoint and not arguments.model:
        raise InputError("name the run that the checkpoint is from, with --model DIR")
    judge_only = arguments.outputs and not arguments.model
    model = None if judge_only else load_at(arguments.model or SHIPPED, arguments.checkpoint)
    data = data_of(model, arguments.source, arguments.data_dir)
    split = arguments.split or (None if arguments.model else "test")
    suite = suite_for(model, data, split, with_meteor=arguments.meteor)
    found = (
        suite.of_outputs(arguments.outputs)
        if arguments.outputs
        else suite.of_model(arguments.seeds)
    )
    found.report["checkpoints"] = arguments.checkpoint
    processes.on_first(lambda: report.write(found, folder))
    as_json = arguments.format == "json"
    print(json.dumps(found.report, indent=2) if as_json else report.summary(found.report))
    logging.getLogger(__name__).info("The report and the outputs are in %s", folder)
    return 0
