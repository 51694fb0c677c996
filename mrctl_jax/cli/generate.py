"""Write a verified text for an MR, or for each row of a file."""

import argparse
from collections.abc import Callable
from typing import Any

import mrctl_jax
from mrctl_jax.cli import choosing, options
from mrctl_jax.cli.rows import complain, each, print_json
from mrctl_jax.data.export import table_writer
from mrctl_jax.data.tables import Row, read_rows
from mrctl_jax.errors import InputError
from mrctl_jax.generation.open_model import GATE, NO_VERIFIER, OpenModel
from mrctl_jax.generation.writer import Writer
from mrctl_jax.plan import LENGTHS, ORDERS, Plan, Result, Verifier
from mrctl_jax.plan.protocols import results_to_json
from mrctl_jax.verification import Both

_TUNED = {"fusion": "", "editing": " --config.data.source=YOUR_PAIRS"}  # and what building needs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `mrctl generate`."""
    add = parser.add_argument
    given = parser.add_mutually_exclusive_group(required=True)
    given.add_argument("mr", nargs="?", metavar="MR", help='e.g. "area[riverside], name[Juniper]"')
    given.add_argument("--input", metavar="FILE", help="a table of facts; - for a pipe")
    add("--output", metavar="FILE", help="a table to write, in place of printing")
    add("--order", choices=ORDERS, default="given", help="natural leaves it to the planner")
    add("--focus", metavar="ATTRIBUTE", help="say this first; the planner orders the rest")
    add("--length", choices=LENGTHS, help="for a text with that many facts")
    add("--max-chars", type=int, metavar="N", help="the most characters that a text may have")
    add("-n", type=int, default=1, metavar="N", help="how many different wordings (1)")
    add("--seed", type=int, default=0, metavar="N", help="picks the wordings after the first (0)")
    add(
        "--realizer",
        metavar="NAME",
        help="templates, fusion or editing; or one rung: consensus, greedy, beam, sample or split",
    )
    add(
        "--verifier",
        choices=("nli", "none"),
        help="nli as a further gate; none, for fusion and editing, to check only names and numbers",
    )
    options.add_model(parser)
    choosing.add_templates(parser)
    choosing.add_nli(parser)
    options.add_format(parser, "jsonl")


def _chooser(arguments: argparse.Namespace) -> Callable[[Plan], Writer]:
    """What gives the model for each plan."""
    realizer, templates = arguments.realizer, choosing.own_templates(arguments)
    if realizer == "templates" and not arguments.model:
        return choosing.AnyFacts(templates)
    unbuilt = InputError(
        f"the realizer {realizer} is a model directory: build it with `mrctl train --config "
        f"{realizer} --workdir DIR{_TUNED.get(realizer)}`, then give --model"
    )
    try:
        model = mrctl_jax.load(arguments.model, templates=templates)
    except InputError as error:
        raise InputError(f"{error}; {unbuilt}") if realizer in _TUNED else error from None
    if realizer in _TUNED and not (isinstance(model, OpenModel) and realizer in model.realizers):
        raise unbuilt
    if not isinstance(model, OpenModel):
        if arguments.verifier == "none":
            raise InputError("--verifier none is for the realizers fusion and editing")
        if arguments.input and arguments.focus is not None:
            model.schema[arguments.focus]
    return lambda _: model


def _gate(model: Writer, arguments: argparse.Namespace, nli: choosing.Nli) -> Verifier | None:
    if not isinstance(model, OpenModel):
        asked = arguments.verifier == "nli"
        return Both(model.verifier, nli.verifier(model.statements)) if asked else None
    needless = arguments.verifier == "none" or arguments.realizer == "templates"
    return NO_VERIFIER if needless else nli.verifier(model.statements, threshold=GATE)


def _problem(results: list[Result], arguments: argparse.Namespace) -> str:
    best, wanted, most = results[0], arguments.n, arguments.max_chars
    if best.method == "none":
        return "no text was found for these facts in this order"
    if most and len(best.text) > most:
        return f"no text fits in {most:,} characters; the shortest found has {len(best.text):,}"
    if not best.verdict.ok:
        return f"not verified ({best.verdict}): {best.text}"
    return f"only {len(results)} of {wanted} wordings were found" * (len(results) < wanted)


def run(arguments: argparse.Namespace) -> int:
    """Prints each row's texts. As plain text, a line is empty unless its text passed."""
    options.spare_inputs([arguments.output], [arguments.input, arguments.examples])
    write = table_writer(arguments.output) if arguments.output else None
    rows = [Row(1, arguments.mr)] if arguments.input is None else read_rows(arguments.input)
    model_for, nli, wanted = _chooser(arguments), choosing.Nli(arguments), arguments.n
    controls = {name: getattr(arguments, name) for name in ("length", "focus", "order")}

    def prepare(row: Row) -> tuple[Writer, Plan]:
        model = model_for(plan := Plan.parse(row.mr))
        return model, model.plan(plan, **controls)

    def work(model: Writer, plans: list[Plan]) -> list[list[Result]]:
        return model.wordings_many(
            plans,
            wanted,
            realizer=arguments.realizer or (),
            verifier=_gate(model, arguments, nli),
            seed=arguments.seed,
            max_chars=arguments.max_chars,
        )

    if arguments.input is None:
        prepare(rows[0])  # a bad MR on the command line makes the whole call unusable
    planned, status = arguments.focus is not None or arguments.order != "given", 0
    records: list[dict[str, Any]] = []
    for row, results in each(rows, prepare, lambda items: choosing.by_group(items, work)):
        if isinstance(results, InputError):
            fields, problem, texts = {"error": str(results)}, str(results), []
        else:
            fields = results_to_json(results, planned=planned, wanted=wanted)
            problem = _problem(results, arguments)
            texts = [" ".join(r.text.splitlines()) for r in results if r.verdict.ok]
        if write:
            records.append({"mr": row.mr} | fields)
        elif arguments.format == "jsonl":
            print_json({"mr": row.mr} | fields)
        else:
            for text in texts + [""] * (wanted - len(texts)) * bool(arguments.input):
                print(text)
        if problem:
            complain(arguments.input, row, problem)
            status = 1
    if write:
        write(records)
    return status
