"""Tokens that span words, so that the generator writes a formulaic text in fewer steps."""

import dataclasses
import functools

import numpy as np
from jaxtyping import Int

from mrctl_jax.special_tokens import PAD, SPECIAL_TOKENS, START

_MIN_COUNT = 10

type Flat = Int[np.ndarray, " tokens"]


def _merge(tokens: Flat, pair: tuple[int, int], merged: int) -> Flat:
    places = np.flatnonzero((tokens[:-1] == pair[0]) & (tokens[1:] == pair[1]))
    tokens[places] = merged
    return np.delete(tokens, places + 1)


@dataclasses.dataclass(frozen=True)
class Phrasebook:
    """Byte-pair encoding over words. Token `words + i` is the two tokens `merges[i]` in a row."""

    words: int
    merges: tuple[tuple[int, int], ...]

    @classmethod
    def learn(
        cls, texts: Int[np.ndarray, "rows length"], words: int, most: int, share: float = 0
    ) -> "Phrasebook":
        """Merges the commonest pair of neighbouring tokens, up to `most` times.

        A pair must make up `share` of the uses of its first token. Phrases that branch off early
        would split a wording's probability, and greedy search would pass it over for a rarer one.
        """
        tokens = texts[texts != PAD].astype(np.int64)
        merges: list[tuple[int, int]] = []
        for merged in range(words, words + most):
            left, right = tokens[:-1], tokens[1:]
            allowed = (np.minimum(left, right) >= len(SPECIAL_TOKENS)) & (left != right)
            pairs, counts = np.unique((left * merged + right)[allowed], return_counts=True)
            counts *= counts >= share * np.bincount(tokens)[pairs // merged]
            if counts.max(initial=0) < _MIN_COUNT:
                break
            merges.append(divmod(int(pairs[counts.argmax()]), merged))
            tokens = _merge(tokens, merges[-1], merged)
        return cls(words, tuple(merges))

    def contract(self, texts: Int[np.ndarray, "rows length"]) -> Int[np.ndarray, "rows length"]:
        """Rows of words as rows of words and phrases."""
        tokens = texts[texts != PAD]
        for merged, pair in enumerate(self.merges, self.words):
            tokens = _merge(tokens, pair, merged)
        lengths = np.diff(np.flatnonzero(tokens == START), append=len(tokens))
        rows = np.full_like(texts, PAD)
        rows[np.arange(texts.shape[1]) < lengths[:, None]] = tokens
        return rows

    @functools.cached_property
    def spellings(self) -> Int[np.ndarray, "tokens longest"]:
        """The words of each token, padded."""
        spelt = [[word] for word in range(self.words)]
        for left, right in self.merges:
            spelt.append(spelt[left] + spelt[right])
        longest = max(map(len, spelt))
        return np.array([words + [PAD] * (longest - len(words)) for words in spelt], np.int32)
