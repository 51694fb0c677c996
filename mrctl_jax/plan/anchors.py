"""What the names and numbers of a text show about its facts, their order and their sentences.

A fact stands where the later of its subject and its value is first named.
"""

import bisect
import dataclasses
import itertools
import re
from collections.abc import Sequence

from mrctl_jax.plan.english import ends_in_owner, sentence_ends
from mrctl_jax.plan.entities import MASK, entities, find, guess
from mrctl_jax.plan.notation import Fact, Plan, Triple
from mrctl_jax.plan.statements import Statements, naming_fact
from mrctl_jax.plan.verdict import UNSUPPORTED, Verdict

_GUESSED = 0.7  # the confidence in a name that is there in part, or in a later mention
_NUMBER = re.compile(r"\d+")


@dataclasses.dataclass(frozen=True)
class Anchors:
    """A `Verifier` of names and numbers alone. It can reject a text, but not vouch for one.

    An anchor is a subject or a value that the fact's own statement spells out.
    """

    statements: Statements = dataclasses.field(default_factory=Statements)

    def _anchors(self, plan: Plan) -> dict[Fact, tuple[str, ...]]:
        name = naming_fact(plan, self.statements.subject)
        return {
            fact: entities(fact) * (fact == name or self.statements.quotes(fact))
            for fact in plan.spoken
        }

    def _is_reversed(self, fact: Fact, plan: Plan, text: str, values: Sequence[range]) -> bool:
        """Whether a text says "is the capital of Rome", where Rome is the capital."""
        starts = (span.start for span in values if not text[span.start].isdigit())
        if not any(ends_in_owner(text[:start], fact.attribute) for start in starts):
            return False
        owners = (
            f.subject for f in plan.facts if isinstance(f, Triple) and f.attribute == fact.attribute
        )
        own = self.statements.templates.pattern(fact).partition("{}")[0]
        return not (fact.value in owners or ends_in_owner(own, fact.attribute))

    def verify(self, plans: Sequence[Plan], texts: Sequence[str]) -> list[Verdict]:
        """One verdict for each plan and its text."""
        return [self.verdict(plan, text) for plan, text in zip(plans, texts, strict=True)]

    def verdict(self, plan: Plan, text: str) -> Verdict:
        """Only a fact that brings in a new anchor can be told to be out of place."""
        anchors = self._anchors(plan)
        found, masked = find(text, itertools.chain(*anchors.values()))
        missing = tuple(
            fact
            for fact, names in anchors.items()
            if not all(map(found.get, names))
            or self._is_reversed(fact, plan, text, found.get(fact.value, ()))
        )
        if missing:
            return Verdict(missing=missing)
        allowed = set(_NUMBER.findall(" ".join(self.statements.each(plan).values())))
        added = [Fact(UNSUPPORTED, n) for n in _NUMBER.findall(masked) if n not in allowed]
        ends, named = sentence_ends(masked), set[str]()
        places, in_sentence = [], len(ends) == len(plan.sentences())
        for sentence, facts in enumerate(plan.sentences()):
            for fact in facts:
                if not named.issuperset(anchors[fact]):
                    places.append(max(found[name][0].start for name in anchors[fact]))
                    in_sentence &= bisect.bisect(ends, places[-1]) == sentence
                    named.update(anchors[fact])
        return Verdict(
            added=tuple(added),
            order_ok=places == sorted(places),
            sentences_ok=in_sentence if plan.breaks else None,
        )


def locate_triples(facts: Sequence[Fact], text: str) -> tuple[dict[Fact, range], list[int], float]:
    """The mention at which each triple stands, in order; the sentences' ends; and a confidence.

    A triple whose names were all brought in by others takes the next mention that is free.
    """
    found, masked = find(text, (name for fact in facts for name in entities(fact)))
    confidence = 1.0
    for name in sorted((name for name in found if not found[name]), key=len):
        confidence *= _GUESSED
        found[name] = guess(masked, name)
        for span in found[name]:
            masked = masked[: span.start] + MASK * len(span) + masked[span.stop :]
    firsts = {
        fact: sorted(
            (found[n][0] for n in entities(fact) if found[n]), key=lambda span: -span.start
        )
        for fact in facts
        if found[fact.value]
    }
    spans: dict[Fact, range] = {}
    named = set[str]()
    for fact in sorted(firsts, key=lambda fact: (firsts[fact][0].start, -firsts[fact][-1].start)):
        span = firsts[fact][0]
        if named.issuperset(entities(fact)):
            later = (
                s for name in entities(fact)[::-1] for s in found[name] if s.start > span.start
            )
            confidence *= _GUESSED
            span = next((s for s in later if s not in spans.values()), span)
        spans[fact] = span
        named.update(entities(fact))
    return (
        dict(sorted(spans.items(), key=lambda item: item[1].start)),
        sentence_ends(masked),
        confidence,
    )
