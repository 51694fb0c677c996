"""Training batches, bucketed by length so that few shapes are compiled and little is padding."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from mrctl_jax.data.codec import Codec, Rows
from mrctl_jax.plan import Example, Plan
from mrctl_jax.special_tokens import END, PAD


class Pairs(NamedTuple):
    """What a model reads, and the whole rows that it should write."""

    source: Int[np.ndarray, "*examples source"]
    target: Int[np.ndarray, "*examples target"]


def encode_examples(codec: Codec, examples: Sequence[Example], seed: int) -> dict[str, Pairs]:
    """The training pairs of the generator and of the verifier.

    Each of the codec's controls is shown in half of the examples, so that plans may leave it out.
    """
    words = [codec.split(*example) for example in examples]
    shown = np.random.default_rng(seed).random((len(examples), 2)) < 0.5
    shown &= ["sentences" in codec.controls, "length" in codec.controls]
    plans: Rows = codec.encode_plans(
        Plan(plan.facts, plan.breaks * breaks, codec.length_class(len(text)) if length else None)
        for (plan, _), text, (breaks, length) in zip(examples, words, shown.tolist(), strict=True)
    )
    texts = codec.encode_texts(words)
    after_end = np.cumsum(plans == END, axis=1) > (plans == END)
    return {
        "generator": Pairs(plans[:, 1:], codec.phrasebook.contract(texts)),
        "verifier": Pairs(codec.folded[texts[:, 1:]], np.where(after_end, PAD, plans)),
    }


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
