"""Texts in which the first word of each fact carries that fact.

Words can then be moved, added and cut freely, and what the result says is read off at the end.
"""

import collections
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from mrctl_jax.data.lessons import Lesson
from mrctl_jax.data.lexicon import Lexicon
from mrctl_jax.data.words import SENTENCE_ENDS, Words, lower
from mrctl_jax.plan import Fact, Plan


class Word(NamedTuple):
    """A word, and the facts and markers that the verifier should read at it."""

    word: str
    says: tuple[Fact, ...] = ()


type Tagged = list[Word]


class Source(NamedTuple):
    """A right text, where each of its facts is said, and its dialogue act if it has one."""

    text: Tagged
    spans: dict[Fact, slice]
    act: tuple[Fact, ...] = ()


def tag(words: Sequence[str], *says: Fact) -> Tagged:
    """Words that together say something, or nothing."""
    return [Word(word, () if i else says) for i, word in enumerate(words)]


def marked(text: Tagged, marker: Fact) -> Tagged:
    """`text` with a marker before all else that it says."""
    return [Word(text[0].word, (marker, *text[0].says)), *text[1:]]


def lower_words(text: Tagged) -> Words:
    """The bare words, in lower case."""
    return lower(word for word, _ in text)


def ends(text: Tagged) -> list[int]:
    """The places of the marks that end sentences."""
    return [i for i, (word, _) in enumerate(text) if word in SENTENCE_ENDS]


def read(text: Tagged, act: tuple[Fact, ...] = ()) -> Lesson:
    """The words, and the plan that they now say."""
    facts = list(act)
    breaks = set()
    for word, says in text:
        facts += says
        if word in SENTENCE_ENDS:
            breaks.add(len(facts))
    plan = Plan(tuple(facts), tuple(sorted({*breaks, len(facts)} - {0, len(act)})))
    return Lesson(plan, tuple(word for word, _ in text))


def _runs(words: Words) -> list[Words]:
    words = (".", *words)
    return [*itertools.pairwise(words), *zip(words, words[1:], words[2:], strict=False)]


class TaggedCorpus:
    """Right texts to work from.

    Attributes:
        sources: The texts whose facts the lexicon finds where their labels say.
        sentences: By fact, the sentences that say it alone, other than a text's first.
        words: How often each lower-case word occurs.
        runs: The same for each run of two or three.
    """

    def __init__(self, lexicon: Lexicon, lessons: Sequence[Lesson]) -> None:
        self.sources: list[Source] = []
        self.sentences: dict[Fact, list[Tagged]] = collections.defaultdict(list)
        self.words = collections.Counter(word for x in lessons for word in lower(x.words))
        self.runs = collections.Counter(run for x in lessons for run in _runs(lower(x.words)))
        for lesson in lessons:
            spans = lexicon.locate(lesson.text)
            says = {span.start: (fact,) for fact, span in spans.items()}
            text = [Word(word, says.get(i, ())) for i, word in enumerate(lesson.words)]
            act = lesson.plan.facts[: lesson.plan.act is not None]
            if read(text, act).plan == lesson.plan and text[-1].word in SENTENCE_ENDS:
                self._take(Source(text, spans, act))

    def _take(self, source: Source) -> None:
        self.sources.append(source)
        for start, end in itertools.pairwise(ends(source.text)):
            sentence = source.text[start + 1 : end + 1]
            facts = [fact for word in sentence for fact in word.says]
            if len(facts) == 1 and sentence[-1].word != "?":
                self.sentences[facts[0]].append(sentence)

    def strangeness(self, text: Tagged) -> int:
        """How many runs of `text` the corpus does not have."""
        return sum(not self.runs[run] for run in _runs(lower_words(text)))
