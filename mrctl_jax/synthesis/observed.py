"""The plans that a corpus allows, where not every combination of values makes sense."""

import math

import numpy as np
from jaxtyping import Bool, Int

from mrctl_jax.data.codec import Codec, Rows, pad
from mrctl_jax.plan import ACT, Fact
from mrctl_jax.special_tokens import END, PAD, START
from mrctl_jax.synthesis.space import PlanSpace

_MOST_COMBINATIONS, _VARIANTS = 60_000, 30
_CHANGED, _LEFT_OUT = 0.5, 0.1  # the chances of a fact, in a variant
_EXPECTED = 3  # two facts that never meet where chance would give this many exclude each other
_ALWAYS = 20  # a fact with this many uses needs whatever it always comes with


def space_of(codec: Codec, training: Rows) -> PlanSpace:
    """The plans to sample for a model with these training plans."""
    return ObservedSpace(codec, training) if codec.room else PlanSpace(codec)


def _allowed(
    seen: Bool[np.ndarray, "plans features"], rows: Bool[np.ndarray, "rows features"]
) -> Bool[np.ndarray, " rows"]:
    """Which rows have no two features that exclude each other, and all that theirs need."""
    together = seen.T.astype(np.float32) @ seen
    uses = np.diag(together)
    exclusive = (together == 0) & (np.outer(uses, uses) >= _EXPECTED * len(seen))
    needed = (together == uses[:, None]) & (uses[:, None] >= _ALWAYS)
    counts = rows.astype(np.float32)
    return ~((counts @ exclusive > 0) & rows | (counts @ needed > 0) & ~rows).any(axis=1)


class ObservedSpace(PlanSpace):
    """The training plans' combinations and a fixed sample of their variants, in every order.

    A variant has other values or fewer facts. A dialogue act stays first and a list stays together,
    so what is put in order is units: the tokens of one attribute each.
    """

    def __init__(self, codec: Codec, training: Rows) -> None:
        self._width = codec.plan_length
        names = [t.attribute if isinstance(t, Fact) else "" for t in codec.plan_tokens]
        attribute, is_act = np.unique(names, return_inverse=True)[1], np.array(names) == ACT
        known = np.where(training > END, training, PAD)[:, 1:]
        rng, units, table = np.random.default_rng(0), dict[tuple[int, ...], int](), {}

        def features(rows: Rows) -> Bool[np.ndarray, "rows features"]:
            has = np.zeros((len(rows), len(names) + attribute.max() + 1), bool)
            np.put_along_axis(has, np.hstack([rows, len(names) + attribute[rows]]), True, axis=1)
            return has

        variants = known[
            rng.integers(len(known), size=min(_MOST_COMBINATIONS, _VARIANTS * len(known)))
        ]
        for kind in np.unique(attribute[known[(known != PAD) & ~is_act[known]]]):
            own, values = attribute[variants] == kind, np.unique(known[attribute[known] == kind])
            drawn = rng.choice(values, variants.shape)
            variants = np.where(own & (rng.random(variants.shape) < _CHANGED), drawn, variants)
            variants[own & (rng.random((len(variants), 1)) < _LEFT_OUT) & ~is_act.any()] = PAD
        variants = variants[_allowed(features(known), features(variants))]
        for row in np.unique(np.sort(np.concatenate([known, variants])), axis=0).tolist():
            act = [token for token in row if is_act[token]]
            groups: dict[int, list[int]] = {}
            for token in dict.fromkeys(t for t in row if t != PAD and not is_act[t]):
                groups.setdefault(attribute[token], [*(act or [PAD])]).append(token)
            if groups:
                table[
                    tuple(units.setdefault(tuple(g), len(units) + END + 1) for g in groups.values())
                ] = 0
        self._units = _padded([()] * (END + 1) + list(units))
        self._table, self.combinations = _padded(list(table)), len(table)
        self._most = self._table.shape[1]

    def size(self, orders: int | None = None) -> int:
        """How many plans there are, with at most so many orders of each combination."""
        counts = np.bincount((self._table != PAD).sum(axis=1)).tolist()
        return sum(
            int(n * min(math.factorial(k), orders or math.inf)) for k, n in enumerate(counts)
        )

    def _facts(self, combination: Int[np.ndarray, " rows"]) -> Int[np.ndarray, "rows attributes"]:
        return self._table[combination]

    def _arrange(self, facts: Int[np.ndarray, "rows attributes"], rank: np.ndarray) -> Rows:
        units = self._units[super()._arrange(facts, rank)[:, 1 : 1 + self._most]]
        start, end = (np.full((len(facts), 1), token) for token in (START, END))
        tokens = units[..., 1:].reshape(len(facts), self._most * (units.shape[2] - 1))
        rows = np.hstack([start, units[:, 0, :1], tokens, end])
        rows = np.take_along_axis(rows, np.argsort(rows == PAD, axis=1, kind="stable"), axis=1)
        return np.pad(rows, ((0, 0), (0, self._width)))[:, : self._width].astype(np.int32)


def _padded(rows: list[tuple[int, ...]]) -> Rows:
    return pad(rows, max(map(len, rows)))
