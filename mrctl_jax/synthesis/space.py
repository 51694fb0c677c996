"""All the plans that a schema allows, by index, without listing them."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int

from mrctl_jax.data.codec import Codec, Rows
from mrctl_jax.errors import InputError
from mrctl_jax.plan import Fact
from mrctl_jax.special_tokens import END, PAD, START
from mrctl_jax.synthesis.shuffle import shuffled

_MAX_ATTRIBUTES = 20  # 21! orders overflow an index
_MAX_INDEX = 2**62
_MAX_LISTED = 1 << 22  # combinations
_BLOCK = 1 << 14
_FACTORIALS = np.array([math.factorial(n) for n in range(_MAX_ATTRIBUTES + 1)])


def count_facts(plans: Rows) -> Int[np.ndarray, " rows"]:
    """The number of facts in each row of plans without controls."""
    return (plans > END).sum(axis=1)


class PlanSet:
    """Rows of plans to look others up in."""

    def __init__(self, *plans: Rows) -> None:
        self._keys = np.unique(self._as_keys(np.concatenate(plans)))

    @staticmethod
    def _as_keys(plans: Rows) -> np.ndarray:
        return np.ascontiguousarray(plans, np.int32).view(f"S{4 * plans.shape[1]}").ravel()

    def lacks(self, plans: Rows) -> Bool[np.ndarray, " rows"]:
        """Which of `plans` are not in the set."""
        keys = self._as_keys(plans)
        return self._keys.searchsorted(keys, "left") == self._keys.searchsorted(keys, "right")


class Walk(NamedTuple):
    """The indices of a pass, and the function from any run of them to their plans."""

    indices: range
    plans: Callable[[range], Rows]


class PlanSpace:
    """Each combination of values, in each of its orders."""

    def __init__(self, codec: Codec) -> None:
        self._width = codec.plan_length
        self._choices = [
            np.array(
                [PAD] * (not attribute.required)
                + [
                    codec.fact_ids[Fact(attribute.name, value)]
                    for value in attribute.values or [attribute.stand_in]
                ]
            )
            for attribute in codec.schema.attributes
        ]
        self.combinations = math.prod(map(len, self._choices))
        self._most = len(self._choices)
        if self._most > _MAX_ATTRIBUTES or self.combinations > _MAX_INDEX >> 20:
            raise InputError("the schema has too many attributes and values to sample plans from")

    def size(self, orders: int | None = None) -> int:
        """How many plans there are, with at most so many orders of each combination."""
        by_facts = np.ones(1, object)  # a polynomial: its nth term counts combinations of n facts
        for choices in self._choices:
            by_facts = np.convolve(by_facts, [int(PAD in choices), int((choices != PAD).sum())])
        limit = orders or math.inf
        return sum(int(n * min(math.factorial(k), limit)) for k, n in enumerate(by_facts) if k)

    def walk(self, orders: int, seed: int) -> Walk:
        """Each combination in up to `orders` different orders, shuffled. Some indices are empty."""
        orders = min(orders, math.factorial(self._most), _MAX_INDEX // self.combinations)
        total = self.combinations * orders

        def plans(indices: range) -> Rows:
            index = shuffled(np.arange(indices.start, indices.stop), total, seed)
            combination, turn = np.divmod(index, orders)
            facts = self._facts(combination)
            counts = (facts != PAD).sum(axis=1)
            real = (counts > 0) & (turn < _FACTORIALS[counts])
            key = combination[real] + seed * self.combinations % _MAX_INDEX
            return self._arrange(facts[real], shuffled(turn[real], _FACTORIALS[counts[real]], key))

        return Walk(range(total), plans)

    def walk_all(self, span: slice, seed: int) -> Walk:
        """A span of all plans, one to an index. They are shuffled, so any span is a fair sample."""
        total = self.size()
        if self.combinations > _MAX_LISTED or total > _MAX_INDEX:
            raise InputError("the schema has too many plans to number them all")
        start, stop = span.start or 0, total if span.stop is None else span.stop
        if not 0 <= start < stop <= total:
            raise InputError(f"the range must lie within 0:{total}, and not be empty")
        counts = (self._facts(np.arange(self.combinations)) != PAD).sum(axis=1)
        firsts = np.cumulative_sum(_FACTORIALS[counts] * (counts > 0), include_initial=True)

        def plans(indices: range) -> Rows:
            index = shuffled(np.arange(indices.start, indices.stop), total, seed)
            combination = firsts.searchsorted(index, "right") - 1
            return self._arrange(self._facts(combination), index - firsts[combination])

        return Walk(range(start, stop), plans)

    def sample(self, orders: int, seed: int) -> Iterator[Rows]:
        """The plans of a `walk`, in blocks."""
        indices, plans = self.walk(orders, seed)
        return (plans(indices[first : first + _BLOCK]) for first in indices[::_BLOCK])

    def _facts(self, combination: Int[np.ndarray, " rows"]) -> Int[np.ndarray, "rows attributes"]:
        digits = np.unravel_index(combination, [len(choices) for choices in self._choices])
        facts = np.stack([c[d] for c, d in zip(self._choices, digits, strict=True)], axis=1)
        return np.take_along_axis(facts, np.argsort(facts == PAD, axis=1, kind="stable"), axis=1)

    def _arrange(self, facts: Int[np.ndarray, "rows attributes"], rank: np.ndarray) -> Rows:
        """Puts each row's facts in their `rank`-th order, whose digits drive Fisher-Yates."""
        rows, counts = np.arange(len(facts)), (facts != PAD).sum(axis=1)
        for place in range(1, facts.shape[1]):
            rank, digit = np.divmod(rank, place + 1)
            other = np.where(place < counts, digit, place)
            facts[rows, place], facts[rows, other] = facts[rows, other], facts[rows, place]
        plans = np.full((len(facts), self._width), PAD, np.int32)
        plans[:, 0], plans[:, 1 : 1 + facts.shape[1]], plans[rows, 1 + counts] = START, facts, END
        return plans

    def sample_evenly(self, each: int, seed: int, leave_out: PlanSet) -> Rows:
        """Up to `each` plans for every number of facts, none of them in `leave_out`."""
        kept = np.empty((0, self._width), np.int32)
        for _, block in zip(range(64), self.sample(orders=16, seed=seed), strict=False):
            kept = np.concatenate([kept, block[leave_out.lacks(block)]])
            counts = count_facts(kept)
            kept = np.concatenate([kept[counts == n][:each] for n in range(self._width)])
        return kept
