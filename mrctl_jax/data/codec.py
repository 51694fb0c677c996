"""Plans and texts as integer arrays.

A row of either kind is a start token, the content, `END`, then padding. A model reads a row
without its start token, and writes it from its start token on.

A plan's content is one token for each fact: `food[Thai]`, or `name[NAME]` for any copied value.
Tokens name their attribute, so attributes can share values. Controls are further tokens:

    [start] near[NEAR] name[NAME] food[Thai] [end]
    [sentences] near[NEAR] name[NAME] [stop] food[Thai] [stop] [end] short

The start token tells the verifier whether to read sentence breaks. It stops reading at `END`, so
what follows is for the generator alone.
"""

import collections
import dataclasses
import functools
import math
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from jaxtyping import Int

from mrctl_jax.data.corpus import DataSettings
from mrctl_jax.data.phrasebook import Phrasebook
from mrctl_jax.data.words import delexicalize, lexicalize, placeholder
from mrctl_jax.errors import InputError
from mrctl_jax.plan import LENGTHS, Example, Fact, Plan, Schema
from mrctl_jax.special_tokens import END, PAD, SPECIAL_TOKENS, START, UNKNOWN

CONTROLS = ("sentences", "length")
_SENTENCES, _STOP = "[sentences]", "[stop]"
_PHRASE_SAMPLE = 10_000  # texts
_CHARACTERS_PER_TOKEN = 1000  # only to refuse a huge text before tokenising it

Rows = Int[np.ndarray, "rows length"]
ArrayT = TypeVar("ArrayT", bound=Any)  # NumPy's or JAX's


def pad(rows: Sequence[Sequence[int]], length: int) -> Rows:
    """Stacks rows of at most `length` tokens."""
    array = np.full((len(rows), length), PAD, np.int32)
    for padded, row in zip(array, rows, strict=True):
        padded[: len(row)] = row
    return array


def _room_for(lengths: Int[np.ndarray, " rows"]) -> int:
    """A width that all but one row in a thousand fit, since each step attends over all of it."""
    return 8 * math.ceil(np.quantile(lengths, 0.999) / 8)


