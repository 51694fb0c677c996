"""Counting a pass: what was accepted, and how much of each quota is left."""

from typing import Any

import numpy as np
from jaxtyping import Bool

from mrctl_jax.data.codec import Codec, Rows
from mrctl_jax.synthesis.space import count_facts


class Quotas:
    """How many more pairs each number of facts needs, to be as common as the commonest."""

    def __init__(self, training: Rows, most_facts: int) -> None:
        self.original = np.bincount(count_facts(training), minlength=most_facts + 1)
        self.left = self.original.max() - self.original

    def wanted(self, plans: Rows) -> Bool[np.ndarray, " rows"]:
        """Which plans have a quota that is not full."""
        return self.left[count_facts(plans)] > 0

    def take(self, plans: Rows, accepted: Bool[np.ndarray, " rows"]) -> Bool[np.ndarray, " rows"]:
        """Which accepted plans fit in their quotas, first come first served. They are counted."""
        counts, taken = count_facts(plans), np.zeros(len(plans), bool)
        for facts, left in enumerate(self.left):
            rows = np.flatnonzero(accepted & (counts == facts))[:left]
            taken[rows] = True
            self.left[facts] -= len(rows)
        return taken


class Tally:
    """Plans tried and accepted, by number of facts and by value."""

    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        self.by_facts = np.zeros((2, codec.most_facts + 1), int)
        self.by_token = np.zeros((2, len(codec.plan_tokens)), int)

    def add(self, plans: Rows, accepted: Bool[np.ndarray, " rows"]) -> None:
        """Counts a batch."""
        for i, rows in enumerate([plans, plans[accepted]]):
            self.by_facts[i] += np.bincount(count_facts(rows), minlength=self.by_facts.shape[1])
            self.by_token[i] += np.bincount(rows.ravel(), minlength=self.by_token.shape[1])

    def report(self, quotas: Quotas) -> dict[str, Any]:
        """The counts, as `report.json` has them."""

        def entry(counts: np.ndarray) -> dict[str, Any]:
            tried, accepted = counts.tolist()
            return {
                "tried": tried,
                "accepted": accepted,
                "rate": accepted / tried if tried else None,
            }

        schema = self._codec.schema
        kept = quotas.original.max() - quotas.original - quotas.left
        return entry(self.by_facts.sum(axis=1)) | {
            "balanced": int(kept.sum()),
            "by_facts": {
                n: entry(counts) | {"original": int(quotas.original[n]), "balanced": int(kept[n])}
                for n, counts in enumerate(self.by_facts.T)
                if n
            },
            "by_value": {
                str(fact): entry(self.by_token[:, i])
                for fact, i in self._codec.fact_ids.items()
                if schema[fact.attribute].copied or fact.value in schema[fact.attribute].values
            },
        }


def summary(report: dict[str, Any]) -> str:
    """A report as two tables: acceptance by number of facts, and by value."""

    def line(name: object, entry: dict[str, Any]) -> str:
        rate = "-" if entry["rate"] is None else f"{entry['rate']:.1%}"
        kept = f"{entry['balanced']:>10,}" if "balanced" in entry else ""
        return f"{name!s:<32}{entry['tried']:>10,}{entry['accepted']:>10,}{rate:>8}{kept}"

    columns = f"{'Tried':>10}{'Accepted':>10}{'Rate':>8}"
    return "\n".join(
        [
            f"{'Facts':<32}{columns}{'Balanced':>10}",
            *(line(*item) for item in report["by_facts"].items()),
            line("all", report),
            f"\n{'Value':<32}{columns}",
            *(line(*item) for item in report["by_value"].items()),
        ]
    )
