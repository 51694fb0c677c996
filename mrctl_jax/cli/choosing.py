"""From the options of a command to the model, the templates and the verifier that it means."""

import argparse
import contextlib
import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import mrctl_jax
from mrctl_jax.cli.rows import examples_of
from mrctl_jax.data.tables import read_rows, read_templates
from mrctl_jax.errors import InputError
from mrctl_jax.generation.open_model import GATE, OpenModel
from mrctl_jax.generation.writer import Writer
from mrctl_jax.plan import Plan, Templates, Triple
from mrctl_jax.plan.statements import Statements

if TYPE_CHECKING:
    from mrctl_jax.verification.entailment import Entailment, NliVerifier


def add_templates(parser: argparse.ArgumentParser) -> None:
    """Adds `--templates` and `--examples`."""
    parser.add_argument("--templates", metavar="FILE", help="your own, in TOML")
    parser.add_argument("--examples", metavar="FILE", help="pairs to learn other templates from")


def add_nli(parser: argparse.ArgumentParser) -> None:
    """Adds `--nli-model` and `--threshold`."""
    parser.add_argument("--nli-model", metavar="NAME_OR_DIR", help="in place of roberta-large-mnli")
    parser.add_argument(
        "--threshold",
        type=float,
        metavar="P",
        help=f"of entailment (0.5, or {GATE} to gate fusion and editing)",
    )


def own_templates(arguments: argparse.Namespace) -> Templates | None:
    """Those of the user's file, over those that are learned from the user's examples."""
    written = read_templates(arguments.templates) if arguments.templates else None
    if not (path := arguments.examples):
        return written
    from mrctl_jax.plan.induction import learn_templates
    from mrctl_jax.verification.aligning import labelled

    examples = examples_of(read_rows(path, with_text=True), path)[0]
    learned = learn_templates(labelled(list(examples.values())))
    return written.over(learned) if written else learned


class Nli:
    """Makes NLI verifiers that share one model, which is loaded when it is first needed."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments = arguments
        self.verifier = functools.cache(self._verifier)

    @functools.cached_property
    def _model(self) -> "Entailment":
        from mrctl_jax.verification.entailment import DEFAULT_MODEL, Entailment

        return Entailment(self._arguments.nli_model or DEFAULT_MODEL)

    def _verifier(
        self, statements: Statements, pointing: bool = False, threshold: float = 0.5
    ) -> "NliVerifier":
        from mrctl_jax.verification.entailment import NliVerifier

        asked = self._arguments.threshold
        return NliVerifier(self._model, statements, threshold if asked is None else asked, pointing)


@dataclasses.dataclass
class AnyFacts:
    """The model for each plan, where none is named: the shipped one if it knows the facts."""

    templates: Templates | None

    @functools.cached_property
    def _plain(self) -> Writer:
        return OpenModel(templates=self.templates)

    @functools.cached_property
    def _shipped(self) -> Writer:
        return mrctl_jax.load()

    def __call__(self, plan: Plan) -> Writer:
        if self.templates is None and not any(isinstance(fact, Triple) for fact in plan.facts):
            with contextlib.suppress(InputError):
                self._shipped.plan(Plan(plan.facts))
                return self._shipped
        return self._plain


def by_group[Item, Key, Outcome](
    items: Sequence[tuple[Key, Item]], work: Callable[[Key, list[Item]], Sequence[Outcome]]
) -> list[Outcome]:
    """The outcome of each item, with those of one key worked on together."""
    keys = dict.fromkeys(key for key, _ in items)
    done = {key: iter(work(key, [item for k, item in items if k is key])) for key in keys}
    return [next(done[key]) for key, _ in items]
