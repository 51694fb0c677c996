"""The rows of requests, and the model's answers to them."""

import collections
from collections.abc import Hashable
from typing import Any, Literal

import pydantic

from mrctl_jax.data.records import row_of
from mrctl_jax.errors import InputError
from mrctl_jax.generation.model import Model
from mrctl_jax.generation.open_model import OpenModel
from mrctl_jax.generation.writer import MAX_WORDINGS
from mrctl_jax.plan import Plan, Result, Verdict
from mrctl_jax.plan.protocols import results_to_json
from mrctl_jax.verification import as_checked

type Answer = dict[str, Any]


class _Row(pydantic.BaseModel):
    mr: str = pydantic.Field(examples=["area[riverside], name[Juniper], eatType[pub]"])


class GenerateRow(_Row):
    """An MR, and the options of `mrctl generate`. Other fields are ignored."""

    order: Literal["given", "natural"] = "given"
    focus: str | None = None
    length: Literal["short", "middle", "long"] | None = None
    n: int = pydantic.Field(1, ge=1, le=MAX_WORDINGS)
    seed: int = 0


class CheckRow(_Row):
    """An MR and a text. Other fields are ignored."""

    text: str = pydantic.Field(validation_alias=pydantic.AliasChoices("text", "output", "ref"))
    ignore_order: bool = False


def parse[Row: (GenerateRow, CheckRow)](kind: type[Row], record: object) -> Row | Answer:
    """A row of a request, or else its answer, which says what is wrong with it."""
    if isinstance(record, dict) and "triples" in record and "mr" not in record:
        if (row := row_of(0, record)).problem:
            return {"mr": "", "error": row.problem}
        record = record | {"mr": row.mr}
    try:
        return kind.model_validate({"mr": record} if isinstance(record, str) else record)
    except pydantic.ValidationError as error:
        first, mr = error.errors()[0], record.get("mr") if isinstance(record, dict) else None
        field = ".".join(map(str, first["loc"]))
        problem = (
            f"{field}: {first['msg']}" if field else "a row must be an object with the field mr"
        )
        return {"mr": mr if isinstance(mr, str) else "", "error": problem}


def _generated(row: GenerateRow, results: list[Result]) -> Answer:
    planned = row.focus is not None or row.order != "given"
    return {"mr": row.mr} | results_to_json(results, planned=planned, wanted=row.n)


def _checked(row: CheckRow, verdict: Verdict) -> Answer:
    return {"mr": row.mr, "text": row.text} | verdict.to_json()


def answer(model: Model | OpenModel, rows: list[GenerateRow | CheckRow | Answer]) -> list[Answer]:
    """The answer to each row. Rows with the same options go to the model together."""
    answers: dict[int, Answer] = {}
    groups: dict[Hashable, list[tuple[int, Any, Plan]]] = collections.defaultdict(list)
    for i, row in enumerate(rows):
        if isinstance(row, dict):
            answers[i] = row
            continue
        try:
            if isinstance(row, GenerateRow):
                plan = model.plan(row.mr, length=row.length, focus=row.focus, order=row.order)
                groups[row.n, row.seed].append((i, row, plan))
            else:
                plan = model.verifier.admit(as_checked(row.mr, row.ignore_order), row.text)
                groups[row.ignore_order].append((i, row, plan))
        except InputError as error:
            answers[i] = {"mr": row.mr, "error": str(error)}

    for group in groups.values():
        places, some, plans = zip(*group, strict=True)
        if isinstance(first := some[0], GenerateRow):
            found = list(
                map(_generated, some, model.wordings_many(plans, first.n, seed=first.seed))
            )
        else:
            texts = [row.text for row in some]
            verdicts = model.check_many(plans, texts, ignore_order=first.ignore_order)
            found = list(map(_checked, some, verdicts))
        answers |= zip(places, found, strict=True)
    return [answers[i] for i in range(len(rows))]
