"""Write a verified text for an MR, or for each row of a file."""

import argparse
import functools
from typing import Any

import mrctl_jax
from mrctl_jax.cli import options
from mrctl_jax.cli.rows import complain, each, print_json
from mrctl_jax.data.tables import Row, read_rows
from mrctl_jax.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `mrctl generate`."""
    options.add_model(parser)
    parser.add_argument("--realizer", metavar="NAME", default=[], help="only greedy, or only beam")
    given = parser.add_mutually_exclusive_group(required=True)
    given.add_argument("mr", nargs="?", metavar="MR", help='e.g. "area[riverside], name[Juniper]"')
    given.add_argument("--input", metavar="FILE", help="a table with a column mr; - for a pipe")
    options.add_format(parser, "jsonl")


def run(arguments: argparse.Namespace) -> int:
    """Prints a line for each row. As plain text, it is empty unless the text is verified."""
    rows = [Row(1, arguments.mr)] if arguments.input is None else read_rows(arguments.input)
    model = mrctl_jax.load(arguments.model)
    if arguments.input is None:
        model.plan(arguments.mr)  # a bad MR on the command line makes the whole call unusable
    generate = functools.partial(model.generate_many, realizer=arguments.realizer)

    status = 0
    fields: dict[str, Any]
    for row, result in each(rows, lambda row: model.plan(row.mr), generate):
        if isinstance(result, InputError):
            fields, problem = {"mr": row.mr, "error": str(result)}, str(result)
        else:
            fields = {
                "mr": row.mr,
                "text": result.text,
                "verified": result.verified,
                "method": result.method,
            }
            problem = "" if result.verified else f"not verified ({result.verdict}): {result.text}"
        if arguments.format == "jsonl":
            print_json(fields)
        elif not problem:
            print(*fields["text"].splitlines())
        elif arguments.input:
            print()
        if problem:
            complain(arguments.input, row, problem)
            status = 1
    return status
