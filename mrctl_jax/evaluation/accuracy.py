"""From verdicts to the figures of a report."""

import collections
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from mrctl_jax.data.words import clean, mark
from mrctl_jax.plan import Plan, Schema, Verdict

_FAILURES_KEPT = 50


class Item(NamedTuple):
    """A text, and what each party made of it. None where that party had no say."""

    plan: Plan
    text: str
    first_try: bool | None
    verdict: Verdict | None
    judged: Verdict | None


def share(flags: Iterable[bool | None]) -> float | None:
    """The share that is true of those that are not None. None if there are none."""
    known = [flag for flag in flags if flag is not None]
    return sum(known) / len(known) if known else None


def accepted(verdicts: Iterable[Verdict | None]) -> float | None:
    """The share of verdicts that are OK."""
    return share(verdict.ok for verdict in verdicts if verdict is not None)


def mrcheck(found: Iterable[Verdict | None]) -> dict[str, float | None]:
    """The share of texts that are right in each respect."""
    verdicts = [verdict for verdict in found if verdict is not None]
    return {
        "values_and_order": share(v.order_ok and v.facts_ok for v in verdicts),
        "values": share(v.facts_ok for v in verdicts),
        "order": share(v.order_ok for v in verdicts),
    }


def _errors(plans: Sequence[Plan], verdicts: Sequence[Verdict]) -> dict[int, dict[str, int]]:
    table: dict[int, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for plan, verdict in zip(plans, verdicts, strict=True):
        table[len(plan.spoken)].update(
            texts=1,
            failed=int(not verdict.ok),
            deletions=len(verdict.missing),
            insertions=len(verdict.added),
            substitutions=len(verdict.wrong),
            order=int(verdict.order_ok is False),
        )
    return {facts: dict(table[facts]) for facts in sorted(table)}


def _party(plans: Sequence[Plan], verdicts: Sequence[Verdict | None]) -> dict[str, Any] | None:
    known = [verdict for verdict in verdicts if verdict is not None]
    if not known:
        return None
    slips = sum(len(v.missing) + len(v.added) + len(v.wrong) for v in known)
    return mrcheck(known) | {
        "slot_error_rate": slips / sum(len(plan.spoken) for plan in plans),
        "errors_by_facts": _errors(plans, known),
    }


def _copies_in_order(item: Item, schema: Schema) -> bool:
    """Whether the text has each copied value, exactly, after the one before it."""
    copied = schema.copied(item.plan)
    found = (piece for piece, attribute in mark(item.text, copied) if attribute)
    return all(clean(value) in found for value in copied.values())


def describe(items: Sequence[Item], schema: Schema | None = None) -> dict[str, Any]:
    """The three accuracy columns of a set of texts, each party's details, and some failures."""
    plans = [item.plan for item in items]
    failed = [i for i in items if any(v is not None and not v.ok for v in (i.verdict, i.judged))]
    distinct = {(str(item.verdict), str(item.judged), item.text): item for item in failed}
    return {
        "count": len(items),
        "first_try": share(item.first_try for item in items),
        "verified": accepted(item.verdict for item in items),
        "judged": accepted(item.judged for item in items),
        "copies_in_order": schema and share(_copies_in_order(item, schema) for item in items),
        "by_verifier": _party(plans, [item.verdict for item in items]),
        "by_judge": _party(plans, [item.judged for item in items]),
        "failed": len(failed),
        "failures": [to_json(item) for item in list(distinct.values())[:_FAILURES_KEPT]],
    }


def to_json(item: Item) -> dict[str, Any]:
    """An item as a line of an outputs file."""
    return {
        "mr": str(item.plan),
        "text": item.text,
        "first_try": item.first_try,
        "verifier": None if item.verdict is None else str(item.verdict),
        "judge": None if item.judged is None else str(item.judged),
    }
