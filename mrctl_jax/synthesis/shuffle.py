"""Seeded permutations of ranges that are too large to list."""

import numpy as np
from jaxtyping import Int, UInt64

_ROUNDS = 6


def _mix(x: UInt64[np.ndarray, " n"]) -> UInt64[np.ndarray, " n"]:
    """SplitMix64's finaliser."""
    x = (x ^ (x >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> 27)) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> 31)


def shuffled(
    index: Int[np.ndarray, " n"],
    size: Int[np.ndarray, " n"] | int,
    key: Int[np.ndarray, " n"] | int,
) -> Int[np.ndarray, " n"]:
    """Element `index` of the permutation of `range(size)` that `key` picks.

    A Feistel network permutes the next power of four, and is applied again until it lands in range.

    >>> sorted(shuffled(np.arange(5), 5, key=1).tolist())
    [0, 1, 2, 3, 4]
    """
    x, sizes, keys = (np.array(a, np.uint64) for a in np.broadcast_arrays(index, size, key))
    halves = (np.frexp(sizes)[1].astype(np.uint64) + 1) // 2
    keys = _mix(keys + 1)
    walking = np.arange(len(x))
    while len(walking):
        half = halves[walking]
        mask = (np.uint64(1) << half) - 1
        left, right = x[walking] >> half, x[walking] & mask
        for turn in range(_ROUNDS):
            left, right = right, left ^ (_mix(keys[walking] + right * _ROUNDS + turn) & mask)
        x[walking] = left << half | right
        walking = walking[x[walking] >= sizes[walking]]
    return x.astype(np.int64)
