"""From plans and their words to the arrays that each model trains on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mrctl_jax.data.batches import Pairs
from mrctl_jax.data.codec import Codec, Rows
from mrctl_jax.data.lexicon import Text
from mrctl_jax.data.words import Words
from mrctl_jax.plan import Example, Plan
from mrctl_jax.special_tokens import END, PAD

_MARGIN = 1  # words


class Lesson(NamedTuple):
    """A delexicalised text and what it says, with stand-ins for the copied values.

    Attributes:
        plan: For a wrong text, what the verifier should read in it, markers included.
        words: The text.
        on_request: Whether the generator should break sentences like this only when asked to.
    """

    plan: Plan
    words: Words
    on_request: bool = False

    @classmethod
    def of(cls, codec: Codec, example: Example) -> "Lesson":
        """The lesson of a corpus's example."""
        plan = Plan(codec.schema.anonymous(example.plan), example.plan.breaks)
        return cls(plan, tuple(codec.split(*example)))

    @property
    def text(self) -> Text:
        """The facts and the words."""
        return Text(self.plan.facts, self.words)


def _length(codec: Codec, plan: Plan, words: Words) -> str | None:
    """The class of a text that is well inside it, since greedy texts stray over the edges."""
    classes = {codec.length_class(plan, len(words) + more) for more in (-_MARGIN, 0, _MARGIN)}
    return classes.pop() if len(classes) == 1 else None


def _plans(codec: Codec, lessons: Sequence[Lesson], seed: int) -> Rows:
    """Each control is shown in half of the plans, so that users may leave it out."""
    shown = np.random.default_rng(seed).random((len(lessons), 2)) < 0.5
    shown[:, 0] |= np.array([lesson.on_request for lesson in lessons], bool)
    shown &= ["sentences" in codec.controls, "length" in codec.controls]
    return codec.encode_plans(
        Plan(plan.facts, plan.breaks * breaks, _length(codec, plan, words) if length else None)
        for (plan, words, _), (breaks, length) in zip(lessons, shown.tolist(), strict=True)
    )


def generator_pairs(codec: Codec, lessons: Sequence[Lesson], seed: int) -> Pairs:
    """Plans and texts, less those with a word that the generator may not write."""
    plans, texts = _plans(codec, lessons, seed), codec.encode_texts(x.words for x in lessons)
    writable = codec.can_write(texts)
    plans, texts = plans[writable], codec.phrasebook.contract(texts[writable])
    targets = np.hstack([codec.ordering.starts(plans), texts[:, 1:]])
    padding_last = np.argsort(targets == PAD, axis=1, kind="stable")
    return Pairs(codec.ordering.sources(plans), np.take_along_axis(targets, padding_last, axis=1))


def verifier_pairs(codec: Codec, lessons: Sequence[Lesson], seed: int) -> Pairs:
    """Texts without letter case, and plans without what follows `END`."""
    plans, texts = _plans(codec, lessons, seed), codec.encode_texts(x.words for x in lessons)
    after_end = np.cumsum(plans == END, axis=1) > (plans == END)
    return Pairs(
        codec.folded[texts[:, 1:]], codec.ordering.readings(np.where(after_end, PAD, plans))
    )
