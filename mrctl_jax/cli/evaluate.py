"""Evaluate a model, or another system's texts, and write a report."""

import argparse
import dataclasses
import json
import logging
import sys
from pathlib import Path

from mrctl_jax import SHIPPED
from mrctl_jax.cli import choosing, options
from mrctl_jax.data.corpus import JUDGES
from mrctl_jax.errors import InputError
from mrctl_jax.plan.statements import Statements


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `mrctl evaluate`."""
    add = parser.add_argument
    options.add_model(parser)
    add("--outputs", metavar="FILE", help="texts to judge in place of the model's")
    add("--checkpoint", metavar="DIR", action="append", default=[], help="in place of the best")
    add("--split", metavar="NAME", help="test, validation or development")
    add("--seeds", type=int, default=4, metavar="N", help="how many reordered sets (4)")
    add("--report", metavar="DIR", help="where to write (evaluation, or a numbered name if taken)")
    add("--judge", choices=JUDGES, help="in place of the config's; nli suits any domain")
    add("--sample", type=int, metavar="N", help="at most this many plans in each set")
    choosing.add_nli(parser)
    options.add_fluency(parser)
    options.add_data(parser)
    options.add_meteor(parser)
    options.add_format(parser, "json")


def _unused(name: str) -> Path:
    names = (Path(f"{name}-{n}" if n > 1 else name) for n in range(1, sys.maxsize))
    return next(path for path in names if not path.exists())


def run(arguments: argparse.Namespace) -> int:
    """Prints the report, and writes it with the outputs and an HTML page."""
    from mrctl_jax import devices, processes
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
    by_nli = (name := arguments.judge or data.judge) == "nli"
    data = dataclasses.replace(data, judge="" if by_nli else name)
    suite = suite_for(model, data, split, with_meteor=arguments.meteor)
    if model or by_nli:
        devices.announce()
    if by_nli:
        judge = choosing.Nli(arguments).verifier(
            model.statements if model else Statements(data.shipped_templates())
        )
        suite = dataclasses.replace(suite, judge=judge)
    suite = dataclasses.replace(suite, sample=arguments.sample)
    found = (
        suite.of_outputs(arguments.outputs)
        if arguments.outputs
        else suite.of_model(arguments.seeds)
    )
    found.report["checkpoints"] = arguments.checkpoint
    if arguments.fluency is not None:
        from mrctl_jax.evaluation.fluency import fluency

        found.report["fluency"] = fluency(
            [i.text for i in found.items[suite.split]], arguments.fluency
        )
    processes.on_first(lambda: report.write(found, folder))
    as_json = arguments.format == "json"
    print(json.dumps(found.report, indent=2) if as_json else report.summary(found.report))
    logging.getLogger(__name__).info("The report and the outputs are in %s", folder)
    return 0
