"""The plans that augmentation must leave alone."""

from collections.abc import Iterable

from mrctl_jax.data.codec import Codec, Rows
from mrctl_jax.data.corpus import DEVELOPMENT_SEED, Corpus
from mrctl_jax.plan import Plan
from mrctl_jax.synthesis.space import PlanSet, PlanSpace

_DEVELOPMENT_PLANS = 250  # for each number of facts


def plan_rows(codec: Codec, plans: Iterable[Plan]) -> Rows:
    """The rows of those plans that are within the schema, with their order and no other control."""
    return codec.encode_plans(Plan(plan.facts) for plan in plans if codec.knows(plan))


def development_plans(codec: Codec, corpus: Corpus) -> list[Plan]:
    """The sampled half of the development set: plans in random order that no split has."""
    known = PlanSet(*(plan_rows(codec, (e.plan for e in split)) for split in corpus.values()))
    rows = PlanSpace(codec).sample_evenly(_DEVELOPMENT_PLANS, DEVELOPMENT_SEED, known)
    return [codec.decode_plan(row) for row in rows.tolist()]
