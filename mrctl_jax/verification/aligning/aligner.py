"""The aligner: from the tagger's probabilities to the place and the words of each fact."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mrctl_jax.data.survey import Survey
from mrctl_jax.plan import Example, Fact
from mrctl_jax.plan.annotation import Annotation
from mrctl_jax.plan.english import FUNCTION_WORDS
from mrctl_jax.plan.templates import ANY
from mrctl_jax.verification.aligning.tagger import Tagger
from mrctl_jax.verification.aligning.texts import QUOTE, Alphabet, Texts

_MOST_LEARNED, _AT_ONCE = 15_000, 10_000  # examples
_LEAST_FOUND = 0.02
_AGAIN = 0.25  # of its best word's probability, for another word to mention a fact too
_REACH = 3  # words that may be part of one mention
_PHRASE_SHARE, _GUESS_SHARE = 0.5, 0.6  # of a word's uses that come from one attribute
_GUESSED = 0.5  # the confidence in a guess
_EMPTY_WORDS = FUNCTION_WORDS | {"where", "which", "that"}


class Evidence(NamedTuple):
    """How likely a word is to say a fact, its place among all words, and its first character."""

    share: float
    place: int
    fact: Fact
    start: int = 0


class Reading(NamedTuple):
    """An example's labels, and the best evidence for each listed value, in its plan or not."""

    annotation: Annotation
    evidence: dict[Fact, Evidence]


class Aligner:
    """Learns from examples whose facts are in any order, and labels these or others like them."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.survey = Survey.of(examples)
        everything = self.survey.itemise(examples)
        self.alphabet = Alphabet.of(everything, self.survey)
        some = everything[:: 1 + len(examples) // _MOST_LEARNED]
        # A rare value must not be lost to the sample.
        seen = {self.alphabet.kind(fact) for plan, _ in some for fact in plan.spoken}
        some += [
            e for e in everything if not seen.issuperset(map(self.alphabet.kind, e.plan.spoken))
        ]
        self._tagger = tagger = Tagger.learn(Texts.of(some, self.alphabet), self.alphabet)
        self._facts = list(self.alphabet.labels)
        same = tagger.attributes[:, None] == tagger.attributes
        self._of_attribute = tagger.shares @ same
        self._of_attribute[self.alphabet.ids(_EMPTY_WORDS)] = 0

    def annotate(self, examples: Sequence[Example]) -> list[Annotation]:
        """The labels of each example."""
        return [reading.annotation for reading in self.read(examples)]

    def read(self, examples: Sequence[Example]) -> Iterator[Reading]:
        """The same, with what else the texts seem to say."""
        for first in range(0, len(examples), _AT_ONCE):
            some = self.survey.itemise(examples[first : first + _AT_ONCE])
            texts = Texts.of(some, self.alphabet)
            pairs = self._tagger.candidates(texts)
            facts = (self._facts[label] for label in pairs.labels.tolist())
            shares = self._tagger.probabilities(pairs).tolist()
            starts = texts.spans[pairs.places, 0].tolist()
            found = list(map(Evidence, shares, pairs.places.tolist(), facts, starts))
            spans = itertools.pairwise(np.searchsorted(pairs.places, texts.firsts).tolist())
            for number, (example, (start, stop)) in enumerate(zip(some, spans, strict=True)):
                yield self._reading(example, texts, number, found[start:stop])

    def _reading(
        self, example: Example, texts: Texts, number: int, found: list[Evidence]
    ) -> Reading:
        planned = {self.alphabet.kind(fact): fact for fact in example.plan.spoken}
        chosen: dict[Fact, Evidence] = {}
        evidence: dict[Fact, Evidence] = {}
        taken = set()
        for one in sorted(found, key=lambda one: -one.share):
            evidence.setdefault(one.fact, one)
            is_quote = texts.words[one.place] == QUOTE
            is_free = one.fact in planned and one.fact not in chosen and one.place not in taken
            if is_free and (is_quote or one.share >= _LEAST_FOUND):
                chosen[one.fact] = one
                taken.add(one.place)
        confidence = 1.0
        for label, best in chosen.items():
            others = [one for one in found if one.fact == label and one.place not in taken]
            rivals = [one for one in found if one.place == best.place and one != best]
            is_name = texts.words[best.place] == QUOTE and not (
                rivals or planned[label].value.isdigit()
            )
            again = [one for one in others if is_name or one.share >= _AGAIN * best.share]
            chosen[label] = min([best, *again], key=lambda one: one.place)  # its first mention
            taken.add(chosen[label].place)
            doubts = (o for o in others if o not in again and o.place < best.place - _REACH)
            doubt = sum(one.share for one in (*doubts, *rivals))
            confidence *= 1 if is_name else min(1, 4 * best.share) * (1 - doubt) ** 2
        spans = {one: self._phrase(texts, one, taken) for one in sorted(chosen.values())[::-1]}
        for label in (label for label in planned if label not in chosen):
            if guess := self._guess(texts, number, label, taken):
                spans[guess] = self._phrase(texts, guess, taken)
                confidence *= _GUESSED
        placed = {planned[one.fact]: spans[one] for one in sorted(spans, key=lambda one: one.place)}
        return Reading(Annotation.of(example, placed, texts.ends[number], confidence), evidence)

    def _guess(self, texts: Texts, number: int, fact: Fact, taken: set[int]) -> Evidence | None:
        """A free word that belongs to the attribute of a fact, such as "reviews" for a rating."""
        if fact not in self.alphabet.labels or fact.value == ANY:
            return None
        places = [p for p in range(*texts.firsts[number : number + 2]) if p not in taken]
        shares = self._of_attribute[texts.words[places], self.alphabet.labels[fact]]
        found = shares.max(initial=0) >= _GUESS_SHARE
        return Evidence(0, places[shares.argmax()], fact) if found else None

    def _phrase(self, texts: Texts, one: Evidence, taken: set[int]) -> range:
        """A fact's word, and those beside it that belong to its attribute. They become `taken`."""
        label, ends = self.alphabet.labels[one.fact], [one.place, one.place]
        for side, step in enumerate(() if texts.words[one.place] == QUOTE else (-1, 1)):
            place = one.place + step
            while abs(place - ends[side]) <= 2 and 0 <= place < len(texts.words):
                if place in taken or texts.sentence[place] != texts.sentence[one.place]:
                    break
                if self._of_attribute[texts.words[place], label] >= _PHRASE_SHARE:
                    ends[side] = place
                place += step
        taken.update(range(ends[0], ends[1] + 1))
        return range(texts.spans[ends[0], 0], texts.spans[ends[1], 1])
