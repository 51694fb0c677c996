"""From a noisy corpus to one that can be trained on (Toyama, chapter 3), by general means."""

from mrctl_jax.refinement.refine import Change, Refined, refine

__all__ = ["Change", "Refined", "refine"]
