"""Plans, schemas, verdicts, and the realizers and verifiers that connect them. No JAX."""

from mrctl_jax.plan.notation import LENGTHS, Example, Fact, Plan
from mrctl_jax.plan.protocols import Realizer, Result, Verifier
from mrctl_jax.plan.schema import Attribute, Schema
from mrctl_jax.plan.verdict import UNNAMED, Verdict, Wrong

__all__ = [
    "LENGTHS",
    "UNNAMED",
    "Attribute",
    "Example",
    "Fact",
    "Plan",
    "Realizer",
    "Result",
    "Schema",
    "Verdict",
    "Verifier",
    "Wrong",
]
