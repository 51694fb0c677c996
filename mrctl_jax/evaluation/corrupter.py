"""Wrong texts made from right ones, to see whether a verifier can say no."""

import itertools
import random
from collections.abc import Callable, Sequence

from mrctl_jax.data.lexicon import Text
from mrctl_jax.data.words import Words, lexicalize
from mrctl_jax.evaluation.phrases import Phrases
from mrctl_jax.plan import Example, Fact, Plan, Schema
from mrctl_jax.plan.english import placeholder

_NEGATIONS = frozenset({"not", "n't", "no", "non", "never"})
_VERBS = frozenset({"is", "are"})
_REACH = 3  # a negated verb stands at most this many words before its fact


def _splice(words: Words, span: slice, new: Words) -> Words:
    return words[: span.start] + new + words[span.stop :]


class Corrupter:
    """Makes each kind of wrong text, with phrases learned from a training set.

    Each kind is a method that lists the ways to spoil one text, which may be none.
    """

    def __init__(self, schema: Schema, training: Sequence[Example]) -> None:
        self._schema, self._phrases = schema, Phrases(schema, training)
        copied = (item for example in training for item in schema.copied(example.plan).items())
        self._names = sorted(set(copied))
        self.kinds: dict[str, Callable[[Text, random.Random], list[Text]]] = {
            "dropped": self._dropped,
            "added": self._added,
            "changed": self._changed,
            "negated": self._negated,
            "swapped": self._swapped,
            "contradicted": self._contradicted,
            "wrong_role": self._wrong_role,
            "cut_off": self._cut_off,
        }

    def corrupt(self, kind: str, examples: Sequence[Example], seed: int) -> list[Example]:
        """A plan and a wrong text for each example that can be spoilt in this way."""
        rng, wrong = random.Random(f"{kind} {seed}"), []
        for example in examples:
            if ways := self.kinds[kind](self._phrases.text(example), rng):
                facts, words = rng.choice(ways)
                names = self._schema.copied(example.plan)
                plan = Plan(tuple(Fact(name, names.get(name, value)) for name, value in facts))
                spare = {
                    n: v
                    for n, v in rng.sample(self._names, len(self._names))
                    if v not in names.values()
                }
                wrong.append(Example(plan, lexicalize(words, spare | names)))
        return wrong

    def _spans(self, text: Text) -> list[tuple[Fact, slice]]:
        """The phrases of the facts that are not copied."""
        spans = self._phrases.spans(text).items()
        return [(fact, span) for fact, span in spans if not self._schema[fact.attribute].copied]

    def _with_sentence(self, text: Text, facts: list[Fact], rng: random.Random) -> list[Text]:
        sentences = [rng.choice(self._phrases.sentences[fact]) for fact in facts]
        return [text._replace(words=text.words + sentence) for sentence in sentences]

    def _dropped(self, text: Text, _: random.Random) -> list[Text]:
        spans = self._phrases.spans(text).values()
        return [text._replace(words=_splice(text.words, span, ())) for span in spans]

    def _added(self, text: Text, rng: random.Random) -> list[Text]:
        said = {fact.attribute for fact in text.facts}
        new = [fact for fact in self._phrases.sentences if fact.attribute not in said]
        return self._with_sentence(text, new, rng)

    def _changed(self, text: Text, rng: random.Random) -> list[Text]:
        return [
            text._replace(words=_splice(text.words, span, rng.choice(phrases)))
            for fact, span in self._spans(text)
            for other, phrases in self._phrases.phrases.items()
            if other.attribute == fact.attribute and other != fact
        ]

    def _negated(self, text: Text, _: random.Random) -> list[Text]:
        words, ways = text.words, []
        for span in self._phrases.spans(text).values():
            near = range(max(0, span.start - _REACH), span.start + 1)
            if _NEGATIONS.isdisjoint(words[near.start : span.stop + 1]):
                verbs = [i for i in near if words[i] in _VERBS and "." not in words[i : span.start]]
                ways += [_splice(words, slice(i + 1, i + 1), ("not",)) for i in verbs[-1:]]
        return [text._replace(words=way) for way in ways]

    def _swapped(self, text: Text, _: random.Random) -> list[Text]:
        words, spans = text.words, sorted((s for _, s in self._spans(text)), key=lambda s: s.start)
        return [
            text._replace(words=_splice(_splice(words, second, words[first]), first, words[second]))
            for first, second in itertools.combinations(spans, 2)
            if first.stop <= second.start
        ]

    def _contradicted(self, text: Text, rng: random.Random) -> list[Text]:
        said = {fact.attribute for fact in text.facts}
        others = [f for f in self._phrases.sentences if f.attribute in said and f not in text.facts]
        return self._with_sentence(text, others, rng)

    def _wrong_role(self, text: Text, _: random.Random) -> list[Text]:
        """Two names trade places, in the plan's order too, so that only their roles are wrong."""
        names, ways = [f for f in text.facts if placeholder(f.attribute) in text.words], []
        names = [fact for fact in names if self._schema[fact.attribute].copied]
        for a, b in itertools.combinations(names, 2):
            x, y = placeholder(a.attribute), placeholder(b.attribute)
            facts = tuple({a: b, b: a}.get(fact, fact) for fact in text.facts)
            ways.append(Text(facts, tuple({x: y, y: x}.get(word, word) for word in text.words)))
        return ways

    def _cut_off(self, text: Text, _: random.Random) -> list[Text]:
        """The text stops in its second half, inside a sentence with two or more words to go."""
        words = text.words
        ends = range(len(words) // 2, len(words) - 2)
        return [text._replace(words=words[:n]) for n in ends if "." not in words[n - 1 : n + 2]]
