"""Verifiers: the trained text-to-MR model, and the rules that judge E2E texts."""

from mrctl_jax.verification.checking import as_checked, check

__all__ = ["as_checked", "check"]
