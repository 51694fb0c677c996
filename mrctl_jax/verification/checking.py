"""Checking texts with any verifier."""

import dataclasses
from collections.abc import Iterable

from mrctl_jax.errors import InputError
from mrctl_jax.plan import Plan, Verdict, Verifier


def as_checked(plan: str | Plan, ignore_order: bool) -> Plan:
    """The plan that a text is held to. Without an order, sentence breaks mean nothing."""
    plan = Plan.parse(plan) if isinstance(plan, str) else plan
    return dataclasses.replace(plan, breaks=()) if ignore_order else plan


def check(
    verifier: Verifier,
    plans: Iterable[str | Plan],
    texts: Iterable[str],
    *,
    ignore_order: bool = False,
) -> list[Verdict]:
    """A verdict for each plan, or MR, and its text."""
    parsed, texts = [as_checked(plan, ignore_order) for plan in plans], list(texts)
    if len(parsed) != len(texts):
        raise InputError(f"there are {len(parsed)} plans but {len(texts)} texts")
    verdicts = verifier.verify(parsed, texts)
    return [verdict.ignoring_order() if ignore_order else verdict for verdict in verdicts]
