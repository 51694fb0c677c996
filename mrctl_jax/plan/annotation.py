"""Where a text says each of its facts, and so their order and their sentences."""

import bisect
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mrctl_jax.plan.notation import Example, Fact, Plan
from mrctl_jax.plan.verdict import Mention


class Annotation(NamedTuple):
    """The labels of one example.

    Attributes:
        plan: The facts that were found, in the text's order and with its sentence breaks.
        mentions: The words of each of them.
        sentence: The sentence of each of them, from 1.
        sentences: How many sentences the text has.
        missing: The facts that were not found.
        confidence: From 0 to 1, that the plan is right. It is 0 if a fact is missing.
    """

    plan: Plan
    mentions: tuple[Mention, ...]
    sentence: tuple[int, ...]
    sentences: int
    missing: tuple[Fact, ...]
    confidence: float

    @classmethod
    def of(
        cls, example: Example, spans: Mapping[Fact, range], ends: Sequence[int], confidence: float
    ) -> "Annotation":
        """The labels that follow from the span of each fact, in order, and the sentences' ends."""
        plan, text = example
        facts = (*plan.facts[: plan.act is not None], *spans)
        sentence = tuple(bisect.bisect(ends, span.start) + 1 for span in spans.values())
        said = range(len(facts) - len(spans) + 1, len(facts) + 1)
        breaks = tuple(sorted(dict(zip(sentence, said, strict=True)).values()))
        mentions = tuple(
            Mention(f, text[s.start : s.stop], s.start, s.stop) for f, s in spans.items()
        )
        missing = tuple(fact for fact in plan.spoken if fact not in spans)
        return cls(
            Plan(facts, breaks), mentions, sentence, len(ends), missing, confidence * (not missing)
        )

    def to_json(self) -> dict[str, Any]:
        """The fields that `mrctl annotate` writes. Its `mr` ends with any missing facts."""
        facts = (*self.plan.facts, *self.missing)
        plan = Plan(facts, (*self.plan.breaks[:-1], len(facts)))
        return {
            "mr": str(plan),
            "sentences": self.sentences,
            "confidence": round(self.confidence, 3),
            "missing": [str(fact) for fact in self.missing],
            "facts": [
                mention._asdict() | {"fact": str(mention.fact), "sentence": sentence}
                for mention, sentence in zip(self.mentions, self.sentence, strict=True)
            ],
        }
