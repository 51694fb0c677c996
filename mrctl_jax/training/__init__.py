"""The one training loop, for the generator and the verifier alike."""

from mrctl_jax.training.loop import DivergedError, fit
from mrctl_jax.training.recipe import Recipe

__all__ = ["DivergedError", "Recipe", "fit"]
