"""Cells in rows and columns, from separated text or a workbook, and the records that they hold."""

import csv
import io
import itertools
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from mrctl_jax.data.export import unguarded
from mrctl_jax.data.records import MR_COLUMNS, TEXT_COLUMNS, Row, cell_text, row_of
from mrctl_jax.errors import InputError

MAX_BYTES = 1 << 29
_HEADER_WITHIN = 20  # lines
_SEPARATORS = "\t,;|"  # a lone column counts as TSV, so that its MRs' commas need no quotes
_SINGLY_QUOTED_MR = re.compile(r"'[^\[]+\[.*\]'\s*")
_WHOLE = re.compile(r"-?\d+\.0|")
_MR = re.compile(r"\w ?\[.*\]")

type Grid = list[tuple[int, list[str]]]  # each record that is not empty, and its first line


def _names(cells: Iterable[str]) -> list[str]:
    return [cell.strip().strip('"').strip().casefold() for cell in cells]


def _header(rows: list[list[str]]) -> tuple[tuple[int, int], int] | None:
    """How sure the header is, and which of a table's first rows it is. Those above are titles."""
    for place, cells in enumerate(rows):
        if not set(MR_COLUMNS).isdisjoint(_names(cells)):
            return (2, 0), place
    filled = [sum(map(bool, map(str.strip, cells))) for cells in rows]
    for place, cells in enumerate(rows):
        if filled[place] > 1 and not set(TEXT_COLUMNS).isdisjoint(_names(cells)):
            return (1, filled[place]), place
    for place, cells in enumerate(rows[:-1]):
        widest = filled[place] + (not cells[0].strip()) >= max(filled) if cells else False
        if widest and filled[place] > 1 and not any(map(_MR.search, cells)):
            return (0, filled[place]), place
    return None


def _reader(lines: Iterable[str], separator: str, strict: bool) -> Any:
    return csv.reader(lines, delimiter=separator, strict=strict, skipinitialspace=True)


def split_cells(content: str, separator: str, above: int, path: str | Path) -> Grid:
    """The cells of text that had `above` lines above it. A stray quote is an `InputError`."""
    reader, records, done = _reader(io.StringIO(content), separator, strict=True), [], above
    try:
        for cells in reader:
            records.append((done + 1, cells))
            done = above + reader.line_num
    except csv.Error as error:
        if separator != "\t":
            where = f"{path}, line {done + 1}"
            raise InputError(f"{where}: {error}; check its quotation marks") from error
        # Programs often write TSV without quoting, where a quotation mark is just a character.
        records = [(above + n, line.split("\t")) for n, line in enumerate(content.split("\n"), 1)]
    return [(line, cells) for line, cells in records if any(map(str.strip, cells))]


def separated(content: str, path: str | Path, *, any_columns: bool) -> list[Row] | None:
    """The rows of CSV or TSV with an MR or a text column, or `any_columns`. Else None."""
    lines, found = content.lstrip("\n").split("\n", _HEADER_WITHIN), []
    blank = len(content) - len(content.lstrip("\n"))
    for rank, separator in enumerate(_SEPARATORS):
        top: list[list[str]] = [
            next(_reader([line[:99_999]], separator, False), []) for line in lines[:_HEADER_WITHIN]
        ]
        if (header := _header(top)) and (any_columns or header[0][0]):
            found.append((header[0], -header[1], -rank, separator))
    if not found:
        return None
    _, place, _, separator = max(found)
    cells = split_cells("\n".join(lines[-place:]), separator, blank - place, path)
    return grid_rows([(n, list(map(unguarded, row))) for n, row in cells], path, separator)


def _shown(cell: Any) -> str:
    is_share = isinstance(cell.value, int | float) and cell.number_format.endswith("%")
    return f"{cell_text(cell.value * 100.0)}%" if is_share else cell_text(cell.value)


def _sheets(content: bytes, path: str | Path) -> Iterator[tuple[str, Grid]]:
    import openpyxl  # slow to import

    try:
        if (
            sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
            > MAX_BYTES
        ):
            raise ValueError(f"it unpacks to more than {MAX_BYTES >> 20} MiB")
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
            sheet.reset_dimensions()  # some programs write them wrong
            rows = enumerate(([_shown(cell) for cell in row] for row in sheet.iter_rows()), 1)
            yield sheet.title, [(line, cells) for line, cells in rows if any(cells)]
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise InputError(f"{path} is not a readable xlsx workbook ({error})") from error


def workbook(content: bytes, path: str | Path) -> list[Row]:
    """The rows of the one sheet that has a table."""
    tables = {
        title: (header[0][0], grid[header[1] :])
        for title, grid in _sheets(content, path)
        if (header := _header([cells for _, cells in grid[:_HEADER_WITHIN]]))
    }
    surest = max((sure for sure, _ in tables.values()), default=None)
    titles = [title for title, (sure, _) in tables.items() if sure == surest]
    if len(titles) != 1:
        found = f"tables on the sheets {', '.join(titles)}: keep one" if titles else "no table"
        raise InputError(f"{path} has {found}")
    return grid_rows(tables[titles[0]][1], path, "\t")


def _with_whole_numbers(grid: Grid) -> Grid:
    """Programs write 3.0 for 3 in a column that has gaps."""
    columns = itertools.zip_longest(*(cells for _, cells in grid), fillvalue="")
    whole = [all(map(_WHOLE.fullmatch, column)) for column in columns]
    return [
        (line, [cell.removesuffix(".0" * cut) for cell, cut in zip(cells, whole, strict=False)])
        for line, cells in grid
    ]


def grid_rows(grid: Grid, path: str | Path, separator: str) -> list[Row]:
    """The rows under the header that opens `grid`."""
    (_, header), *records = grid
    names = _names(header)
    has_mr = not set(MR_COLUMNS).isdisjoint(names)
    for name in (*MR_COLUMNS, *TEXT_COLUMNS) if has_mr else filter(None, names):
        if names.count(name) > 1:
            raise InputError(f"{path} has two columns named {name}")
    if not has_mr and any(_MR.search(c) and c.count("[") > 1 for _, cs in records[:1] for c in cs):
        raise InputError(f"{path} has no column named mr")
    # A first column without a name is a row number. Facts in any other would be lost.
    nameless = [i for i, name in enumerate(names) if i and not (name or has_mr)]
    rows = []
    for line, cells in records if has_mr else _with_whole_numbers(records):
        if _names(cells) == names or (len(cells) == 1 and cells[0].strip() == "```"):
            continue  # the header again, where files were joined, or the end of a pasted block
        if any(_SINGLY_QUOTED_MR.fullmatch(cell) for cell in cells):
            cells = [cell.strip().removeprefix("'").removesuffix("'") for cell in cells]
        if any(map(str.strip, cells[len(names) :])):
            problem = f"more cells than the header has: quote any cell with {separator!r} in it"
            rows.append(Row(line, separator.join(cells), "", problem))
        elif (
            not has_mr and line == records[-1][0] and _names(cells)[0] in ("total", "totals", "sum")
        ):
            rows.append(Row(line, separator.join(cells), "", "this looks like a row of totals"))
        elif any(i < len(cells) and cells[i].strip() for i in nameless):
            rows.append(Row(line, separator.join(cells), "", "a cell is in a column with no name"))
        else:
            filled = itertools.chain(cells, itertools.repeat(""))
            rows.append(row_of(line, dict(zip(header, filled, strict=False))))
    return rows
