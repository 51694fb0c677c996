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

import dataclasses
import functools
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from jaxtyping import Bool, Int

from mrctl_jax.data.markers import MARKERS
from mrctl_jax.data.ordering import ENCODER, Ordering
from mrctl_jax.data.phrasebook import Phrasebook
from mrctl_jax.data.words import SENTENCE_ENDS, delexicalize, lexicalize
from mrctl_jax.errors import InputError
from mrctl_jax.plan import LENGTHS, Fact, Plan, Schema
from mrctl_jax.plan.english import placeholder
from mrctl_jax.special_tokens import END, PAD, SPECIAL_TOKENS, START, UNKNOWN

CONTROLS = ("sentences", "length")
_SENTENCES, _STOP = "[sentences]", "[stop]"
_NEVER_LAST = ("a", "an", "the", "is", "has", "of", "for", "on", "in", "by", "at")
_LONGEST_CLAUSE = 8  # words
_JOINERS = re.compile("[-/\u2013\u2014]")
_CHARACTERS_PER_TOKEN = 1000  # only to refuse a huge text before tokenising it

type Rows = Int[np.ndarray, "rows length"]


def pad(rows: Sequence[Sequence[int]], length: int) -> Rows:
    """Stacks rows of at most `length` tokens."""
    array = np.full((len(rows), length), PAD, np.int32)
    for padded, row in zip(array, rows, strict=True):
        padded[: len(row)] = row
    return array


