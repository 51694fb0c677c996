"""Turns facts into text that says exactly those facts, in the order asked, and checks it."""

from pathlib import Path
from typing import Any

from mrctl_jax.errors import InputError
from mrctl_jax.plan import (
    Fact,
    Plan,
    Realizer,
    Result,
    Schema,
    Templates,
    Triple,
    Verdict,
    Verifier,
)

__all__ = [
    "Fact",
    "InputError",
    "Plan",
    "Realizer",
    "Result",
    "Schema",
    "Templates",
    "Triple",
    "Verdict",
    "Verifier",
    "load",
]

SHIPPED = Path(__file__).with_name("shipped")


def load(directory: str | Path | None = None, *, templates: Templates | None = None) -> Any:
    """Opens a model directory or the workdir of a run, or else the model that ships.

    The result is a `Model`, or for the realizers `fusion` and `editing` an `OpenModel`, which has
    the same methods and alone takes `templates`. This is what first imports JAX.
    """
    from mrctl_jax.generation.model import Model
    from mrctl_jax.generation.open_model import OpenModel
    from mrctl_jax.storage.parts import Parts

    if directory is not None and "realizer" in Parts(directory).config:
        return OpenModel(directory, templates)
    if templates:
        raise InputError("a trained generator has its own templates: use the realizer templates")
    return Model(SHIPPED if directory is None else directory)
