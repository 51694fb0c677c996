"""Toyama's two kinds of reference: the texts with a plan's values, and with its order too."""

import collections
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from mrctl_jax.evaluation.scores import intervals, score
from mrctl_jax.plan import Example, Plan


def _ordered(plan: Plan) -> tuple[tuple[str, str], ...]:
    return tuple((name, value.casefold()) for name, value in plan.facts)


_KINDS: dict[str, Callable[[Plan], Hashable]] = {
    "order_independent": lambda plan: frozenset(_ordered(plan)),
    "order_dependent": _ordered,
}


def score_against(
    outputs: Sequence[Example],
    split: Sequence[Example],
    with_meteor: bool,
    kinds: Iterable[str] = _KINDS,
) -> dict[str, dict[str, Any] | None]:
    """The five scores for each kind of reference, over the outputs that `split` has any for."""
    report: dict[str, dict[str, Any] | None] = {}
    for kind in kinds:
        key, texts = _KINDS[kind], collections.defaultdict(list)
        for plan, text in split:
            texts[key(plan)].append(text)
        scored = [output for output in outputs if key(output.plan) in texts]
        report[kind] = None
        if scored:
            references = [texts[key(output.plan)] for output in scored]
            scores = score([output.text for output in scored], references, with_meteor=with_meteor)
            counts = {"scored": len(scored), "without_references": len(outputs) - len(scored)}
            report[kind] = scores.to_json() | counts | {"intervals": intervals(scores)}
    return report
