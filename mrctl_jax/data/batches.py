"""Training batches, bucketed by length so that few shapes are compiled and little is padding."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from mrctl_jax.special_tokens import PAD


class Pairs(NamedTuple):
    """What a model reads, and the whole rows that it should write."""

    source: Int[np.ndarray, "*examples source"]
    target: Int[np.ndarray, "*examples target"]


def _choose_shapes(
    lengths: Int[np.ndarray, "examples 2"], most: int
) -> Int[np.ndarray, "shapes 2"]:
    """Starts from the shape that fits all, and keeps adding the one that saves most padding."""
    candidates, counts = np.unique(lengths, axis=0, return_counts=True)
    fits = (candidates[:, None] >= candidates).all(axis=2)  # [shape, length]
    costs = np.where(fits, candidates.sum(axis=1, keepdims=True), np.inf)
    shapes = [lengths.max(axis=0)]
    current = np.full(len(candidates), shapes[0].sum())
    while len(shapes) < most:
        best = (np.minimum(costs, current) @ counts).argmin()
        shapes.append(candidates[best])
        current = np.minimum(costs[best], current)
    return np.array(sorted({tuple(shape) for shape in shapes}, key=lambda s: (sum(s), s)))


@dataclasses.dataclass(frozen=True)
class Batches:
    """Every example once an epoch. A bucket's last batch is filled up with rows of padding."""

    buckets: tuple[Pairs, ...]
    size: int

    @classmethod
    def of(cls, pairs: Pairs, size: int, shapes: int) -> "Batches":
        """Sorts `pairs` into at most `shapes` buckets."""
        lengths = np.stack([(side != PAD).sum(axis=1) for side in pairs], axis=1)
        chosen = _choose_shapes(lengths, shapes)
        bucket = (lengths[:, None] <= chosen).all(axis=2).argmax(axis=1)
        buckets = [
            Pairs(pairs.source[bucket == i, :source], pairs.target[bucket == i, :target])
            for i, (source, target) in enumerate(chosen)
        ]
        return cls(tuple(buckets), size)

    def __len__(self) -> int:
        return sum(-(-len(bucket.source) // self.size) for bucket in self.buckets)

    def epoch(self, seed: Sequence[int]) -> Iterator[Pairs]:
        """The batches of one epoch, in an order that depends on `seed` alone."""
        random = np.random.default_rng(seed)
        batches = []
        for bucket in self.buckets:
            order = random.permutation(len(bucket.source))
            batches += [(bucket, order[i : i + self.size]) for i in range(0, len(order), self.size)]
        for i in random.permutation(len(batches)):
            bucket, rows = batches[i]
            yield Pairs(
                *(np.pad(side[rows], ((0, self.size - len(rows)), (0, 0))) for side in bucket)
            )
