"""The ladder: each rung gets the plans that the rungs before it left short of verified texts."""

import dataclasses
from collections.abc import Callable, Sequence

from mrctl_jax.plan import Plan, Realizer, Result, Verdict, Verifier

# It gives every text that it tried for each plan, best first.
type Rung = Callable[[Sequence[Plan]], list[list[Result]]]


def rung(realizer: Realizer, verifier: Verifier, wanted: int, max_chars: int | None = None) -> Rung:
    """Verifies each plan's candidates in turn, until `wanted` of them have passed.

    Of those longer than `max_chars`, only the shortest is tried, to show how near it came.
    """

    def attempt(plans: Sequence[Plan]) -> list[list[Result]]:
        candidates = realizer.realize(plans)
        if len(candidates) != len(plans) or any(isinstance(texts, str) for texts in candidates):
            raise TypeError(
                f"the realizer {realizer.name} must return a list of texts for each plan"
            )
        if max_chars:
            candidates = [
                [text for text in texts if len(text) <= max_chars] or sorted(texts, key=len)[:1]
                for texts in candidates
            ]
        tried: list[list[Result]] = [[] for _ in plans]
        while turn := [
            (i, text)
            for i, (texts, done) in enumerate(zip(candidates, tried, strict=True))
            for text in texts[len(done) : len(done) + wanted - sum(r.verdict.ok for r in done)]
        ]:
            verdicts = verifier.verify([plans[i] for i, _ in turn], [text for _, text in turn])
            for (i, text), verdict in zip(turn, verdicts, strict=True):
                if max_chars and len(text) > max_chars:
                    verdict = dataclasses.replace(verdict, length_ok=False)
                tried[i].append(Result(plans[i], text, verdict, realizer.name))
        return tried

    return attempt


def _best_failure(plan: Plan, tried: Sequence[Result]) -> Result:
    """The first text that only misses a control, the shortest if too long; else the first."""
    nothing = Result(plan, "", Verdict(missing=plan.facts), "none")
    close = [
        r for r in tried if r.verdict.facts_ok and r.verdict.order_ok and not r.verdict.garbled
    ]
    if not plan.length and all(result.verdict.length_ok is False for result in close):
        close.sort(key=lambda result: len(result.text))
    return [*close, *tried, nothing][0]


def climb(plans: Sequence[Plan], rungs: Sequence[Rung], wanted: int) -> list[list[Result]]:
    """Up to `wanted` different verified texts for each plan. Failing that, one unverified text."""
    passed: list[dict[str, Result]] = [{} for _ in plans]
    failed: list[list[Result]] = [[] for _ in plans]
    for attempt in rungs:
        short = [i for i, texts in enumerate(passed) if len(texts) < wanted]
        for i, tried in zip(
            short, attempt([plans[i] for i in short]) if short else [], strict=True
        ):
            for result in tried:
                if result.verdict.ok:
                    passed[i].setdefault(result.text, result)
                else:
                    failed[i].append(result)
    return [
        list(good.values())[:wanted] or [_best_failure(plan, bad)]
        for plan, good, bad in zip(plans, passed, failed, strict=True)
    ]
