"""What the metrics share: segments, and their n-grams."""

import collections
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

type NGram = tuple[str, ...]


class Segment(NamedTuple):
    """One output and its references."""

    output: str
    references: tuple[str, ...]


def runs(words: Sequence[str], longest: int) -> Iterator[NGram]:
    """Each run of up to `longest` words."""
    shifted = [words[i:] for i in range(longest)]
    return itertools.chain(*(zip(*shifted[:n], strict=False) for n in range(1, longest + 1)))


def ngrams(words: Sequence[str], longest: int) -> collections.Counter[NGram]:
    """How often each run of up to `longest` words occurs."""
    return collections.Counter(runs(words, longest))
