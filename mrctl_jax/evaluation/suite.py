"""The evaluation of a model, or of another system's texts, on one split."""

import contextlib
import dataclasses
import functools
import itertools
import logging
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mrctl_jax.data.codec import Codec
from mrctl_jax.data.corpus import Corpus
from mrctl_jax.data.tables import Row
from mrctl_jax.errors import InputError, unknown
from mrctl_jax.evaluation.accuracy import Item, accepted, describe, mrcheck, share
from mrctl_jax.evaluation.corrupter import Corrupter
from mrctl_jax.evaluation.inputs import read_outputs
from mrctl_jax.evaluation.references import score_against
from mrctl_jax.generation.model import Model
from mrctl_jax.generation.realizers import GREEDY
from mrctl_jax.plan import Example, Plan, Verdict, Verifier
from mrctl_jax.synthesis import PlanSet, development_plans, plan_rows
from mrctl_jax.verification.e2e_judge import RuleVerifier, resolve

PLANNED = "planned"
_ORDERS_PER_ITEM = 4
_DRAWS_PER_ITEM = 12
_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Evaluation:
    """The figures, and every text behind them by the name of its set."""

    report: dict[str, Any]
    items: dict[str, list[Item]]


@dataclasses.dataclass(frozen=True)
class Suite:
    """What to evaluate on, and with what.

    Attributes:
        model: The generator and the verifier. Another system's texts can be judged without one.
        corpus: The model's corpus.
        split: The split to score.
        judge: A verifier that had no part in producing the texts, if the domain has one.
        with_meteor: Whether to try METEOR.
        sample: The most plans in each set that is generated for. References are never sampled.
    """

    model: Model | None
    corpus: Corpus
    split: str
    judge: Verifier | None
    with_meteor: bool = True
    sample: int | None = None

    def __post_init__(self) -> None:
        if self.split not in self.corpus:
            raise unknown("split", self.split, self.corpus)
        if self.sample is not None and self.sample < 1:
            raise InputError("the sample must be 1 or more")

    def _some[Member](self, items: list[Member]) -> list[Member]:
        is_whole = self.sample is None or len(items) <= self.sample
        return items if is_whole else random.Random(0).sample(items, self.sample or 0)

    @functools.cached_property
    def _labelled(self) -> list[Example]:
        """The split, less any example that the model cannot take. The report counts those."""
        taken = []
        for example in self.corpus[self.split]:
            with contextlib.suppress(InputError):
                if self.model:
                    self.model.verifier.admit(Plan(example.plan.facts), example.text)
                taken.append(example)
        if not taken:
            raise InputError(f"the model can take no example of the split {self.split}")
        return taken

    @functools.cached_property
    def _examples(self) -> list[Example]:
        return [Example(Plan(plan.facts), text) for plan, text in self._labelled]

    def of_model(self, seeds: int = 4) -> Evaluation:
        """Generates for the split, for `seeds` reorderings of it, and for the sampled plans."""
        model = self.model
        if model is None:
            raise InputError("name a model to evaluate, or a file of outputs")
        plans = [example.plan for example in self._examples]
        sets = {self.split: plans, "sampled": development_plans(model.codec, self.corpus)}
        if model.codec.room:  # a user's own facts come in no order
            sets[PLANNED] = [model.plan(plan, order="natural") for plan in plans]
        sets |= {f"reordered_{seed}": reorder(model, plans, seed) for seed in range(seeds)}
        sets = {name: self._some(some) for name, some in sets.items() if some}
        everything = [plan for some in sets.values() for plan in some]
        _log.info("Generating for %s plans", f"{len(everything):,}")
        results = model.generate_many(everything)
        first = model.generate_many(everything, realizer=GREEDY) if model.voters else results
        judged = _verify(self.judge, [Example(result.plan, result.text) for result in results])
        found = (
            Item(r.plan, r.text, f.verified and f.method == GREEDY, r.verdict, verdict)
            for f, r, verdict in zip(first, results, judged, strict=True)
        )
        items = {name: list(itertools.islice(found, len(some))) for name, some in sets.items()}
        report = self._report(items)
        report["mrcheck"] |= self._controls(model)
        if planned := [Example(item.plan, item.text) for item in items.get(PLANNED, ())]:
            scores = score_against(planned, self._examples, self.with_meteor, ["order_independent"])
            report["scores"][PLANNED] = scores["order_independent"]
        if reordered := [i for name, some in items.items() if "reordered" in name for i in some]:
            report["sets"]["reordered"] = describe(reordered, model.schema)
        _log.info("Testing the verifier")
        return Evaluation(report | {"verifier": self._test_verifier(model)}, items)

    def of_outputs(self, path: str | Path) -> Evaluation:
        """Judges a file of texts: a table with MRs, or a line for each item of the split."""
        rows, has_mrs = read_outputs(path, len(self._examples))
        plans = (
            [self._plan(path, row) for row in rows] if has_mrs else [e.plan for e in self._examples]
        )
        outputs = [Example(plan, row.text or "") for plan, row in zip(plans, rows, strict=True)]
        outputs = self._some(outputs)
        verdicts = _verify(self.model.verifier if self.model else None, outputs)
        found = zip(outputs, verdicts, _verify(self.judge, outputs), strict=True)
        items = {
            self.split: [Item(*output, None, verdict, judged) for output, verdict, judged in found]
        }
        return Evaluation(self._report(items) | {"outputs": str(path)}, items)

    def _plan(self, path: str | Path, row: Row) -> Plan:
        try:
            plan = Plan(Plan.parse(row.mr).facts)
            if self.model:
                return self.model.verifier.admit(plan, row.text or "")
            return resolve(plan) if isinstance(self.judge, RuleVerifier) else plan
        except InputError as error:
            raise InputError(f"{path}, line {row.line}: {error}") from error

    def _report(self, items: dict[str, list[Item]]) -> dict[str, Any]:
        _log.info("Scoring")
        outputs = [Example(item.plan, item.text) for item in items[self.split]]
        verdicts = [item.verdict for item in items[self.split]]
        schema = self.model.schema if self.model else None
        return {
            "model": self.model and str(self.model.directory.path),
            "split": self.split,
            "scores": score_against(outputs, self._examples, self.with_meteor),
            "mrcheck": mrcheck(verdicts) | {"sentences": None, "length": None},
            "sets": {name: describe(some, schema) for name, some in items.items()},
            "left_out": len(self.corpus[self.split]) - len(self._examples),
        }

    def _controls(self, model: Model) -> dict[str, float | None]:
        """How often the model meets each control that it has, when asked for the item's own."""
        met = {}
        for control in model.codec.controls:
            plans = (with_own_labels(model.codec, e, [control]) for e in self._some(self._labelled))
            results = model.generate_many(plans)
            met[control] = share(getattr(result.verdict, f"{control}_ok") for result in results)
        return met

    def _test_verifier(self, model: Model) -> dict[str, Any]:
        """How many right texts the verifier accepts, and how many wrong ones it rejects."""

        def rejected(verifier: Verifier | None, examples: Sequence[Example]) -> float | None:
            passed = accepted(_verify(verifier, examples))
            return None if passed is None else 1 - passed

        right = self._some(self._examples)
        corrupter, wrong = Corrupter(model.schema, self.corpus["train"]), {}
        for kind in corrupter.kinds:
            texts = corrupter.corrupt(kind, right, seed=0)
            wrong[kind] = {
                "count": len(texts),
                "rejected": rejected(model.verifier, texts),
                "rejected_by_judge": rejected(self.judge, texts),
            }
        verdicts = _verify(model.verifier, right)
        by_verifier = {"accepted": accepted(verdicts)} | mrcheck(verdicts)
        by_judge = accepted(_verify(self.judge, right))
        return {
            "right_texts": {"count": len(right), **by_verifier, "by_judge": by_judge},
            "wrong_texts": wrong,
        }


