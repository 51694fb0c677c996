"""Examples as flat arrays of words, in which a quoted value is one word."""

import dataclasses
import re
from collections.abc import Iterable, Sequence

import numpy as np
from jaxtyping import Bool, Int

from mrctl_jax.data.survey import Survey
from mrctl_jax.data.words import fold
from mrctl_jax.plan import Example, Fact
from mrctl_jax.plan.english import sentence_ends
from mrctl_jax.plan.entities import MASK
from mrctl_jax.plan.templates import ANY

EDGE, RARE, QUOTE = range(3)  # the ids before those of words
_WORD = re.compile(rf"{MASK}+|[^\W\d_]+?(?=n't\b)|n't|[^\W\d_]+|\d+|[^\s\w-]")


def words_of(text: str) -> list[str]:
    """Lower-case words, without the hyphens between them."""
    return _WORD.findall(fold(text))


@dataclasses.dataclass(frozen=True)
class Alphabet:
    """The ids of a corpus's words and labels. A label is a fact, or `ANY` open value."""

    survey: Survey
    words: dict[str, int]
    labels: dict[Fact, int]

    @classmethod
    def of(cls, examples: Sequence[Example], survey: Survey) -> "Alphabet":
        """Numbers the words and the labels of itemised examples."""
        words = dict.fromkeys(word for _, text in examples for word in words_of(text))
        blank = cls(survey, {word: i for i, word in enumerate(words, QUOTE + 1)}, {})
        labels = dict.fromkeys(blank.kind(f) for plan, _ in examples for f in plan.spoken)
        return dataclasses.replace(blank, labels={label: i for i, label in enumerate(labels)})

    def ids(self, words: Iterable[str]) -> list[int]:
        """Those of the words that the corpus has."""
        return [self.words[word] for word in words if word in self.words]

    def kind(self, fact: Fact) -> Fact:
        """The label of a fact."""
        return Fact(fact.attribute, ANY) if self.survey.is_open(fact) else fact


@dataclasses.dataclass(frozen=True)
class Texts:
    """The words of all the texts, one after the other.

    Attributes:
        words: Their ids.
        spans: Where each starts and stops in its text.
        text: The text of each.
        sentence: The sentence of each, counted through all the texts.
        firsts: Where each text starts, and the last stops.
        has: Which labels each text's plan has.
        quotes: A word, and the label of an open fact that has it as its value.
        ends: Where the sentences of each text end.
    """

    words: Int[np.ndarray, " words"]
    spans: Int[np.ndarray, "words 2"]
    text: Int[np.ndarray, " words"]
    sentence: Int[np.ndarray, " words"]
    firsts: Int[np.ndarray, " texts+1"]
    has: Bool[np.ndarray, "texts labels"]
    quotes: Int[np.ndarray, "quotes 2"]
    ends: list[list[int]]

    @classmethod
    def of(cls, examples: Sequence[Example], alphabet: Alphabet) -> "Texts":
        """Reads itemised examples."""
        rows: list[tuple[int, ...]] = []
        quotes, all_ends, firsts, sentence = [], [], [0], 0
        has = np.zeros((len(examples), len(alphabet.labels)), bool)
        for number, example in enumerate(examples):
            labels = {f: alphabet.labels.get(alphabet.kind(f)) for f in example.plan.spoken}
            has[number, [label for label in labels.values() if label is not None]] = True
            found, masked = alphabet.survey.quotes(example)
            all_ends.append(ends := sentence_ends(masked))
            places, done = {}, 0
            for word in _WORD.finditer(fold(masked)):
                done += word.start() >= ends[done]
                places[word.start()] = len(rows)
                known = QUOTE if word[0][0] == MASK else alphabet.words.get(word[0], RARE)
                rows.append((known, *word.span(), number, sentence + done))
            quotes += [
                (places[span.start], labels[fact])
                for fact, spans in found.items()
                for span in spans
                if span.start in places and labels[fact] is not None
            ]
            firsts.append(len(rows))
            sentence += len(ends)
        table, quoted = np.array(rows, int).reshape(-1, 5), np.array(quotes, int).reshape(-1, 2)
        words, text, sentences = table[:, [0, 3, 4]].T
        return cls(words, table[:, 1:3], text, sentences, np.array(firsts), has, quoted, all_ends)

    def beside(self, places: Int[np.ndarray, " n"], offset: int) -> Int[np.ndarray, " n"]:
        """The word so far from each place, or `EDGE` outside its sentence."""
        others = np.clip(places + offset, 0, len(self.words) - 1)
        inside = (self.sentence[others] == self.sentence[places]) & (others == places + offset)
        return np.where(inside, self.words[others], EDGE)
