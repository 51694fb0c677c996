"""The planner for facts of any domain: their order, and where sentences end.

Each choice is a softmax over a few features. Those of a graph's shape carry over to predicates that
training never had, and their starting weights serve where there are no examples at all.
"""

import dataclasses
import itertools
import math
import random
from collections.abc import Iterator, Sequence

from mrctl_jax.errors import unknown
from mrctl_jax.plan.notation import Fact, Plan
from mrctl_jax.plan.statements import naming_fact

_EPOCHS, _RATE = 4, 0.04
_PRIOR = {
    "names": 9.0,
    "first, root": 2.0,
    "link same": 1.5,
    "link chain": 2.0,
    "link none": -1.0,
    "known subject": 1.0,
    "leads on": -0.5,
    "break after 1": -1.0,
    "break after 2": 1.0,
    "break after 3": 4.0,
    "break link none": 3.0,
    "break link shared": 2.0,
}

type Features = list[str]


def _subject(fact: Fact) -> str:
    return getattr(fact, "subject", "")


def _link(last: Fact, fact: Fact) -> str:
    if _subject(last) == _subject(fact):
        return "same"
    if last.value == _subject(fact):
        return "chain"
    return "shared" if fact.value in (last.value, _subject(last)) else "none"


def _options(said: Sequence[Fact], left: Sequence[Fact]) -> Iterator[Features]:
    """The features of saying each of `left` next."""
    known = {name for fact in said for name in (_subject(fact), fact.value)}
    subjects, values = {*map(_subject, left)}, {fact.value for fact in left}
    name = naming_fact(Plan(tuple(left)))
    for fact in left:
        features = ["names"] * (fact == name) + ["leads on"] * (fact.value in subjects)
        features += [f"say {fact.attribute}"]
        features += [f"{fact.attribute} < {other.attribute}" for other in left if other != fact]
        if said:
            features += [
                f"link {_link(said[-1], fact)}",
                f"{said[-1].attribute} > {fact.attribute}",
            ]
            features += ["known subject"] * (_subject(fact) in known)
        else:
            features += [f"first {fact.attribute}"] + ["first, root"] * (
                _subject(fact) not in values
            )
        yield features


def _break_options(facts: Sequence[Fact], place: int, run: int) -> list[Features]:
    """The features of going on, and of ending a sentence of `run` facts before `place`."""
    last, fact, left = facts[place - 1], facts[place], len(facts) - place
    features = [f"after {min(run, 3)}", f"link {_link(last, fact)}", f"{run} and {min(left, 3)}"]
    features += [
        f"{last.attribute} >",
        f"> {fact.attribute}",
        f"{last.attribute} > {fact.attribute}",
    ]
    if left > 1:
        features.append(f"next link {_link(fact, facts[place + 1])}")
    return [[], [f"break {feature}" for feature in features]]


def _choices(plan: Plan) -> Iterator[tuple[list[Features], int]]:
    """Each choice that a labelled plan made, and which option it took."""
    facts, start = plan.spoken, 0
    ends = set(itertools.accumulate(map(len, plan.sentences())))
    for place in range(1, len(facts)):
        yield list(_options(facts[: place - 1], facts[place - 1 :])), 0
        yield _break_options(facts, place, place - start), int(place in ends)
        start = place if place in ends else start


@dataclasses.dataclass(frozen=True)
class Arranger:
    """The weight of each feature."""

    weights: dict[str, float] = dataclasses.field(default_factory=_PRIOR.copy)

    @classmethod
    def learn(cls, plans: Sequence[Plan]) -> "Arranger":
        """Gradient descent on the choices of plans that have their texts' order and breaks."""
        learner, rng = cls(), random.Random(0)
        choices = [choice for plan in plans for choice in _choices(plan)]
        for epoch in range(1, _EPOCHS + 1):
            for options, taken in rng.sample(choices, len(choices)):
                scores = learner._scores(options)
                odds = [math.exp(score - max(scores)) for score in scores]
                for i, features in enumerate(options):
                    step = _RATE / epoch * ((i == taken) - odds[i] / sum(odds))
                    for feature in features:
                        learner.weights[feature] = learner.weights.get(feature, 0) + step
        return learner

    def _scores(self, options: Sequence[Features]) -> list[float]:
        return [sum(self.weights.get(feature, 0) for feature in some) for some in options]

    def _best(self, options: Sequence[Features]) -> int:
        scores = self._scores(options)
        return scores.index(max(scores))

    def arrange(self, plan: Plan, focus: str | None = None) -> Plan:
        """`plan` in its natural order, or with the attribute `focus` first.

        A fact stays in its sentence. The sentence of the focus comes first.
        """
        sentences = plan.sentences() if plan.breaks else [plan.spoken]
        said: list[Fact] = []
        if focus is not None:
            facts = {fact.attribute.casefold(): fact for fact in reversed(plan.spoken)}
            if focus.casefold() not in facts:
                raise unknown("focus for this plan,", focus, (f.attribute for f in plan.spoken))
            said = [facts[focus.casefold()]]
            sentences.sort(key=lambda sentence: said[0] not in sentence)
        for sentence in sentences:
            while left := [fact for fact in sentence if fact not in said]:
                said.append(left[self._best(list(_options(said, left)))])
        act = plan.facts[: plan.act is not None]
        ends = itertools.accumulate(map(len, sentences), initial=len(act))
        return Plan((*act, *said), tuple(ends)[1:] * bool(plan.breaks))

    def with_breaks(self, plan: Plan) -> Plan:
        """The spoken facts of `plan`, with its own sentence breaks or else the likeliest."""
        facts, ends = plan.spoken, [0]
        if plan.breaks:
            return Plan(facts, tuple(itertools.accumulate(map(len, plan.sentences()))))
        name = naming_fact(plan)
        for place in range(1, len(facts)):
            run = sum(fact != name for fact in facts[ends[-1] : place])
            if run and self._best(_break_options(facts, place, run)):
                ends.append(place)
        return Plan(facts, (*ends[1:], len(facts)))