def _verify(verifier: Verifier | None, examples: Sequence[Example]) -> Sequence[Verdict | None]:
    if verifier is None:
        return [None] * len(examples)
    return verifier.verify([e.plan for e in examples], [e.text for e in examples])


def with_own_labels(codec: Codec, example: Example, controls: Sequence[str]) -> Plan:
    """An example's plan, asking for its text's sentence breaks or length as `controls` says."""
    plan, length = example.plan, None
    if "length" in controls:
        length = codec.length_class(plan, len(codec.split(*example)))
    return Plan(plan.facts, plan.breaks * ("sentences" in controls), length)


def trained_plans(model: Model) -> PlanSet:
    """The plans that a model was trained on: the corpus's, and those of made texts."""
    parts = ("training_plans", "composed_plans", "synthesized_plans")
    return PlanSet(*(model.directory.plans(part) for part in parts if part in model.directory))


def reorder(model: Model, plans: Sequence[Plan], seed: int) -> list[Plan]:
    """Up to four other orders of each plan, none of which the model was trained on."""
    trained, rng = trained_plans(model), random.Random(seed)
    reordered: list[Plan] = []
    for plan in plans:
        drawn = dict.fromkeys(plan.shuffled(rng) for _ in range(_DRAWS_PER_ITEM))
        others = [other for other in drawn if other.facts != plan.facts]
        unseen = trained.lacks(plan_rows(model.codec, others))
        reordered += itertools.islice(itertools.compress(others, unseen), _ORDERS_PER_ITEM)
    return reordered
