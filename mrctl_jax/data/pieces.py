"""Texts as T5's tokens. A word that T5 cannot spell goes through under a stand-in."""

import dataclasses
import functools
import itertools
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from mrctl_jax.data.batches import Pairs
from mrctl_jax.data.codec import pad
from mrctl_jax.data.subwords import Tokenizer
from mrctl_jax.special_tokens import END, START, UNKNOWN

BREAK = "|"  # in a source, between the facts of two sentences
MAX_TOKENS = 384
_ROUNDED = 4096  # shortlists of one size share their compiled code
_WORD = re.compile(r"[^\s.,;:!?()'\"]+")


class Rewrite(NamedTuple):
    """What T5 reads, and what it should write."""

    source: str
    target: str


def _replace(text: str, words: Mapping[str, str]) -> str:
    return _WORD.sub(lambda word: words.get(word[0], word[0]), text) if words else text


@dataclasses.dataclass(frozen=True)
class Pieces:
    """A T5 tokenizer, with its ids moved up by one as `load_t5` has them."""

    tokenizer: Tokenizer

    @functools.cached_property
    def _can_spell(self) -> "functools._lru_cache_wrapper[bool]":
        tokenizer = self.tokenizer
        return functools.lru_cache(1 << 16)(lambda w: tokenizer.decode(tokenizer.encode(w)) == w)

    def stand_ins(self, source: str) -> dict[str, str]:
        """For each word that T5 cannot spell, one that it can: if possible, without accents."""
        words, found = dict.fromkeys(_WORD.findall(source)), dict[str, str]()
        for word in (word for word in words if not self._can_spell(word)):
            letters = unicodedata.normalize("NFKD", word.replace("\u2013", "-"))
            plain = re.sub(r"[^A-Za-z0-9-]", "", letters) or "Zed"
            while plain in words or plain in found.values():
                plain += "x"
            found[word] = plain
        return found

    def encode(
        self, texts: Iterable[str], stand_ins: Iterable[Mapping[str, str]]
    ) -> list[list[int]]:
        """The tokens of each text, `END` included."""
        encoded = self.tokenizer.encode_many(list(map(_replace, texts, stand_ins)))
        return [[token + 1 for token in text.ids] for text in encoded]

    def decode(self, tokens: Sequence[int], stand_ins: Mapping[str, str]) -> str:
        """The text of tokens, with its own words back."""
        text = self.tokenizer.decode([token - 1 for token in tokens if token > END]).strip()
        return _replace(text, {plain: word for word, plain in stand_ins.items()})

    def encode_lessons(self, lessons: Sequence[Rewrite]) -> list[tuple[list[int], list[int]]]:
        """The tokens of both sides, for the lessons that are not too long."""
        stand_ins = [self.stand_ins(lesson.source) for lesson in lessons]
        sides = (self.encode(side, stand_ins) for side in zip(*lessons, strict=True))
        return [pair for pair in zip(*sides, strict=True) if max(map(len, pair)) < MAX_TOKENS]


def learn_shortlist(
    lessons: Iterable[tuple[list[int], list[int]]], always: Iterable[int], vocabulary: int
) -> Int[np.ndarray, " listed"]:
    """The tokens of `always`, and those that a target has and its source lacks.

    It is filled up with the first of the others, since T5's tokens are in order of frequency.
    """
    new = (token for source, target in lessons for token in set(target) - set(source))
    listed = {*always, *new}
    spare = (token for token in range(vocabulary) if token not in listed)
    return np.array(sorted([*listed, *itertools.islice(spare, -len(listed) % _ROUNDED)]), np.int32)


def as_pairs(
    lessons: Sequence[tuple[list[int], list[int]]], shortlist: Int[np.ndarray, " listed"]
) -> Pairs:
    """Rows whose targets are entries of the shortlist, or after those, places of the source."""
    listed, targets = {token: i for i, token in enumerate(shortlist.tolist())}, []
    for source, target in lessons:
        places = {token: len(listed) + i for i, token in reversed(list(enumerate(source)))}
        targets.append([START, *(listed.get(t) or places.get(t, UNKNOWN) for t in target)])
    return Pairs(pad([source for source, _ in lessons], MAX_TOKENS), pad(targets, MAX_TOKENS))
