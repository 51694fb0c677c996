"""Check that each text of a file says exactly its MR."""

import argparse
import contextlib
from collections.abc import Callable
from typing import Any

import mrctl_jax
from mrctl_jax.cli import choosing, options
from mrctl_jax.cli.rows import complain, each, print_json
from mrctl_jax.data.tables import Row, read_rows
from mrctl_jax.errors import InputError
from mrctl_jax.generation.open_model import OpenModel
from mrctl_jax.plan import Example, Plan, Verdict, Verifier
from mrctl_jax.plan.statements import Statements
from mrctl_jax.verification import as_checked, check


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `mrctl check`."""
    options.add_model(parser)
    parser.add_argument(
        "--verifier",
        choices=("trained", "nli", "rules"),
        help="the model's own; nli, for any facts; or the rules for E2E",
    )
    parser.add_argument(
        "--input", metavar="FILE", required=True, help="a table with the columns mr and text"
    )
    parser.add_argument("--ignore-order", action="store_true", help="judge the facts alone")
    parser.add_argument(
        "--explain", action="store_true", help="show each fact's words or confidence"
    )
    choosing.add_templates(parser)
    choosing.add_nli(parser)
    options.add_format(parser, "jsonl")


def _line(verdict: Verdict | InputError, explain: bool) -> str:
    if isinstance(verdict, InputError):
        return f"error: {verdict}"
    mentions = (f"{m.fact}: {' '.join(m.words.split())}" for m in verdict.mentions * explain)
    shares = (f"{name}: {share:.2f}" for name, share in verdict.confidence.items() if explain)
    return "\n  ".join(
        [" ".join(str(verdict).split()), *(shares if verdict.confidence else mentions)]
    )


def _chooser(arguments: argparse.Namespace) -> Callable[[Plan], tuple[Any, Plan]]:
    """What gives the verifier for each plan, and the plan in the spelling of its templates."""
    from mrctl_jax.verification.e2e_judge import RuleVerifier

    name, templates, model = arguments.verifier, choosing.own_templates(arguments), None
    if name != "rules" and (arguments.model or name != "nli"):
        model = mrctl_jax.load(arguments.model)
    is_open = isinstance(model, OpenModel)
    if name == "trained" and is_open:
        raise InputError(f"{arguments.model} has no trained verifier: use --verifier nli")
    if name != "nli" and not is_open:
        if templates or arguments.nli_model:
            raise InputError("templates, examples and an NLI model are for --verifier nli")
        verifier = model.verifier if model else RuleVerifier()
        return lambda plan: (verifier, plan)
    if model and templates:
        templates, model = templates.over(model.statements.templates), None
    nli, model_for = choosing.Nli(arguments), choosing.AnyFacts(templates)
    nli.verifier(Statements())  # a model that cannot be loaded stops the call, not each row
    options.note("NLI judges the facts alone, not their order")

    def choose(plan: Plan) -> tuple[Any, Plan]:
        writer = model or model_for(plan)
        with contextlib.suppress(InputError):
            plan = writer.plan(Plan(plan.facts))
        return nli.verifier(writer.statements, pointing=True), plan

    return choose


def run(arguments: argparse.Namespace) -> int:
    """Prints a verdict for each row."""
    rows = read_rows(arguments.input, with_text=True)
    choose = _chooser(arguments)

    def prepare(row: Row) -> tuple[Verifier, Example]:
        if row.text is None:
            raise InputError("the row has no text")
        verifier, plan = choose(as_checked(row.mr, arguments.ignore_order))
        verifier.admit(plan, row.text)
        return verifier, Example(plan, row.text)

    def work(verifier: Verifier, examples: list[Example]) -> list[Verdict]:
        plans, texts = [e.plan for e in examples], [e.text for e in examples]
        return check(verifier, plans, texts, ignore_order=arguments.ignore_order)

    status = 0
    for row, verdict in each(rows, prepare, lambda items: choosing.by_group(items, work)):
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
