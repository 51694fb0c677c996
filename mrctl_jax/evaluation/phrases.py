"""The phrases and sentences that say each fact beyond doubt, for the corrupter to work with."""

import collections
import itertools
from collections.abc import Iterator, Sequence

from mrctl_jax.data.lexicon import MAX_GAP, Lexicon, Text
from mrctl_jax.data.words import SENTENCE_ENDS, Words, delexicalize, lower, tokenize
from mrctl_jax.plan import Example, Fact, Plan, Schema
from mrctl_jax.plan.english import placeholder

_MIN_COUNT = 5
_PHRASE_SHARE = 0.97  # of the uses of a phrase, this many are for one value
_COMMON = 0.2  # a phrase that is put into texts is at least this common, beside the commonest


class Phrases:
    """The common phrases and the one-fact sentences that a corpus has for each fact.

    A run of a `Lexicon`'s cues is a phrase for a fact if it hardly ever occurs with another value.
    """

    def __init__(self, schema: Schema, examples: Sequence[Example]) -> None:
        self.schema = schema
        texts = [self.text(example) for example in examples]
        slots = {placeholder(a.name).lower(): a.name for a in schema.attributes if a.copied}
        self._cues = Lexicon.learn(schema, texts).cues | slots

        uses: dict[Words, collections.Counter[Fact]] = collections.defaultdict(collections.Counter)
        for text in texts:
            for fact, span in self._runs(text):
                uses[lower(text.words[span])][fact] += 1
        counts: dict[Fact, dict[Words, int]] = collections.defaultdict(dict)
        for phrase, facts in uses.items():
            [(fact, count)] = facts.most_common(1)
            if count >= max(_MIN_COUNT, _PHRASE_SHARE * facts.total()):
                counts[fact][phrase] = count
        self._known = {(fact, phrase) for fact in counts for phrase in counts[fact]}
        self.phrases = {
            fact: [phrase for phrase, n in seen.items() if n >= _COMMON * max(seen.values())]
            for fact, seen in counts.items()
        }

        self.sentences: dict[Fact, list[Words]] = collections.defaultdict(list)
        for example, text in zip(examples, texts, strict=True):
            breaks, ends = (
                example.plan.breaks,
                [i for i, w in enumerate(text.words) if w in SENTENCE_ENDS],
            )
            if len(ends) == len(breaks) > 1 and breaks[-1] - breaks[-2] == 1:
                last, spans = text.facts[-1], self.spans(text)
                alone = [fact for fact, span in spans.items() if span.stop > ends[-2]] == [last]
                if alone and lower(text.words[spans[last]]) in self.phrases[last]:
                    self.sentences[last].append(text.words[ends[-2] + 1 :])

    def text(self, example: Example) -> Text:
        """An example in the form that `spans` takes."""
        words = delexicalize(example.text, self.schema.copied(example.plan))
        return Text(self.schema.anonymous(example.plan), tuple(words))

    def spans(self, text: Text) -> dict[Fact, slice]:
        """Where each fact is said, if one known phrase says it and nothing else does."""
        return {
            fact: span
            for fact, span in self._runs(text)
            if (fact, lower(text.words[span])) in self._known
        }

    def _runs(self, text: Text) -> Iterator[tuple[Fact, slice]]:
        """For each fact whose cues and own words stand together, the run that they make."""
        words = lower(text.words)
        owners = [self._cues.get(word) for word in words]
        for fact in Plan(text.facts).spoken:
            own = () if self.schema[fact.attribute].copied else tokenize(fact.value.lower())
            places = [
                i
                for i, (word, owner) in enumerate(zip(words, owners, strict=True))
                if owner == fact.attribute or (owner is None and [word] == own)
            ]
            if not places or any(b - a > MAX_GAP + 1 for a, b in itertools.pairwise(places)):
                continue
            span = slice(places[0], places[-1] + 1)
            if set(owners[span]) <= {fact.attribute, None} and SENTENCE_ENDS.isdisjoint(
                words[span]
            ):
                yield fact, span
