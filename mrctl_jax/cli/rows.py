"""Working through the rows of a file, so that a bad row harms no other."""

import itertools
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import tqdm

from mrctl_jax.data.tables import Row, example_of
from mrctl_jax.errors import InputError
from mrctl_jax.plan import Example
from mrctl_jax.plan.statements import MAX_FACTS

MAX_TEXT_CHARACTERS = 5000  # in a pair to learn from
_CHUNK = 8192


def each[Item, Outcome](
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


def examples_of(rows: Sequence[Row], path: str) -> tuple[dict[int, Example], dict[int, str]]:
    """By the index of each row, its pair or else its fault, which is also complained of."""
    examples, errors = {}, {}
    for i, row in enumerate(rows):
        try:
            example = example_of(row)
            if len(example.text) > MAX_TEXT_CHARACTERS or len(example.plan.facts) > MAX_FACTS:
                limits = f"{MAX_FACTS} facts and {MAX_TEXT_CHARACTERS:,} characters of text"
                raise InputError(f"a pair may have at most {limits}")
            examples[i] = example
        except InputError as error:
            errors[i] = str(error)
            complain(path, row, error)
    return examples, errors
