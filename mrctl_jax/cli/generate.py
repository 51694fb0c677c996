"""Write a verified text for an MR, or for each row of a file."""

import argparse
import functools

import mrctl_jax
from mrctl_jax.cli import options
from mrctl_jax.cli.rows import complain, each, print_json
from mrctl_jax.data.tables import Row, read_rows
from mrctl_jax.errors import InputError
from mrctl_jax.plan import LENGTHS, ORDERS, Plan, Result
from mrctl_jax.plan.protocols import results_to_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `mrctl generate`."""
    add = parser.add_argument
    given = parser.add_mutually_exclusive_group(required=True)
    given.add_argument("mr", nargs="?", metavar="MR", help='e.g. "area[riverside], name[Juniper]"')
    given.add_argument("--input", metavar="FILE", help="a table with a column mr; - for a pipe")
    add("--order", choices=ORDERS, default="given", help="natural leaves it to the planner")
    add("--focus", metavar="ATTRIBUTE", help="say this first; the planner orders the rest")
    add("--length", choices=LENGTHS, help="for a text with that many facts")
    add("-n", type=int, default=1, metavar="N", help="how many different wordings (1)")
    add("--seed", type=int, default=0, metavar="N", help="picks the wordings after the first (0)")
    add(
        "--realizer",
        metavar="NAME",
        help="one rung: consensus, greedy, beam, sample, split or templates",
    )
    options.add_model(parser)
    options.add_format(parser, "jsonl")


def _problem(results: list[Result], wanted: int) -> str:
    if not results[0].verified:
        return f"not verified ({results[0].verdict}): {results[0].text}"
    return f"only {len(results)} of {wanted} wordings were found" * (len(results) < wanted)


def run(arguments: argparse.Namespace) -> int:
    """Prints each row's texts. As plain text, a line is empty unless its text is verified."""
    rows = [Row(1, arguments.mr)] if arguments.input is None else read_rows(arguments.input)
    model, wanted = mrctl_jax.load(arguments.model), arguments.n

    def prepare(row: Row) -> Plan:
        return model.plan(
            row.mr, length=arguments.length, focus=arguments.focus, order=arguments.order
        )

    # A bad MR or option on the command line makes the whole call unusable.
    if arguments.input is None:
        prepare(rows[0])
    elif arguments.focus is not None:
        model.schema[arguments.focus]
    work = functools.partial(
        model.wordings_many, count=wanted, realizer=arguments.realizer or (), seed=arguments.seed
    )

    planned, status = arguments.focus is not None or arguments.order != "given", 0
    for row, results in each(rows, prepare, work):
        if isinstance(results, InputError):
            fields, problem, texts = {"error": str(results)}, str(results), []
        else:
            fields = results_to_json(results, planned=planned, wanted=wanted)
            problem = _problem(results, wanted)
            texts = [" ".join(result.text.splitlines()) for result in results if result.verified]
        if arguments.format == "jsonl":
            print_json({"mr": row.mr} | fields)
        else:
            for text in texts + [""] * (wanted - len(texts)) * bool(arguments.input):
                print(text)
        if problem:
            complain(arguments.input, row, problem)
            status = 1
    return status
