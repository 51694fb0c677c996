"""Which words go with which fact, counted from a training set. Nothing here knows a domain."""

import collections
import dataclasses
import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from mrctl_jax.data.words import SENTENCE_ENDS, Words, lower, tokenize
from mrctl_jax.plan import ACT, Fact, Schema
from mrctl_jax.plan.english import FUNCTION_WORDS, NEGATIONS, placeholder
from mrctl_jax.plan.schema import WORDED

MAX_GAP = 2  # words between two that belong to one fact
_MIN_COUNT = 20
_CUE_SHARE = 0.95  # of the texts with a cue, this many have its attribute
_HINT_SHARE = 0.03  # of the texts with a fact, this many have a word that hints at it
_HINT_LIFT = 1.7  # and they have it this many times as often as other texts


class Text(NamedTuple):
    """A delexicalised text and its facts, with stand-ins for the copied values."""

    facts: tuple[Fact, ...]
    words: Words


@dataclasses.dataclass(frozen=True)
class Lexicon:
    """The words of each fact, beside those of its own value.

    Attributes:
        schema: The domain.
        cues: Words that hardly ever occur without an attribute, such as "priced", and theirs.
        hints: For each fact, in MR notation, words that merely lean to it, such as "high".
    """

    schema: Schema
    cues: dict[str, str] = dataclasses.field(default_factory=dict)
    hints: dict[str, Words] = dataclasses.field(default_factory=dict)

    @classmethod
    def learn(cls, schema: Schema, texts: Sequence[Text]) -> "Lexicon":
        """Counts the words of `texts` by fact."""
        seen: collections.Counter[str] = collections.Counter()
        by_fact: dict[Fact, collections.Counter[str]] = collections.defaultdict(collections.Counter)
        for facts, words in texts:
            distinct = list(dict.fromkeys(lower(words)))
            seen.update(distinct)
            for fact in facts:
                if (
                    not (schema[fact.attribute].copied or schema[fact.attribute].required)
                    or fact.value in WORDED
                ):
                    by_fact[fact].update(distinct)

        shares: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
        for fact, counts in by_fact.items():
            for word, count in counts.items():
                shares[word][fact.attribute] += count
        best = {word: max((n, name) for name, n in shares[word].items()) for word in shares}
        cues = {
            w: name for w, (n, name) in best.items() if n >= max(_MIN_COUNT, _CUE_SHARE * seen[w])
        }

        uses = collections.Counter(fact for text in texts for fact in text.facts)
        hints = {
            str(fact): tuple(
                word
                for word, count in counts.items()
                if word not in cues
                and word not in FUNCTION_WORDS
                and count >= max(_MIN_COUNT, _HINT_SHARE * uses[fact])
                and count / uses[fact] >= _HINT_LIFT * seen[word] / len(texts)
            )
            for fact, counts in by_fact.items()
        }
        return cls(schema, cues, hints)

    def own_words(self, fact: Fact) -> Words:
        """The placeholder of a copied value, or else the words of the value itself."""
        copied = self.schema[fact.attribute].copies(fact.value)
        return (placeholder(fact.attribute).lower(),) if copied else _value_words(fact.value)

    def quoted(self, fact: Fact, words: Words) -> list[slice]:
        """Where lower-case `words` have a fact's own words."""
        own = self.own_words(fact)
        starts = (i for i, word in enumerate(words) if (word,) == own[:1])
        return [slice(i, i + len(own)) for i in starts if words[i : i + len(own)] == own]

    @functools.cached_property
    def _unmistakable(self) -> tuple[Fact, ...]:
        facts = (Fact(a.name, value) for a in self.schema.attributes for value in a.values)
        return tuple(
            fact
            for fact in facts
            if {*map(self.cues.get, self.own_words(fact))} == {fact.attribute}
        )

    def afterthoughts(self, text: Text) -> list[Fact]:
        """Other values than the text's, made of cues alone, that a sentence has all to itself."""
        words = lower(text.words)
        quotes = [
            (fact, span.start)
            for fact in self._unmistakable
            if self.own_words(fact)[0] in words and fact not in text.facts
            for span in self.quoted(fact, words)
        ]
        if not quotes:
            return []
        sentence = list(itertools.accumulate(word in SENTENCE_ENDS for word in words))
        busy = {sentence[span.start] for span in self.locate(text).values()}
        busy |= {number for number, word in zip(sentence, words, strict=True) if word in NEGATIONS}
        return [fact for fact, start in quotes if sentence[start] not in busy]

    def locate(self, text: Text) -> dict[Fact, slice]:
        """The run of words that best carries each fact. A fact with no such words is left out."""
        words = lower(text.words)
        weights: dict[Fact, dict[int, float]] = {
            fact: {} for fact in text.facts if fact.attribute != ACT
        }
        loose: dict[int, list[Fact]] = collections.defaultdict(list)
        for fact, places in weights.items():
            hints = self.hints.get(str(fact), ())
            for i, word in enumerate(words):
                if self.cues.get(word) == fact.attribute:
                    places[i] = 1
                elif word in hints:
                    loose[i].append(fact)
            for span in self.quoted(fact, words):
                if span.stop - span.start == 1 and span.start not in places and hints:
                    loose[span.start].append(fact)  # "high" may be a price or a rating
                else:
                    places |= dict.fromkeys(range(span.start, span.stop), 2)

        taken = {i for places in weights.values() for i in places}
        anchors = {fact: list(places) for fact, places in weights.items()}
        for i, facts in loose.items():
            if i not in taken:
                owner = min(facts, key=lambda f: min((abs(i - j) for j in anchors[f]), default=3))
                weights[owner][i] = 2 if (words[i],) == self.own_words(owner) else 0.4

        owners = {i: fact for fact, places in weights.items() for i in places}
        found = {}
        for fact, places in weights.items():
            runs = [[i] for i in sorted(places)[:1]]
            for a, b in itertools.pairwise(sorted(places)):
                apart = any(i in owners or words[i] in SENTENCE_ENDS for i in range(a + 1, b))
                runs += [[]] * (apart or b - a > MAX_GAP + 1)
                runs[-1] = [*runs[-1], b]
            if runs:
                run = max(runs, key=lambda run: sum(places[i] for i in run))
                found[fact] = slice(run[0], run[-1] + 1)
        return found


@functools.cache
def _value_words(value: str) -> Words:
    return tuple(tokenize(value.lower()))
