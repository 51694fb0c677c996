"""Realizers write texts and verifiers check them. Any object with the one method will do."""

import dataclasses
from collections.abc import Sequence
from typing import Any, Protocol

from mrctl_jax.plan.notation import Plan
from mrctl_jax.plan.verdict import Verdict


class Realizer(Protocol):
    """Turns plans into texts."""

    @property
    def name(self) -> str:
        """What `Result.method` calls it."""

    def realize(self, plans: Sequence[Plan]) -> Sequence[Sequence[str]]:
        """One or more candidate texts for each plan, best first."""


class Verifier(Protocol):
    """Judges whether texts say their plans."""

    def verify(self, plans: Sequence[Plan], texts: Sequence[str]) -> Sequence[Verdict]:
        """One verdict for each plan and its text."""


@dataclasses.dataclass(frozen=True)
class Result:
    """A generated text, the verifier's verdict on it, and the name of its realizer.

    It is not `vouched` if only its names and numbers were checked.
    """

    plan: Plan
    text: str
    verdict: Verdict
    method: str
    vouched: bool = True

    @property
    def verified(self) -> bool:
        """Whether the verifier accepted the text."""
        return self.verdict.ok and self.vouched


def results_to_json(results: Sequence[Result], *, planned: bool, wanted: int) -> dict[str, Any]:
    """The fields that `mrctl generate --format jsonl` prints for the results of one plan."""
    best = results[0]
    fields: dict[str, Any] = {"text": best.text, "verified": best.verified, "method": best.method}
    if not best.verdict.ok:
        fields["problem"] = str(best.verdict)
    if planned:
        fields["plan"] = str(best.plan)
    if wanted > 1:
        fields["texts"] = [result.text for result in results if result.verdict.ok]
    return fields
