"""What the metrics share: segments, and their n-grams."""

import collections
import itertools
from collections.abc import Sequence
from typing import NamedTuple

NGram = tuple[str, ...]


class Segment(NamedTuple):
    """One output and its references."""

    output: str
    references: tuple[str, ...]


def ngrams(words: Sequence[str], longest: int) -> collections.Counter[NGram]:
    """How often each run of up to `longest` words occurs."""
    shifted = [words[i:] for i in range(longest)]
    runs = (zip(*shifted[:n], strict=False) for n in range(1, longest + 1))
    return collections.Counter(itertools.chain.from_iterable(runs))
