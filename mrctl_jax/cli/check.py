"""Check that each text of a file says exactly its MR."""

import argparse

import mrctl_jax
from mrctl_jax.cli import options
from mrctl_jax.cli.rows import complain, each, print_json
from mrctl_jax.data.tables import Row, read_rows
from mrctl_jax.errors import InputError
from mrctl_jax.plan import Example, Verdict
from mrctl_jax.verification import as_checked, check


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `mrctl check`."""
    options.add_model(parser)
    parser.add_argument(
        "--verifier",
        choices=("trained", "rules"),
        default="trained",
        help="the model's own, or the rules for E2E, which need no model",
    )
    parser.add_argument(
        "--input", metavar="FILE", required=True, help="a table with the columns mr and text"
    )
    parser.add_argument("--ignore-order", action="store_true", help="judge the facts alone")
    parser.add_argument("--explain", action="store_true", help="show the words of each fact")
    options.add_format(parser, "jsonl")


def _line(verdict: Verdict | InputError, explain: bool) -> str:
    if isinstance(verdict, InputError):
        return f"error: {verdict}"
    mentions = (f"{m.fact}: {' '.join(m.words.split())}" for m in verdict.mentions * explain)
    return "\n  ".join([str(verdict), *mentions])


def run(arguments: argparse.Namespace) -> int:
    """Prints a verdict for each row."""
    from mrctl_jax.verification.e2e_judge import RuleVerifier

    rows = read_rows(arguments.input, with_text=True)
    by_rules = arguments.verifier == "rules"
    verifier = RuleVerifier() if by_rules else mrctl_jax.load(arguments.model).verifier

    def prepare(row: Row) -> Example:
        if row.text is None:
            raise InputError("the row has no text")
        example = Example(as_checked(row.mr, arguments.ignore_order), row.text)
        verifier.admit(*example)
        return example

    def work(examples: list[Example]) -> list[Verdict]:
        plans, texts = [e.plan for e in examples], [e.text for e in examples]
        return check(verifier, plans, texts, ignore_order=arguments.ignore_order)

    status = 0
    for row, verdict in each(rows, prepare, work):
        failed = isinstance(verdict, InputError)
        if arguments.format == "text":
            print(_line(verdict, arguments.explain))
        elif isinstance(verdict, InputError):
            print_json({"mr": row.mr, "error": str(verdict)})
        else:
            print_json({"mr": row.mr, "text": row.text} | verdict.to_json())
        if failed:
            complain(arguments.input, row, verdict)
        if isinstance(verdict, InputError) or not verdict.ok:
            status = 1
    return status
