"""Turns facts into text that says exactly those facts, in the order asked, and checks it."""

from pathlib import Path
from typing import TYPE_CHECKING

from mrctl_jax.errors import InputError
from mrctl_jax.plan import Fact, Plan, Realizer, Result, Schema, Verdict, Verifier

if TYPE_CHECKING:
    from mrctl_jax.generation.model import Model

__all__ = [
    "Fact",
    "InputError",
    "Plan",
    "Realizer",
    "Result",
    "Schema",
    "Verdict",
    "Verifier",
    "load",
]


def load(directory: str | Path | None = None) -> "Model":
    """Opens a model directory, or the workdir of a run. This is what first imports JAX."""
    if directory is None:
        raise InputError(
            "no model ships with this version: name a model directory, "
            "such as the one that `mrctl train --config quickstart --workdir DIR` makes"
        )
    from mrctl_jax.generation.model import Model

    return Model(directory)
