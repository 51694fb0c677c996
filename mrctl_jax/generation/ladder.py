"""The ladder: each rung gets the plans that no rung before it could get verified."""

from collections.abc import Callable, Sequence

from mrctl_jax.plan import Plan, Realizer, Result, Verdict, Verifier

Rung = Callable[[Sequence[Plan]], list[Result]]


def rung(realizer: Realizer, verifier: Verifier) -> Rung:
    """Gives each plan its best candidate that the verifier accepts, or else its best candidate."""

    def attempt(plans: Sequence[Plan]) -> list[Result]:
        candidates = realizer.realize(plans)
        if len(candidates) != len(plans) or any(isinstance(texts, str) for texts in candidates):
            raise TypeError(
                f"the realizer {realizer.name} must return a list of texts for each plan"
            )
        results = [Result(plan, "", Verdict(missing=plan.facts), realizer.name) for plan in plans]
        for rank in range(max(map(len, candidates), default=0)):
            rows = [
                i for i, c in enumerate(candidates) if rank < len(c) and not results[i].verified
            ]
            texts = [candidates[i][rank] for i in rows]
            verdicts = verifier.verify([plans[i] for i in rows], texts) if rows else []
            for i, text, verdict in zip(rows, texts, verdicts, strict=True):
                if verdict.ok or rank == 0:
                    results[i] = Result(plans[i], text, verdict, realizer.name)
        return results

    return attempt


def climb(plans: Sequence[Plan], rungs: Sequence[Rung]) -> list[Result]:
    """The first verified result for each plan. Failing that, its first text, marked unverified."""
    results = rungs[0](plans) if plans else []
    for attempt in rungs[1:]:
        failed = [i for i, result in enumerate(results) if not result.verified]
        for i, result in zip(
            failed, attempt([plans[i] for i in failed]) if failed else [], strict=True
        ):
            if result.verified or not results[i].text:
                results[i] = result
    return results
