"""Checking texts with any verifier."""

import dataclasses
from collections.abc import Iterable, Sequence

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


@dataclasses.dataclass(frozen=True)
class Both:
    """A `Verifier` that passes on to the `second` each text that the `first` accepts."""

    first: Verifier
    second: Verifier

    def verify(self, plans: Sequence[Plan], texts: Sequence[str]) -> list[Verdict]:
        """The first's verdict, with any fault that the second finds, and its confidences."""
        verdicts = list(self.first.verify(plans, texts))
        admit = getattr(self.second, "admit", lambda *_: None)
        passed = []
        for i in (i for i, verdict in enumerate(verdicts) if verdict.ok):
            try:
                admit(plans[i], texts[i])
                passed.append(i)
            except InputError:  # it cannot read the text, so it cannot find the facts in it
                verdicts[i] = dataclasses.replace(verdicts[i], missing=plans[i].spoken)
        found = self.second.verify([plans[i] for i in passed], [texts[i] for i in passed])
        for i, second in zip(passed, found, strict=True):
            fields = {k: v for k, v in vars(second).items() if v is not None and v != ()}
            verdicts[i] = dataclasses.replace(verdicts[i], **fields)
        return verdicts
