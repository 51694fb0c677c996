"""One record of a user's file, whatever the file's format, as an MR and a text."""

import datetime
import decimal
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from mrctl_jax.data.rdf import triple_of
from mrctl_jax.data.webnlg import parse_triple
from mrctl_jax.errors import InputError
from mrctl_jax.plan import Fact, Plan, Triple
from mrctl_jax.plan.notation import as_attribute

MR_COLUMNS = ("mr", "meaning_representation", "triples")
TEXT_COLUMNS = ("text", "output", "ref", "txt", "human_reference")  # in order of preference
_NOT_FACTS = (*TEXT_COLUMNS, "id", "")
_TERMS = [("subject", link, "object") for link in ("predicate", "property", "relation")]
_BLANK = ("", "-", "\u2013", "\u2014", "N/A", "n/a", "#N/A", "NaN", "NULL")
_TRUTH = {"TRUE": "yes", "FALSE": "no", "True": "yes", "False": "no"}  # as programs write it


class Row(NamedTuple):
    """One record of a file, the line that it starts on, and what is wrong with it if anything."""

    line: int
    mr: str
    text: str | None = None
    problem: str | None = None


def cell_text(cell: object) -> str:
    """A typed cell as a person would write it.

    >>> [cell_text(cell) for cell in (3.0, 0.1 + 0.2, True, None, ["a", "b"])]
    ['3', '0.3', 'yes', '', 'a, b']
    """
    match cell:
        case str():
            return cell.strip()
        case None:
            return ""
        case bool():
            return _TRUTH[str(cell)]
        case float():  # a spreadsheet shows 15 digits
            return "" if math.isnan(cell) else f"{decimal.Decimal(f'{cell:.15g}'):f}"
        case datetime.datetime():
            return str(cell).removesuffix(" 00:00:00")
        case list():
            return ", ".join(filter(None, map(cell_text, cell)))
        case Mapping() | bytes():
            raise InputError("a value must be text, a number, a date or a list of them")
    return str(cell)


def _terms(record: Mapping[str, Any]) -> list[Any] | None:
    """The subject, predicate and object of a record that has those fields."""
    fields = {key.strip().casefold(): cell for key, cell in record.items()}
    names = next((names for names in _TERMS if fields.keys() >= set(names)), None)
    return [fields[name] for name in names] if names else None


def _triple(parts: object) -> Triple:
    if isinstance(parts, str):
        return parse_triple(parts)
    if isinstance(parts, Mapping):
        parts = _terms(parts)
    if not isinstance(parts, list) or len(parts) != 3:
        raise InputError("each triple must be [subject, predicate, object]")
    if not all(terms := list(map(cell_text, parts))):
        raise InputError("a triple has an empty subject, predicate or object")
    return triple_of(*terms)


def _of_columns(cells: Mapping[str, Any]) -> Plan:
    """A fact for each cell that is not empty, in the order of the columns."""
    if isinstance(cells.get("value"), Mapping) and "order" in cells:  # as E2E refined has it
        cells = dict(sorted(cells["value"].items(), key=lambda item: cells["order"][item[0]]))
    values = {name: cell_text(cell) for name, cell in cells.items() if _is_fact(name)}
    return Plan(
        tuple(Fact(as_attribute(n), _TRUTH.get(v, v)) for n, v in values.items() if v not in _BLANK)
    )


def _is_fact(column: str) -> bool:
    return column.strip().casefold() not in _NOT_FACTS


def as_mr(plan: Plan) -> str:
    """A plan in MR notation. Raises `InputError` if that would be read as another."""
    mr = str(plan)
    if not plan.facts:
        raise InputError("the row has no facts")
    if "[" in (parts := "".join(f"{getattr(f, 'subject', '')}{f.value}" for f in plan.facts)) or (
        "]" in parts
    ):
        try:
            if Plan.parse(mr) != plan:
                raise InputError("it would be read as other facts")
        except InputError as error:
            raise InputError("a value has square brackets that do not pair up") from error
    return mr


def _mr(record: Mapping[str, Any], fields: Mapping[str, Any]) -> str:
    column = next((name for name in MR_COLUMNS if name in fields), None)
    given = fields[column] if column else record
    if column == "triples":
        triples = given.splitlines() if isinstance(given, str) else given
        if not isinstance(triples, list):
            raise InputError("triples must be a list of [subject, predicate, object]")
        return as_mr(Plan(tuple(map(_triple, triples))))
    if isinstance(given, Mapping):
        return as_mr(Plan((_triple(given),)) if _terms(given) else _of_columns(given))
    if not isinstance(given, str):
        raise InputError("the field mr must be a string")
    return given.strip()


def row_of(line: int, record: object) -> Row:
    """A record with `mr`, with `triples`, or with a field for each attribute; or a bare MR."""
    if isinstance(record, str):
        return Row(line, record.strip())
    if not isinstance(record, Mapping):
        return Row(line, "", problem="a row must be an object with the field mr")
    fields = {key.strip().casefold(): value for key, value in record.items()}
    text = next((fields[column] for column in TEXT_COLUMNS if column in fields), None)
    if not isinstance(text, str | None):
        return Row(line, "", problem="the field text must be a string")
    try:
        return Row(line, _mr(record, fields), text and text.strip())
    except (InputError, KeyError, TypeError, RecursionError) as error:
        return Row(line, "", text, str(error))
