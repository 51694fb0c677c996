"""Sets of plans: those that training must leave alone, and those that it gets texts for."""

import random
from collections.abc import Iterable

import numpy as np

from mrctl_jax.data.codec import Codec, Rows
from mrctl_jax.data.corpus import DEVELOPMENT_SEED, Corpus
from mrctl_jax.generation.planner import Planner
from mrctl_jax.plan import Plan
from mrctl_jax.storage import ModelDirectory
from mrctl_jax.synthesis.observed import space_of
from mrctl_jax.synthesis.space import PlanSet, count_facts

_DEVELOPMENT_PLANS = 250  # for each number of facts
_MOST_ROUNDS = 10
_BREAKS_SHARE = 0.25
_NATURAL = -0.5  # nine in ten orders of E2E are above this, and one in three random ones


def plan_rows(codec: Codec, plans: Iterable[Plan]) -> Rows:
    """The rows of those plans that are within the schema, with their order and no other control."""
    return codec.encode_plans(Plan(plan.facts) for plan in plans if codec.knows(plan))


def plans_to_compose(directory: ModelDirectory, each: int, seed: int) -> list[Plan]:
    """Plans that the corpus cannot teach: those in unnatural orders, or with random breaks.

    They are picked from `each` for every number of facts, or a few rounds of all that there are.
    """
    codec, rng = directory.codec, random.Random(seed)
    training = directory.plans("training_plans")
    rows = space_of(codec, training).sample_evenly(
        each, seed, PlanSet(directory.plans("held_out_plans"))
    )
    sizes = np.bincount(count_facts(rows))
    rows = np.repeat(rows, np.minimum(each // sizes[count_facts(rows)], _MOST_ROUNDS), axis=0)
    naturalness = Planner.learn(codec, training).naturalness(rows)
    plans = []
    for row, natural in zip(rows.tolist(), naturalness > _NATURAL, strict=True):
        facts, density = codec.decode_plan(row).facts, rng.random() * 0.7
        if rng.random() < _BREAKS_SHARE and "sentences" in codec.controls:
            first = 1 + (Plan(facts).act is not None)
            inner = (said for said in range(first, len(facts)) if rng.random() < density)
            plans.append(Plan(facts, (*inner, len(facts))))
        elif not natural:
            plans.append(Plan(facts))
    return plans


def development_plans(codec: Codec, corpus: Corpus) -> list[Plan]:
    """The sampled half of the development set: plans in random order that no split has."""
    known = PlanSet(*(plan_rows(codec, (e.plan for e in split)) for split in corpus.values()))
    space = space_of(codec, plan_rows(codec, (example.plan for example in corpus["train"])))
    rows = space.sample_evenly(_DEVELOPMENT_PLANS, DEVELOPMENT_SEED, known)
    return [codec.decode_plan(row) for row in rows.tolist()]
