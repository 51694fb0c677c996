"""What a text says that its plan does not, and the other way round."""

import collections
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mrctl_jax.data.words import fold
from mrctl_jax.plan import Example, Fact, Mention
from mrctl_jax.verification.aligning import Aligner, Reading
from mrctl_jax.verification.aligning.texts import words_of

_SURE, _CONTRARY, _WEAK = 0.5, 0.8, 0.1  # probabilities of a word saying a fact
_LITERAL_SHARE = 0.85  # of a literal attribute's mentions, this many have the value's own words
_TELLING_SHARE = 0.6  # of the texts that quote a telling name, this many have it in their plan
_COMMON = 5  # uses of a word or a name, from which its meaning is taken to be known
_NOISY = 0.05  # the share of texts with omissions from which they are taken at face value
_MOST_NAMES = 2000


class Correction(NamedTuple):
    """The facts that a plan should lose and gain, or why it cannot be told."""

    removed: tuple[Fact, ...] = ()
    added: tuple[Fact, ...] = ()
    doubt: str = ""


def _blanked(text: str, mentions: Sequence[Mention]) -> str:
    for mention in mentions:
        text = text[: mention.start] + "|" * len(mention.words) + text[mention.end :]
    return fold(text)


class Corrector:
    """Learns from the aligner's readings of a corpus which words are beyond doubt."""

    def __init__(self, aligner: Aligner, examples: Sequence[Example], readings: Sequence[Reading]):
        self._survey = survey = aligner.survey
        self._words = collections.Counter(word for _, text in examples for word in words_of(text))
        mentions = [mention for reading in readings for mention in reading.annotation.mentions]
        # Where omissions are rare, a fact that is not found was more likely missed than left out.
        self._is_clean = sum(bool(r.annotation.missing) for r in readings) < _NOISY * len(readings)
        literal = collections.defaultdict(list)
        for fact, words, *_ in mentions:
            literal[fact.attribute].append(bool(fact.value) and fold(fact.value) in fold(words))
        common = [
            fact
            for fact, uses in collections.Counter(m.fact for m in mentions).most_common(_MOST_NAMES)
            if uses >= _COMMON and any(map(str.isalpha, fact.value))
            if sum(literal[fact.attribute]) >= _LITERAL_SHARE * len(literal[fact.attribute])
        ]
        self._spellings = {fold(fact.value): fact for fact in reversed(common)}
        longest_first = sorted(self._spellings, key=len, reverse=True)
        self._quote = re.compile(
            rf"(?<![\w-])(?:{'|'.join(map(re.escape, longest_first))}|(?!))(?![\w-])"
        )
        stray = collections.Counter(
            fact for pair in zip(examples, readings, strict=True) for fact in self._quoted(*pair)
        )
        uses = collections.Counter(mention.fact for mention in mentions)
        self._untelling = {
            fact
            for fact in filter(survey.is_open, stray)
            if uses[fact] < _TELLING_SHARE * (uses[fact] + stray[fact])
        }

    def _quoted(self, example: Example, reading: Reading) -> Iterator[Fact]:
        """Values of literal attributes that the text has outside the words of its facts."""
        quotes = self._quote.findall(_blanked(example.text, reading.annotation.mentions))
        planned = {fold(fact.value) for fact in example.plan.facts}
        return (self._spellings[quote] for quote in quotes if quote and quote not in planned)

    def _respelt(
        self, example: Example, mentions: Sequence[Mention], shares: dict[Fact, float]
    ) -> dict[Fact, Fact]:
        """For a fact that is said with another value's own word, such as "cheap", that value."""
        return {
            mention.fact: other
            for mention in mentions
            if mention.fact.attribute not in self._survey.lists
            and not {*words_of(mention.fact.value)} & {*words_of(mention.words)}
            for other, share in shares.items()
            if other.attribute == mention.fact.attribute
            and fold(other.value) in words_of(mention.words)
            and share >= max(_WEAK, shares.get(mention.fact, 0) / 2)
        }

    def correction(self, example: Example, reading: Reading) -> Correction:
        """For an itemised example and the aligner's reading of it."""
        (annotation, evidence), survey, planned = reading, self._survey, example.plan.spoken
        shares = {fact: one.share for fact, one in evidence.items() if not survey.is_open(fact)}
        rivals = {
            f.attribute: shares[f]
            for f in sorted(shares, key=shares.__getitem__)
            if f not in planned
        }
        unsure = [
            fact
            for fact in planned
            if not survey.is_open(fact)
            and (
                (share := shares.get(fact, 0)) < _WEAK
                or (
                    fact.attribute not in survey.lists
                    and rivals.get(fact.attribute, 0) > max(_SURE, share)
                )
            )
        ]
        unsure = list(dict.fromkeys([*annotation.missing, *unsure]))
        respelt = self._respelt(example, annotation.mentions, shares)
        unsure += [fact for fact in respelt if fact not in unsure]
        said = [m for m in annotation.mentions if m.fact not in unsure]
        added = list(respelt.values())
        filled = {fact.attribute for fact in (*added, *(m.fact for m in said))} - survey.lists
        for fact in sorted(
            (f for f in shares if f not in (*planned, *added)), key=lambda f: -shares[f]
        ):
            apart = not any(m.start <= evidence[fact].start < m.end for m in said)
            if apart and fact.attribute in filled and shares[fact] > _CONTRARY:
                return Correction(doubt=f"it also says {fact}")
            if apart and fact.attribute not in filled and shares[fact] > _SURE:
                added.append(fact)
                filled |= {fact.attribute} - survey.lists
        filled |= {fact.attribute for fact in (*added, *(m.fact for m in said))}
        for fact in self._quoted(example, reading):
            if fact.attribute not in filled and fact not in self._untelling:
                added.append(fact)
                filled.add(fact.attribute)
        replaced = {fact.attribute for fact in added} - survey.lists
        removed = [f for f in unsure if f.attribute in replaced or f in annotation.missing]
        unexplained = [fact for fact in removed if fact.attribute not in replaced]
        rest = filter(str.isalpha, words_of(_blanked(example.text, said)))
        if unexplained and (self._is_clean or any(self._words[word] < _COMMON for word in rest)):
            return Correction(
                doubt=f"{unexplained[0]} was not found, but may be said in other words"
            )
        return Correction(tuple(removed), tuple(added))
