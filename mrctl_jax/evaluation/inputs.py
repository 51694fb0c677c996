"""The files that the E2E Challenge's script takes, and pairing outputs with references."""

import collections
import contextlib
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mrctl_jax.data.tables import Row, decode, parse_headless, parse_table, read_bytes, read_rows
from mrctl_jax.data.words import clean
from mrctl_jax.errors import InputError
from mrctl_jax.plan import Plan

_BLANK_LINES = re.compile(r"\n\s*\n")
_log = logging.getLogger(__name__)


class References(NamedTuple):
    """Sets of references, and the MR of each if the file has MRs."""

    texts: list[list[str]]
    mrs: list[str] | None


def _read(path: str | Path) -> tuple[str, list[Row] | None]:
    """A file's content, and its rows if it is a table of MRs and texts. TSV may lack its header."""
    if Path(path).is_dir():
        return "", read_rows(path, with_text=True)
    raw, suffix = read_bytes(path), Path(path).suffix.lower()
    content = "" if suffix in (".xlsx", ".parquet") else decode(raw, path)
    if not raw or content.isspace():
        raise InputError(f"{path} is empty")
    # A plain text may open with a bracket, which does not make it JSON.
    is_text = re.match(r'\s*(?:\[|\{(?!"))', content) and not suffix.startswith(".json")
    rows = None if is_text else parse_table(raw, path)
    if rows is None and re.match(r'\s*"?[^\t\n]*\]\)?["\']? *\t', content):
        rows = parse_headless(content, "mr\ttext", path)
    for row in rows or []:
        if row.problem:
            raise InputError(f"{path}, line {row.line}: {row.problem}")
    if rows and all(row.text is None for row in rows):
        raise InputError(f"{path} needs a column text, output or ref beside mr")
    if rows is None and suffix == ".csv":
        raise InputError(f"{path} has no column named mr")
    return content, rows


def _key(mr: str) -> str:
    """The same for MRs that differ only in spacing and letter case."""
    with contextlib.suppress(InputError):
        mr = str(Plan.parse(mr))
    return clean(mr).casefold()


def read_references(path: str | Path) -> References:
    """A table grouped by MR, blocks between blank lines, or else one reference to a line."""
    content, rows = _read(path)
    if rows is None:
        blocks = [block.split("\n") for block in _BLANK_LINES.split(content.strip())]
        return References(blocks if len(blocks) > 1 else [[line] for line in blocks[0]], None)
    keys = {mr: _key(mr) for mr in {row.mr for row in rows}}
    groups: dict[str, list[Row]] = collections.defaultdict(list)
    for row in rows:
        if not row.mr or not row.text:
            raise InputError(f"{path}, line {row.line}: the MR or its reference is empty")
        groups[keys[row.mr]].append(row)
    texts = [[row.text or "" for row in group] for group in groups.values()]
    return References(texts, [group[0].mr for group in groups.values()])


def read_outputs(path: str | Path, expected: int) -> tuple[list[Row], bool]:
    """A system's texts, and whether they come with MRs. Plain lines must number `expected`."""
    content, rows = _read(path)
    has_mrs = rows is not None
    if rows is None:
        lines = content.removesuffix("\n").split("\n")
        while len(lines) > expected and not lines[-1].strip():
            lines.pop()
        rows = [Row(number, "", line.strip()) for number, line in enumerate(lines, 1)]
        if len(rows) != expected:
            raise InputError(
                f"{path} has {len(rows):,} lines, but {expected:,} outputs are needed; "
                "a text with a line break needs a table with an mr column"
            )
    if empty := [row.line for row in rows if not row.text]:
        _log.warning(
            "%s: %d empty outputs count as texts (first: line %d)", path, len(empty), empty[0]
        )
    return rows, has_mrs


def pair(path: str | Path, references: References) -> tuple[list[str], Sequence[int]]:
    """The outputs in a file, and the index of each one's references, in the references' order.

    Where both files have MRs they are matched by MR, and otherwise by position.
    """
    count = len(references.texts)
    rows, has_mrs = read_outputs(path, count)
    if not has_mrs or references.mrs is None:
        if len(rows) != count:
            raise InputError(f"{path} has {len(rows):,} outputs for {count:,} sets of references")
        return [row.text or "" for row in rows], range(count)

    places = {_key(mr): i for i, mr in enumerate(references.mrs)}
    found = []
    for row in rows:
        if (place := places.get(_key(row.mr))) is None:
            raise InputError(f"{path}, line {row.line}: there is no reference for {row.mr}")
        found.append((place, row.text or ""))
    if lacking := sorted(set(range(count)) - {place for place, _ in found}):
        first = references.mrs[lacking[0]]
        raise InputError(f"{path} has no output for {len(lacking):,} of the MRs, such as {first}")
    if len(found) > count:
        _log.warning("%s has %d outputs for %d MRs: each is scored", path, len(found), count)
    found.sort(key=lambda item: item[0])
    return [text for _, text in found], [place for place, _ in found]
