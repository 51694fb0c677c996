"""Turns facts into text that says exactly those facts, in the order asked, and checks it."""

from pathlib import Path
from typing import TYPE_CHECKING

from mrctl_jax.errors import InputError
from mrctl_jax.plan import Fact, Plan, Realizer, Result, Schema, Triple, Verdict, Verifier

if TYPE_CHECKING:
    from mrctl_jax.generation.model import Model

__all__ = [
    "Fact",
    "InputError",
    "Plan",
    "Realizer",
    "Result",
    "Schema",
    "Triple",
    "Verdict",
    "Verifier",
    "load",
]

SHIPPED = Path(__file__).with_name("shipped")


def load(directory: str | Path | None = None) -> "Model":
    """Opens a model directory or the workdir of a run, or else the model that ships.

    This is what first imports JAX.
    """
    from mrctl_jax.generation.model import Model

    return Model(SHIPPED if directory is None else directory)