@dataclasses.dataclass(frozen=True)
class Codec:
    """A model's vocabularies.

    Attributes:
        schema: The domain.
        words: The text vocabulary, frequent words first.
        merges: Those of the generator's `Phrasebook`.
        max_words: The longest text that the models can read.
        writing_length: The width of a generated row, in words.
        writing_steps: The same in words and phrases.
        controls: Which of `CONTROLS` a plan may use.
        middle: The fewest and the most words in a text of middle length.
    """

    schema: Schema
    words: tuple[str, ...]
    merges: tuple[tuple[int, int], ...]
    max_words: int
    writing_length: int
    writing_steps: int
    controls: tuple[str, ...]
    middle: tuple[int, int]

    @classmethod
    def learn(
        cls, examples: Sequence[Example], data: DataSettings, controls: Sequence[str]
    ) -> "Codec":
        """Learns the schema, the frequent words and phrases, and the length classes."""
        schema = Schema.learn(examples).with_aliases(data.aliases)
        min_count, max_words = data.min_count, data.max_words
        texts = [delexicalize(text, schema.copied(plan)) for plan, text in examples]
        counts = collections.Counter(word for text in texts for word in text)
        slots = [placeholder(attribute.name) for attribute in schema.attributes if attribute.copied]
        words = [w for w, count in counts.most_common() if count >= min_count and w not in slots]
        lengths = np.array([len(text) for text in texts])
        mean = lengths.mean()
        middle = int(np.ceil((lengths.min() + mean) / 2)), int((mean + lengths.max()) / 2)
        vocabulary = (*SPECIAL_TOKENS, *slots, *words)
        writing = min(max_words + 2, _room_for(lengths + 2))
        codec = cls(schema, vocabulary, (), max_words, writing, writing, tuple(controls), middle)
        rows = codec.encode_texts(text for text in texts if len(text) <= max_words)
        book = Phrasebook.learn(
            rows[:: 1 + len(rows) // _PHRASE_SAMPLE], len(vocabulary), data.phrases
        )
        steps = min(writing, _room_for((book.contract(rows) != PAD).sum(axis=1)))
        return dataclasses.replace(codec, merges=book.merges, writing_steps=steps)

    # Plans

    @functools.cached_property
    def fact_ids(self) -> dict[Fact, int]:
        """The token of each fact. A copied attribute has one, under its stand-in value."""
        facts = [
            Fact(attribute.name, value)
            for attribute in self.schema.attributes
            for value in ((attribute.stand_in,) if attribute.copied else attribute.values)
        ]
        return {fact: i for i, fact in enumerate(facts, len(SPECIAL_TOKENS))}

    @functools.cached_property
    def plan_tokens(self) -> tuple[Fact | str, ...]:
        """The plan vocabulary."""
        sentences = (_SENTENCES, _STOP) if "sentences" in self.controls else ()
        lengths = LENGTHS if "length" in self.controls else ()
        return (*SPECIAL_TOKENS, *self.fact_ids, *sentences, *lengths)

    @property
    def plan_length(self) -> int:
        """The width of a plan row."""
        per_fact = 1 + ("sentences" in self.controls)
        return 2 + per_fact * len(self.schema.attributes) + ("length" in self.controls)

    def resolve(self, plan: Plan) -> Plan:
        """`plan` in the schema's spelling. Raises `InputError` if the models cannot take it."""
        if plan.breaks and "sentences" not in self.controls:
            raise InputError("this model was not trained on sentence breaks: use commas in the MR")
        if plan.length and "length" not in self.controls:
            raise InputError("this model was not trained to control length")
        return self.schema.resolve(plan)

    def knows(self, plan: Plan) -> bool:
        """Whether each fact of a corpus's plan has a token."""
        return all(fact in self.fact_ids or fact.attribute in self._copied for fact in plan.facts)

    @functools.cached_property
    def _copied(self) -> frozenset[str]:
        return frozenset(attribute.name for attribute in self.schema.attributes if attribute.copied)

    def encode_plans(self, plans: Iterable[Plan]) -> Rows:
        """The rows of resolved plans."""
        token = self.plan_tokens.index
        rows = []
        for plan in plans:
            row = [token(_SENTENCES) if plan.breaks else START]
            for said, fact in enumerate(self.schema.anonymous(plan), 1):
                row.append(self.fact_ids[fact])
                if said in plan.breaks:
                    row.append(token(_STOP))
            rows.append([*row, END, token(plan.length)] if plan.length else [*row, END])
        return pad(rows, self.plan_length)

    def decode_plan(self, row: Iterable[int]) -> Plan:
        """The facts and sentence breaks of a row, with stand-ins for copied values."""
        facts: list[Fact] = []
        breaks = set()
        for i in row:
            if i == END:
                break
            if isinstance(token := self.plan_tokens[i], Fact):
                facts.append(token)
            elif token == _STOP and facts:
                breaks.add(len(facts))
        return Plan(tuple(facts), tuple(sorted({*breaks, len(facts)})) if breaks else ())

    # Texts

    @property
    def text_length(self) -> int:
        """The width of a text row."""
        return self.max_words + 2

    @functools.cached_property
    def phrasebook(self) -> Phrasebook:
        """The tokens that the generator writes. The verifier reads words."""
        return Phrasebook(len(self.words), self.merges)

    @functools.cached_property
    def folded(self) -> Int[np.ndarray, " words"]:
        """For each word, the id of its most frequent spelling in any letter case."""
        return np.array([self._any_case[word.casefold()] for word in self.words], np.int32)

    @functools.cached_property
    def _any_case(self) -> dict[str, int]:
        return {word.casefold(): i for i, word in reversed(list(enumerate(self.words)))}

    @functools.cached_property
    def _word_ids(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self.words)}

    @functools.cached_property
    def _slots(self) -> Int[np.ndarray, "copied 2"]:
        """For each copied attribute, its plan token and its placeholder in the text vocabulary."""
        pairs = [
            (self.fact_ids[Fact(a.name, a.stand_in)], self._word_ids[placeholder(a.name)])
            for a in self.schema.attributes
            if a.copied
        ]
        return np.array(pairs, np.int32).reshape(-1, 2)

    def is_whole(self, plans: ArrayT, texts: ArrayT) -> ArrayT:
        """Whether each text row has ended, and has the placeholders of its plan and no others."""
        asked = (plans[..., None] == self._slots[:, 0]).any(axis=-2)
        present = (texts[..., None] == self._slots[:, 1]).any(axis=-2)
        return (asked == present).all(axis=-1) & (texts == END).any(axis=-1)

    def split(self, plan: Plan, text: str) -> list[str]:
        """The delexicalised words of a text. Raises `InputError` if there are too many."""
        if len(text) <= self.max_words * _CHARACTERS_PER_TOKEN:
            words = delexicalize(text, self.schema.copied(plan))
            if len(words) <= self.max_words:
                return words
        raise InputError(f"the text is longer than this model's {self.max_words} tokens")

    def encode_texts(self, texts: Iterable[Sequence[str]]) -> Rows:
        """The rows of texts that have been `split`."""
        exact, any_case = self._word_ids.get, self._any_case.get
        rows = [[exact(w) or any_case(w.casefold(), UNKNOWN) for w in text] for text in texts]
        return pad([[START, *row, END] for row in rows], self.text_length)

    def decode_words(self, row: Iterable[int]) -> list[str]:
        """The delexicalised words of a row."""
        return [self.words[i] for i in row if i > END]

    def join(self, plan: Plan, words: Iterable[str]) -> str:
        """The text of delexicalised words, with the copied values of `plan`."""
        return lexicalize(words, self.schema.copied(plan))

    def length_class(self, words: int) -> str:
        """Which of `LENGTHS` a text of so many words has."""
        return LENGTHS[(words >= self.middle[0]) + (words > self.middle[1])]
