"""Synthesize and verify: new training pairs from sampled plans."""

from mrctl_jax.synthesis.augment import ACCEPTED, BALANCED, augment
from mrctl_jax.synthesis.curriculum import Curriculum
from mrctl_jax.synthesis.held_out import development_plans, plan_rows, plans_to_compose
from mrctl_jax.synthesis.journal import PROGRESS, REPORT
from mrctl_jax.synthesis.space import PlanSet, PlanSpace
from mrctl_jax.synthesis.tally import summary

__all__ = [
    "ACCEPTED",
    "BALANCED",
    "PROGRESS",
    "REPORT",
    "Curriculum",
    "PlanSet",
    "PlanSpace",
    "augment",
    "development_plans",
    "plan_rows",
    "plans_to_compose",
    "summary",
]
