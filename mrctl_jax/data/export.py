"""Writing records as a table, in the format that a file's name asks for. Text stays text."""

import csv
import io
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from mrctl_jax.errors import InputError, unknown
from mrctl_jax.files import replacing

_FORMULA = re.compile(r"(?='*[=+\-@\t\r])")  # a spreadsheet would run a cell that starts so
_MOST_IN_CELL = 32_767  # characters, past which Excel cuts

type Records = Sequence[dict[str, Any]]


def unguarded(cell: str) -> str:
    """A cell of separated text, without the apostrophe that kept it from being a formula."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _cells(records: Records) -> list[list[Any]]:
    """A header and rows. Lists and objects are written as JSON."""
    names = list(dict.fromkeys(name for record in records for name in record))
    rows = ([record.get(name) for name in names] for record in records)
    return [names, *([_json(c) if isinstance(c, list | dict) else c for c in row] for row in rows)]


def _separated(records: Records, separator: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in _cells(records)
    )
    return text.getvalue().encode("utf-8-sig")  # by which mark Excel knows UTF-8


def _workbook(records: Records) -> bytes:
    import openpyxl  # slow to import
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book, content = openpyxl.Workbook(), io.BytesIO()
    for line, row in enumerate(_cells(records), 1):
        for column, value in enumerate(row, 1):
            is_text = isinstance(value, str)
            if is_text and (len(value) > _MOST_IN_CELL or ILLEGAL_CHARACTERS_RE.search(value)):
                raise InputError(f"xlsx cannot hold a text of row {line}: write CSV or JSON Lines")
            cell = book.worksheets[0].cell(line, column, value)
            cell.data_type = "s" if is_text else cell.data_type
    book.save(content)
    return content.getvalue()


def _parquet(records: Records) -> bytes:
    import pyarrow.parquet  # slow to import

    (names, *rows), content = _cells(records), io.BytesIO()
    columns = dict(zip(names, map(list, zip(*rows, strict=True)), strict=False))
    pyarrow.parquet.write_table(pyarrow.table(columns), content)
    return content.getvalue()


_WRITERS: dict[str, Callable[[Records], bytes]] = {
    ".jsonl": lambda records: "".join(f"{_json(record)}\n" for record in records).encode(),
    ".json": lambda records: _json(list(records)).encode(),
    ".csv": lambda records: _separated(records, ","),
    ".tsv": lambda records: _separated(records, "\t"),
    ".xlsx": _workbook,
    ".parquet": _parquet,
}


def table_writer(path: str | Path) -> Callable[[Records], None]:
    """The function that writes `path`. A name of no known format is refused now, not later."""
    if (suffix := Path(path).suffix.lower()) not in _WRITERS:
        raise unknown(f"format for {path}:", suffix, _WRITERS)

    def write(records: Records) -> None:
        with replacing(Path(path).expanduser(), binary=True) as file:
            file.write(_WRITERS[suffix](records))

    return write
