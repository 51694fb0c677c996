"""Plans, schemas, verdicts, and the realizers and verifiers that connect them. No JAX."""

from mrctl_jax.plan.notation import ACT, LENGTHS, ORDERS, Example, Fact, Plan, Triple
from mrctl_jax.plan.protocols import Realizer, Result, Verifier
from mrctl_jax.plan.schema import Attribute, Schema
from mrctl_jax.plan.templates import Templates
from mrctl_jax.plan.verdict import UNNAMED, Mention, Verdict, Wrong

__all__ = [
    "ACT",
    "LENGTHS",
    "ORDERS",
    "UNNAMED",
    "Attribute",
    "Example",
    "Fact",
    "Mention",
    "Plan",
    "Realizer",
    "Result",
    "Schema",
    "Templates",
    "Triple",
    "Verdict",
    "Verifier",
    "Wrong",
]
