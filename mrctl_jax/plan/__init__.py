"""Plans, schemas, verdicts, and the realizers and verifiers that connect them. No JAX."""

from mrctl_jax.plan.notation import LENGTHS, ORDERS, Example, Fact, Plan
from mrctl_jax.plan.protocols import Realizer, Result, Verifier
from mrctl_jax.plan.schema import Attribute, Schema
from mrctl_jax.plan.templates import Templates
from mrctl_jax.plan.verdict import UNNAMED, Mention, Verdict, Wrong

__all__ = [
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
    "Verdict",
    "Verifier",
    "Wrong",
]
