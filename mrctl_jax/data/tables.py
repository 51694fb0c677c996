"""Users' files as rows: CSV, TSV, JSON, JSON Lines, or one MR to a line."""

import csv
import io
import json
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from mrctl_jax.errors import InputError
from mrctl_jax.plan import Example, Plan

MAX_BYTES = 1 << 29
TEXT_COLUMNS = ("text", "output", "ref")  # in order of preference
_HEADER_WITHIN = 20  # lines
_SEPARATORS = "\t,;|"  # a lone column counts as TSV, so that its MRs' commas need no quotes
_SINGLY_QUOTED_MR = re.compile(r"'[^\[]+\[.*\]'\s*")


class Row(NamedTuple):
    """One record of a file, the line that it starts on, and what is wrong with it if anything."""

    line: int
    mr: str
    text: str | None = None
    problem: str | None = None


def read_text(path: str | Path) -> str:
    """A UTF-8 file, or standard input for `-`, with any kind of line ending as a newline."""
    try:
        with sys.stdin.buffer if str(path) == "-" else Path(path).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 20} MiB: split it")
    return decode(content, path)


def decode(content: bytes, path: str | Path) -> str:
    """The text of a file's bytes."""
    try:
        return io.StringIO(content.decode("utf-8-sig"), newline=None).read()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from error


def read_rows(path: str | Path, *, with_text: bool = False) -> list[Row]:
    """The rows of a file, leaving out empty ones. Raises `InputError` if it is unusable."""
    return parse_rows(read_text(path), path, with_text=with_text)


def parse_rows(content: str, path: str | Path, *, with_text: bool = False) -> list[Row]:
    """The same for a file's text."""
    rows = parse_table(content, path)
    if rows is None:
        rows = parse_headless(content, "mr", path)
        if rows and not any("[" in row.mr for row in rows):
            raise InputError(f"{path} has no column named mr")
    if not rows:
        raise InputError(f"{path} has no rows")
    if with_text and all(row.text is None for row in rows):
        raise InputError(f"{path} needs the columns mr and text (or output, or ref)")
    return rows


def read_examples(path: Path) -> list[Example]:
    """The pairs of a table that has no faulty row. An empty file has none."""
    return parse_examples(read_text(path), path)


def parse_examples(content: str, path: Path) -> list[Example]:
    """The same for a file's text."""
    examples = []
    for row in parse_table(content, path) or []:
        try:
            if row.problem or row.text is None:
                raise InputError(row.problem or "there is no text")
            examples.append(Example(Plan.parse(row.mr), row.text))
        except InputError as error:
            raise InputError(f"{path}, line {row.line}: {error}") from error
    return examples


def parse_table(content: str, path: str | Path) -> list[Row] | None:
    """The rows of JSON, JSON Lines or a table with an `mr` column. None for other content."""
    start = content.lstrip()[:1]
    if start == "[" and Path(path).suffix.lower() != ".txt":
        try:
            return [_from_record(n, record) for n, record in enumerate(json.loads(content), 1)]
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not valid JSON: {error}") from error
    if start == "{" or Path(path).suffix.lower() == ".jsonl":
        return [_from_json_line(n, line) for n, line in _lines(content)]
    lines = content.split("\n", _HEADER_WITHIN)
    for above, line in enumerate(lines[:_HEADER_WITHIN]):
        for separator in _SEPARATORS:
            if "mr" in (
                cell.strip().strip('"').strip().casefold() for cell in line.split(separator)
            ):
                return _from_table("\n".join(lines[above:]), above, separator, path)
    return None


def parse_headless(content: str, header: str, path: str | Path) -> list[Row]:
    """The rows of tab-separated content that lacks its `header`."""
    return _from_table(f"{header}\n{content}", -1, "\t", path)


def _lines(content: str) -> Iterator[tuple[int, str]]:
    return ((n, line) for n, line in enumerate(content.split("\n"), 1) if line.strip())


def _from_json_line(number: int, line: str) -> Row:
    try:
        return _from_record(number, json.loads(line))
    except (ValueError, RecursionError) as error:
        return Row(number, "", problem=f"not valid JSON ({getattr(error, 'msg', 'too deep')})")


def _from_record(number: int, record: object) -> Row:
    if isinstance(record, str):
        return Row(number, record.strip())
    if not isinstance(record, Mapping):
        return Row(number, "", problem="a row must be an object with the field mr")
    fields = {key.strip().casefold(): value for key, value in record.items()}
    mr, text = fields.get("mr"), next((fields[c] for c in TEXT_COLUMNS if c in fields), None)
    if not isinstance(mr, str) or not isinstance(text, str | None):
        return Row(number, "", problem="the field mr, and text if it is there, must be strings")
    return Row(number, mr.strip(), text and text.strip())


def _cells(content: str, separator: str, above: int) -> list[tuple[int, list[str]]]:
    """Each record that is not empty, with its first line. Raises `InputError` on a stray quote."""
    reader = csv.reader(
        io.StringIO(content), delimiter=separator, strict=True, skipinitialspace=True
    )
    records, done = [], above
    try:
        for cells in reader:
            records.append((done + 1, cells))
            done = above + reader.line_num
    except csv.Error as error:
        if separator != "\t":
            raise InputError(f"line {done + 1}: {error}; check its quotation marks") from error
        # Programs often write TSV without quoting, where a quotation mark is just a character.
        records = [(above + n, line.split("\t")) for n, line in _lines(content)]
    return [(line, cells) for line, cells in records if any(map(str.strip, cells))]


def _from_table(content: str, above: int, separator: str, path: str | Path) -> list[Row]:
    try:
        (_, header), *records = _cells(content, separator, above)
    except InputError as error:
        raise InputError(f"{path}, {error}") from error
    names = [name.strip().casefold() for name in header]
    for name in ("mr", *TEXT_COLUMNS):
        if names.count(name) > 1:
            raise InputError(f"{path} has two columns named {name}")
    rows = []
    for line, cells in records:
        if [cell.strip().casefold() for cell in cells] == names:
            continue  # the header again, where files were joined
        if any(_SINGLY_QUOTED_MR.fullmatch(cell) for cell in cells):
            cells = [cell.strip().removeprefix("'").removesuffix("'") for cell in cells]
        if any(map(str.strip, cells[len(names) :])):
            problem = f"more cells than the header has: quote any cell with {separator!r} in it"
            rows.append(Row(line, separator.join(cells), "", problem))
        else:
            rows.append(
                _from_record(line, dict(zip(names, cells + [""] * len(names), strict=False)))
            )
    return rows
