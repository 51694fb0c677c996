"""Working through the rows of a file, so that a bad row harms no other."""

import itertools
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import tqdm

from mrctl_jax.data.tables import Row
from mrctl_jax.errors import InputError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_CHUNK = 8192


def each(
    rows: Sequence[Row],
    prepare: Callable[[Row], Item],
    work: Callable[[list[Item]], Sequence[Outcome]],
) -> Iterator[tuple[Row, Outcome | InputError]]:
    """Each row with its outcome, or with the error that it or `prepare` raised, in order."""

    def attempt(row: Row) -> Item | InputError:
        try:
            return InputError(row.problem) if row.problem else prepare(row)
        except InputError as error:
            return error

    # One chunk is worked on while the next is prepared and the last is printed.
    with (
        tqdm.tqdm(total=len(rows), unit=" rows", disable=len(rows) <= _CHUNK or None) as bar,
        ThreadPoolExecutor(1) as worker,
    ):

        def start(first: int) -> tuple[list[tuple[Row, Item | InputError]], Future]:
            items = [(row, attempt(row)) for row in rows[first : first + _CHUNK]]
            usable = [item for _, item in items if not isinstance(item, InputError)]
            return items, worker.submit(work, usable)

        started = itertools.chain(map(start, range(0, len(rows), _CHUNK)), [([], Future())])
        for (items, future), _ in itertools.pairwise(started):
            outcomes = iter(future.result())
            for row, item in items:
                yield row, item if isinstance(item, InputError) else next(outcomes)
            bar.update(len(items))


def print_json(fields: dict[str, Any]) -> None:
    """Prints one line of JSON Lines."""
    print(json.dumps(fields, ensure_ascii=False))


def complain(path: str | None, row: Row, problem: object) -> None:
    """Names a row and its problem on standard error."""
    print(f"{path}, line {row.line}: {problem}" if path else problem, file=sys.stderr)
