"""Verifiers: the trained text-to-MR model, entailment, and rules. Also the aligner."""

from mrctl_jax.verification.checking import Both, as_checked, check

__all__ = ["Both", "as_checked", "check"]
