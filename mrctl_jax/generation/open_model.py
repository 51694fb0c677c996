"""Models for facts of any domain: templates alone, or under fusion or editing."""

import dataclasses
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mrctl_jax.errors import InputError, unknown
from mrctl_jax.generation.ladder import Rung, rung
from mrctl_jax.generation.writer import Asked, Writer
from mrctl_jax.plan import Plan, Realizer, Result, Templates, Verdict
from mrctl_jax.plan.anchors import Anchors
from mrctl_jax.plan.arranger import Arranger
from mrctl_jax.plan.statements import Statements
from mrctl_jax.verification import Both

if TYPE_CHECKING:
    from mrctl_jax.verification.entailment import NliVerifier

GATE = 0.9  # the least probability of entailment: a false alarm costs only a stiffer text
NO_VERIFIER = Anchors()  # as `verifier`: a text must keep its names, and is not called verified


class _Vouching:
    """The `Verifier` of the templates' own texts."""

    def verify(self, plans: Sequence[Plan], texts: Sequence[str]) -> list[Verdict]:
        return [Verdict(sentences_ok=True if plan.breaks else None) for plan in plans]


class OpenModel(Writer):
    """Realizers that need no schema. A text must keep its names and numbers, and pass NLI.

    Args:
        directory: The model directory of `fusion` or `editing`. Without one, templates alone.
        templates: A user's own, which go before the directory's.
    """

    def __init__(
        self, directory: str | Path | None = None, templates: Templates | None = None
    ) -> None:
        self.directory, self._arranger = None, Arranger()
        if directory is not None:
            from mrctl_jax import devices  # templates alone need no JAX
            from mrctl_jax.storage.realizers import RealizerDirectory

            devices.start()
            self.directory = RealizerDirectory(directory)
            self._arranger, learned = self.directory.arranger(), self.directory.templates
            templates = templates.over(learned) if templates else learned
        self._templates = templates or Templates()

    @functools.cached_property
    def statements(self) -> Statements:
        """Each fact as a sentence."""
        return Statements(self._templates)

    @functools.cached_property
    def verifier(self) -> "NliVerifier":
        """The default NLI model, with this model's templates."""
        from mrctl_jax.verification.entailment import NliVerifier

        return NliVerifier(statements=self.statements, pointing=False)

    @functools.cached_property
    def _gate(self) -> "NliVerifier":
        from mrctl_jax.verification.entailment import NliVerifier

        return NliVerifier(self.verifier.entailment, self.statements, GATE, pointing=False)

    @functools.cached_property
    def realizers(self) -> dict[str, Realizer]:
        """The rungs of the ladder, by name."""
        return {realizer.name: realizer for realizer in (*self._tuned(), self.statements)}

    def warm_up(self) -> None:
        """Loads every part, and compiles for one short plan. Other sizes compile when they come."""
        plan = "[Io] finder[Galileo], [Io] planet[Jupiter]"
        self.check(plan, self.generate(plan).text)

    def _tuned(self) -> Sequence[Realizer]:
        if (directory := self.directory) is None:
            return []
        from mrctl_jax.data.edits import Tags
        from mrctl_jax.data.pieces import Pieces
        from mrctl_jax.generation.editing import EDITING, Editor
        from mrctl_jax.generation.fusion import Fuser, Rewriter
        from mrctl_jax.verification.language_model import LanguageModel

        config, network, tokenizer = directory.config, directory.network(), directory.tokenizer()
        if config["realizer"] == EDITING:
            tags, judge = (
                Tags(tokenizer, directory.phrases()),
                LanguageModel(config["language_model"]),
            )
            return [Editor(network, tags, self.statements, self._arranger, judge)]
        rewrite = Rewriter(network, Pieces(tokenizer))
        return Fuser(rewrite, self.statements, self._arranger, config["linearised"]).rungs()

    def _plan(self, plan: Plan, length: str | None, focus: str | None, natural: bool) -> Plan:
        if length or plan.length:
            raise InputError("this realizer does not control length: give the most characters")
        if plan.act not in (None, "inform"):
            raise InputError(f"templates only inform: train a model for the act {plan.act}")
        if len(set(self.statements.admit(plan).facts)) < len(plan.facts):
            raise InputError("the plan has a fact twice")
        return self._arranger.arrange(plan, focus) if natural else plan

    def _rungs(self, steps: Sequence[str | Realizer], asked: Asked) -> list[Rung]:
        own = self.realizers
        for name in (step for step in steps if isinstance(step, str) and step not in own):
            raise unknown("realizer for this model,", name, own)
        if not steps or list(steps) == [next(iter(own))]:  # its own name stands for its ladder
            steps = list(own)
        return [self._rung(own[step] if isinstance(step, str) else step, asked) for step in steps]

    def _rung(self, realizer: Realizer, asked: Asked) -> Rung:
        if realizer is self.statements:
            return rung(realizer, _Vouching(), asked.wanted, asked.max_chars)
        anchors = Anchors(self.statements)
        if asked.verifier is not NO_VERIFIER:
            both = Both(anchors, asked.verifier or self._gate)
            return rung(realizer, both, asked.wanted, asked.max_chars)
        attempt = rung(realizer, anchors, asked.wanted, asked.max_chars)

        def unvouched(plans: Sequence[Plan]) -> list[list[Result]]:
            return [
                [dataclasses.replace(r, vouched=False) for r in some] for some in attempt(plans)
            ]

        return unvouched