@dataclasses.dataclass(frozen=True)
class Codec:
    """A model's vocabularies.

    Attributes:
        schema: The domain.
        words: The text vocabulary, those that the generator writes first.
        merges: Those of the generator's `Phrasebook`.
        max_words: The longest text that the models can read.
        writing_length: The width of a generated row, in words.
        writing_steps: The same in words and phrases.
        controls: Which of `CONTROLS` a plan may use.
        middles: By number of facts, the fewest and the most words in a text of middle length.
            The last pair serves all greater numbers.
        unwritten: How many words at the end of `words` only the verifier knows.
        marks: Whether the verifier has learned from wrong texts, and reads `MARKERS`.
        joins: Whether a generated text must join its facts into sentences of two or more.
        order: The mode of its `Ordering`.
        licences: If any, for each written word and each attribute whether that accounts for it.
        room: For a user's corpus, the most facts that a plan may have. Else 0: one to an attribute.
        numbers: Plan tokens, each with the words of which a generated text must have one.
    """

    schema: Schema
    words: tuple[str, ...]
    merges: tuple[tuple[int, int], ...]
    max_words: int
    writing_length: int
    writing_steps: int
    controls: tuple[str, ...]
    middles: tuple[tuple[int, int], ...]
    unwritten: int
    marks: bool
    joins: bool
    order: str = ENCODER
    licences: tuple[tuple[bool, ...], ...] = ()
    room: int = 0
    numbers: tuple[tuple[int, tuple[int, ...]], ...] = ()

    # Plans

    @functools.cached_property
    def fact_ids(self) -> dict[Fact, int]:
        """The token of each fact. All copied values of an attribute share its stand-in's."""
        facts = [
            Fact(a.name, value)
            for a in self.schema.attributes
            for value in (*a.values, *[a.stand_in] * (a.copied or a.open))
        ]
        return {fact: i for i, fact in enumerate(facts, len(SPECIAL_TOKENS))}

    @functools.cached_property
    def plan_tokens(self) -> tuple[Fact | str, ...]:
        """The plan vocabulary."""
        sentences = (_SENTENCES, _STOP) if "sentences" in self.controls else ()
        lengths = LENGTHS if "length" in self.controls else ()
        return (*SPECIAL_TOKENS, *self.fact_ids, *sentences, *lengths, *MARKERS * self.marks)

    @functools.cached_property
    def _plan_ids(self) -> dict[Fact | str, int]:
        return {token: i for i, token in enumerate(self.plan_tokens)}

    @functools.cached_property
    def _stand_in_ids(self) -> dict[str, int]:
        copying = (a for a in self.schema.attributes if a.copied or a.open)
        return {a.name: self.fact_ids[Fact(a.name, a.stand_in)] for a in copying}

    @property
    def most_facts(self) -> int:
        """The most facts that a plan may have."""
        return self.room or len(self.schema.attributes)

    @property
    def ordering(self) -> Ordering:
        """How the models get the order of a row."""
        return Ordering(self.order, self.most_facts, self.written + len(self.merges))

    @property
    def plan_widths(self) -> tuple[int, int]:
        """The width that plans need without controls, and with them."""
        return 2 + self.most_facts, self.plan_length

    @property
    def plan_length(self) -> int:
        """The width of a plan row."""
        per_fact = 1 + ("sentences" in self.controls)
        return 2 + per_fact * self.most_facts + ("length" in self.controls)

    def resolve(self, plan: Plan) -> Plan:
        """`plan` in the schema's spelling. Raises `InputError` if the models cannot take it."""
        if plan.breaks and "sentences" not in self.controls:
            raise InputError("this model was not trained on sentence breaks: use commas in the MR")
        if plan.length and "length" not in self.controls:
            raise InputError("this model was not trained to control length")
        plan = self.schema.resolve(plan)
        if len(plan.facts) > self.most_facts:
            raise InputError(f"this model takes at most {self.most_facts} facts")
        return plan

    def knows(self, plan: Plan) -> bool:
        """Whether each fact of a corpus's plan has a token."""
        known = all(f in self.fact_ids or f.attribute in self._stand_in_ids for f in plan.facts)
        return known and len(plan.facts) <= self.most_facts

    def fits(self, plan: Plan) -> bool:
        """Whether a row has room for `plan`, which may have more facts than a user's can."""
        breaks = len(plan.breaks) * ("sentences" in self.controls)
        return 2 + len(plan.facts) + breaks + ("length" in self.controls) <= self.plan_length

    def encode_plans(self, plans: Iterable[Plan]) -> Rows:
        """The rows of resolved plans."""
        token, rows = self._plan_ids, []
        for plan in plans:
            row = [token.get(fact) or self._stand_in_ids[fact.attribute] for fact in plan.facts]
            for said in reversed(plan.breaks):
                row.insert(said, token[_STOP])
            row = [token[_SENTENCES] if plan.breaks else START, *row, END]
            rows.append([*row, token[plan.length]] if plan.length else row)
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

    @property
    def written(self) -> int:
        """How many of the words the generator may write."""
        return len(self.words) - self.unwritten

    @functools.cached_property
    def phrasebook(self) -> Phrasebook:
        """The tokens that the generator writes. The verifier reads words."""
        return Phrasebook(self.written, self.merges)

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
        pairs = [(i, self._word_ids[placeholder(name)]) for name, i in self._stand_in_ids.items()]
        return np.array(pairs, np.int32).reshape(-1, 2)

    @functools.cached_property
    def _attribute_of_token(self) -> Bool[np.ndarray, "plan_tokens attributes"]:
        names = [token.attribute if isinstance(token, Fact) else "" for token in self.plan_tokens]
        return np.array(names)[:, None] == [attribute.name for attribute in self.schema.attributes]

    @functools.cached_property
    def _licences(self) -> Bool[np.ndarray, "words attributes"]:
        return np.pad(self.licences, ((0, self.unwritten), (0, 0)))

    def is_licensed[ArrayT: Any](self, plans: ArrayT, texts: ArrayT) -> ArrayT:
        """Whether each word of each row has a licence from one of its plan's attributes."""
        xp = texts.__array_namespace__()
        has = xp.asarray(self._attribute_of_token)[plans].any(axis=-2)[..., None, :]
        return (xp.asarray(self._licences)[texts] & has).any(axis=-1).all(axis=-1)

    def is_usable[ArrayT: Any](self, plans: ArrayT, texts: ArrayT) -> ArrayT:
        """Whether each generated row has ended, and has its plan's placeholders and no others.

        If the codec `joins`, it must also have two facts to a sentence, or the breaks asked for.
        If it has `licences`, the plan must have one for each word. With `room`, the text must
        not be padded out.
        """
        asked = (plans[..., None] == self._slots[:, 0]).any(axis=-2)
        present = (texts[..., None] == self._slots[:, 1]).any(axis=-2)
        usable = (asked == present).all(axis=-1) & (texts == END).any(axis=-1)
        if self.licences:
            usable &= self.is_licensed(plans, texts)
        for token, words in self.numbers:
            said = (texts[..., None] == np.array(words)).any(axis=(-2, -1))
            usable &= said | (plans != token).all(axis=-1)
        if self.room:
            usable &= ~self._is_padded(texts)
        if not self.joins:
            return usable
        stops = np.array([self._word_ids.get(end, -1) for end in sorted(SENTENCE_ENDS)])
        sentences = (texts[..., None] == stops).sum(axis=(-2, -1))
        facts = ((plans > UNKNOWN) & (plans <= UNKNOWN + len(self.fact_ids))).sum(axis=-1)
        return usable & ((2 * sentences <= facts + 1) | (plans[..., 0] != START))

    def _is_padded[ArrayT: Any](self, texts: ArrayT) -> ArrayT:
        """Whether a statement ends on a word such as "for", or says "is new and is new"."""

        def back(steps: int) -> ArrayT:
            return texts.__array_namespace__().roll(texts, steps, axis=-1)

        stop, joint, *never_last = (self._word_ids.get(w, -1) for w in (".", "and", *_NEVER_LAST))
        faulty = (back(1)[..., None] == np.array([joint, *never_last])).any(axis=-1)
        for far in range(3, _LONGEST_CLAUSE + 2):
            faulty |= (back(far) == joint) & (back(far + 1) == back(1)) & (back(far + 2) == back(2))
        return (faulty & ((texts == stop) | (texts == END))).any(axis=-1)

    def can_write(self, texts: Rows) -> Bool[np.ndarray, " rows"]:
        """Which rows hold only what the generator may write, or is taught to write past."""
        return ((texts < self.written) & ((texts != UNKNOWN) | (not self.unwritten))).all(axis=1)

    def split(self, plan: Plan, text: str) -> list[str]:
        """The delexicalised words of a text. Raises `InputError` if there are too many."""
        if len(text) <= self.max_words * _CHARACTERS_PER_TOKEN:
            words = delexicalize(text, self.schema.copied(plan), plan.facts)
            if self.marks:
                words = [part for word in words for part in self._known_parts(word)]
            if len(words) <= self.max_words:
                return words
        raise InputError(f"the text is longer than this model's {self.max_words} tokens")

    def _known_parts(self, word: str) -> Sequence[str]:
        """An unknown word may be a claim, so "well-priced" is read as "well" and "priced"."""
        if word.casefold() in self._any_case or word.startswith("<"):
            return (word,)
        return [part for part in _JOINERS.split(word) if part] or (word,)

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

    def length_class(self, plan: Plan, words: int) -> str:
        """Which of `LENGTHS` a text of so many words has, for `plan`."""
        fewest, most = self.middles[min(len(plan.facts), len(self.middles) - 1)]
        return LENGTHS[(words >= fewest) + (words > most)]
