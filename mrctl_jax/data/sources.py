"""A user's corpus: one table, or a folder or zip archive of them, with or without splits."""

import logging
import random
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from mrctl_jax.data.grids import MAX_BYTES
from mrctl_jax.data.tables import example_of, parse_table, read_bytes, read_rows
from mrctl_jax.errors import InputError
from mrctl_jax.plan import Example

type Corpus = dict[str, list[Example]]

_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".parquet", ".xlsx", ".xml")
_SPLIT = re.compile(
    r"(?<![a-z])(?:(?P<train>train(?:ing)?)|(?P<validation>val(?:id(?:ation)?)?|dev)|(?P<test>test))(?:set)?(?![a-z])"
)
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.08, 2000
_LEAST_MRS = 10
_log = logging.getLogger(__name__)


def members(source: Path) -> Iterator[tuple[Path, bytes]]:
    """The tables in a folder or a zip archive, by their names within it."""

    def is_table(name: Path) -> bool:
        hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in name.parts)
        return name.suffix.lower() in _SUFFIXES and not hidden

    if source.is_dir():
        names = sorted(path.relative_to(source) for path in source.rglob("*"))
        archives = [name for name in names if name.suffix == ".zip"]
        if len(archives) == 1 and not any(map(is_table, names)):
            yield from members(source / archives[0])
        yield from ((name, read_bytes(source / name)) for name in filter(is_table, names))
        return
    try:
        with zipfile.ZipFile(source) as archive:
            for member in sorted(archive.infolist(), key=lambda member: member.filename):
                if is_table(name := Path(member.filename)):
                    if member.file_size > MAX_BYTES:
                        raise InputError(f"{source / name} is larger than {MAX_BYTES >> 20} MiB")
                    yield name, archive.read(member)
    except zipfile.BadZipFile as error:
        raise InputError(f"{source} is not a readable zip archive ({error})") from error


def _hold_out(examples: list[Example], seed: int) -> tuple[list[Example], list[Example]]:
    """Two parts that share no set of facts."""
    mrs = list(dict.fromkeys(frozenset(example.plan.facts) for example in examples))
    if len(mrs) < _LEAST_MRS:
        raise InputError(f"there are {len(mrs)} different MRs, and training needs {_LEAST_MRS}")
    count = min(_MOST_HELD_OUT, max(1, int(_HELD_OUT_SHARE * len(mrs))))
    held = set(random.Random(seed).sample(mrs, count))
    rest = [example for example in examples if frozenset(example.plan.facts) not in held]
    return rest, [example for example in examples if frozenset(example.plan.facts) in held]


def read_corpus(source: str, splits: Sequence[str] = ("validation", "test")) -> Corpus:
    """The split `train` and the others. Any of `splits` that is lacking is held out of `train`.

    A file belongs to the split that its name or its folder's has. A faulty row is logged and left
    out.
    """
    if not source:
        raise InputError("name your data: --config.data.source=PATH to train, --source to evaluate")
    path = Path(source).expanduser()
    corpus: Corpus = {}
    if path.is_dir() or path.suffix.lower() == ".zip":
        tables = {name: parse_table(content, path / name) or [] for name, content in members(path)}
    else:
        tables = {Path(): read_rows(path, with_text=True)}
    for name, rows in tables.items():
        named = [*_SPLIT.finditer(str(name).lower())]
        split = str(named[-1].lastgroup) if named else "train"
        for row in rows if any(row.text for row in rows) else ():
            try:
                corpus.setdefault(split, []).append(example_of(row))
            except InputError as error:
                _log.warning("%s, line %d is left out: %s", path / name, row.line, error)
    if not corpus.get("train"):
        raise InputError(f"{source} has no table of MRs and texts to train on")
    for seed, split in enumerate(splits):
        if not corpus.get(split):
            corpus["train"], corpus[split] = _hold_out(corpus["train"], seed)
    return corpus
