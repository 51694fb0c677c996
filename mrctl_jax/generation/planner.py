"""The planner: it puts facts in the order that the training texts would say them."""

import dataclasses
import itertools

import numpy as np
from jaxtyping import Float

from mrctl_jax.data.codec import Codec, Rows
from mrctl_jax.errors import unknown
from mrctl_jax.plan import ACT, Fact, Plan
from mrctl_jax.special_tokens import END, START

_PRIOR = 5  # a pair of facts needs about this many chances to outweigh its attributes' habit


@dataclasses.dataclass(frozen=True)
class Planner:
    """Says next whichever fact most often came right after the last one, when it was still unsaid.

    Attributes:
        codec: The plan vocabulary.
        rates: For two plan tokens, the share of its chances at which the second followed the first.
    """

    codec: Codec
    rates: Float[np.ndarray, "tokens tokens"]

    @classmethod
    def learn(cls, codec: Codec, plans: Rows) -> "Planner":
        """Counts rows of plans without controls."""
        size = len(codec.plan_tokens)
        taken, chances = np.zeros((2, size, size))
        for i, j in itertools.combinations(range(codec.plan_widths[0]), 2):
            pairs = (plans[:, i] * size + plans[:, j])[plans[:, j] > END]
            counts = np.bincount(pairs, minlength=size * size).reshape(size, size)
            chances += counts
            taken += counts * (j == i + 1)
        kinds = np.array([t.attribute if isinstance(t, Fact) else t for t in codec.plan_tokens])
        alike = kinds[:, None] == kinds
        habit = (alike @ taken @ alike) / (alike @ chances @ alike + 1)
        return cls(codec, (taken + _PRIOR * habit) / (chances + _PRIOR))

    def naturalness(self, plans: Rows) -> Float[np.ndarray, " rows"]:
        """The log of how much likelier each order is in the training texts than by chance."""
        total = np.zeros(len(plans))
        for i in range(1, self.codec.plan_widths[0] - 1):
            left = plans[:, i:] > END
            rates = np.where(left, self.rates[plans[:, i - 1, None], plans[:, i:]] + 1e-6, 0)
            rows = left[:, 0]
            total[rows] += np.log(rates[rows, 0] * left[rows].sum(axis=1) / rates[rows].sum(axis=1))
        return total

    def arrange(self, plan: Plan, focus: str | None = None) -> Plan:
        """A resolved plan in its natural order, or with the attribute `focus` first.

        A fact stays in its sentence. The sentence of the focus comes first.
        """
        token = dict(
            zip(plan.facts, self.codec.encode_plans([Plan(plan.facts)])[0, 1:], strict=False)
        )
        spans = itertools.pairwise((0, *(plan.breaks or [len(plan.facts)])))
        sentences = [sorted(plan.facts[a:b], key=token.__getitem__) for a, b in spans]
        said = list(plan.facts[: plan.act is not None])
        if focus is not None:
            facts, name = (
                {fact.attribute: fact for fact in plan.facts},
                self.codec.schema[focus].name,
            )
            if name not in facts:
                raise unknown("focus for this plan,", focus, facts)
            said = list(dict.fromkeys([*said, facts[name]]))
            sentences.sort(key=lambda sentence: said[-1] not in sentence)
        for sentence in sentences:
            while left := [fact for fact in sentence if fact not in said]:
                rates = self.rates[token[said[-1]] if said else START]
                said.append(left[rates[[token[fact] for fact in left]].argmax()])
        sizes = (sum(fact.attribute != ACT for fact in sentence) for sentence in sentences)
        ends = itertools.accumulate(sizes, initial=plan.act is not None)
        breaks = tuple(dict.fromkeys(list(ends)[1:])) if plan.breaks else ()
        return Plan(tuple(said), breaks, plan.length)
