"""Users' files as rows: CSV, TSV, JSON, JSON Lines, Parquet, xlsx, WebNLG XML, or an MR a line."""

import codecs
import io
import json
import math
import re
import sys
from pathlib import Path

import charset_normalizer

from mrctl_jax.data import grids, webnlg
from mrctl_jax.data.grids import MAX_BYTES
from mrctl_jax.data.records import Row, row_of
from mrctl_jax.errors import InputError
from mrctl_jax.plan import Example, Plan, Templates

_JSON_LIST = re.compile(r"\s*\[(?![^\n]*?\] ?[^\[\],.\n\"]+\[)")  # and not a triple's subject
_XML = re.compile(r"\s*<(?:\?xml|benchmark)")


def read_bytes(path: str | Path) -> bytes:
    """A file, or standard input for `-`."""
    try:
        with sys.stdin.buffer if str(path) == "-" else Path(path).expanduser().open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 20} MiB: split it")
    return content


def decode(content: bytes, path: str | Path) -> str:
    """Text in UTF-8, Windows-1252 or, with its mark, UTF-16. Any line ending becomes a newline."""
    readings = charset_normalizer.from_bytes(
        content.removeprefix(codecs.BOM_UTF8),
        cp_isolation=["utf_8", "cp1252", "utf_16"],
        threshold=math.inf,  # a table may look like noise
        preemptive_behaviour=False,  # and a cell like a declaration of an encoding
    )
    # Valid UTF-8 is seldom an accident, though the library's own ranking may prefer its mojibake.
    best = max(readings, key=lambda reading: reading.multi_byte_usage, default=None)
    if best is None or "\0" in (text := str(best)):
        raise InputError(f"{path} is not text: save it as CSV in UTF-8, or as xlsx")
    return io.StringIO(text, newline=None).read()


def read_templates(path: str | Path) -> Templates:
    """A user's file of templates."""
    return Templates.checked(decode(read_bytes(path), path), path)


def read_rows(path: str | Path, *, with_text: bool = False) -> list[Row]:
    """The rows of a file, or of a folder of WebNLG's, leaving out empty ones.

    A WebNLG entry gives one row, or `with_text` a row for each of its texts. Raises `InputError`
    if the file is unusable.
    """
    if files := sorted(Path(path).rglob("*.xml")) if Path(path).is_dir() else []:
        rows = (row for file in files for row in read_rows(file, with_text=with_text))
        return [row._replace(line=line) for line, row in enumerate(rows, 1)]
    return parse_rows(read_bytes(path), path, with_text=with_text)


def parse_rows(content: bytes, path: str | Path, *, with_text: bool = False) -> list[Row]:
    """The same for a file's bytes."""
    rows = parse_table(content, path, with_text=with_text)
    if rows is None:
        rows = parse_headless(decode(content, path), "mr", path)
        if rows and not any("[" in row.mr for row in rows):
            raise InputError(f"{path} has no column named mr, nor a column for each attribute")
    if not rows:
        raise InputError(f"{path} has no rows")
    if with_text and all(row.text is None for row in rows):
        raise InputError(f"{path} needs the columns mr and text (or output, or ref)")
    return rows


def example_of(row: Row) -> Example:
    """A row's plan and text. Raises `InputError` if it lacks either."""
    if row.problem or row.text is None:
        raise InputError(row.problem or "there is no text")
    return Example(Plan.parse(row.mr), row.text)


def read_examples(path: Path) -> list[Example]:
    """The pairs of a table that has no faulty row. An empty file has none."""
    return parse_examples(read_bytes(path), path)


def parse_examples(content: bytes, path: Path) -> list[Example]:
    """The same for a file's bytes."""
    examples = []
    for row in parse_table(content, path) or []:
        try:
            examples.append(example_of(row))
        except InputError as error:
            raise InputError(f"{path}, line {row.line}: {error}") from error
    return examples


def parse_table(content: bytes, path: str | Path, *, with_text: bool = True) -> list[Row] | None:
    """The rows of any format that has records or a header. None for bare lines of text."""
    if content.startswith(b"PK\3\4"):
        return grids.workbook(content, path)
    if content.startswith(b"PAR1"):
        return _parquet(content, path)
    text, suffix = decode(content, path), Path(path).suffix.lower()
    if _XML.match(text):
        return _webnlg(content, path, with_text)
    if suffix != ".txt" and (
        _JSON_LIST.match(text) or (suffix == ".json" and text.lstrip()[:1] == "[")
    ):
        try:
            return [row_of(number, record) for number, record in enumerate(json.loads(text), 1)]
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not valid JSON: {error}") from error
    if text.lstrip()[:1] == "{" or suffix == ".jsonl":
        return [_json_line(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    return grids.separated(text, path, any_columns=not with_text or suffix in (".csv", ".tsv"))


def parse_headless(content: str, header: str, path: str | Path) -> list[Row]:
    """The rows of tab-separated content that lacks its `header`."""
    return grids.grid_rows(grids.split_cells(f"{header}\n{content}", "\t", -1, path), path, "\t")


def _webnlg(content: bytes, path: str | Path, with_text: bool) -> list[Row]:
    rows = []
    for number, (plan, pairs) in enumerate(webnlg.entries(content, path), 1):
        entry = Row(number, str(plan))
        rows += [entry._replace(text=text) for _, text in pairs if with_text] or [entry]
    return rows


def _json_line(number: int, line: str) -> Row:
    try:
        return row_of(number, json.loads(line))
    except (ValueError, RecursionError) as error:
        return Row(number, "", problem=f"not valid JSON ({getattr(error, 'msg', 'too deep')})")


def _parquet(content: bytes, path: str | Path) -> list[Row]:
    import pyarrow.parquet  # slow to import

    records: list[dict] = []
    try:
        size = 0
        for batch in pyarrow.parquet.ParquetFile(io.BytesIO(content)).iter_batches(1024):
            if (size := size + batch.nbytes) > MAX_BYTES:
                raise InputError(f"{path} unpacks to more than {MAX_BYTES >> 20} MiB: split it")
            named = [name for name in batch.column_names if not name.startswith("__index_level_")]
            records += batch.select(named).to_pylist()
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path} is not a readable Parquet file ({error})") from error
    return [row_of(number, record) for number, record in enumerate(records, 1)]
