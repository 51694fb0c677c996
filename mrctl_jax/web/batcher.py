"""One worker thread for the model, which takes all the requests that wait as one batch."""

import asyncio
import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple


class OverloadError(Exception):
    """More work waits than the batcher holds."""


class _Job(NamedTuple):
    rows: Sequence[Any]
    size: int
    answer: asyncio.Future[list[Any]]


class Batcher:
    """Joins concurrent requests. None waits for company: a batch is whatever came during the last.

    Args:
        work: Gives one answer for each row.
        room: The most work that may wait or be under way, in the units of `submit`'s `size`.
    """

    def __init__(self, work: Callable[[list[Any]], list[Any]], room: int) -> None:
        self._work, self._room = work, room
        self._waiting: list[_Job] = []
        self._worker: asyncio.Task[None] | None = None

    async def submit(self, rows: Sequence[Any], size: int) -> list[Any]:
        """The answers to `rows`. Raises `OverloadError` at once if there is no room for them."""
        if size > self._room:
            raise OverloadError
        job = _Job(rows, size, asyncio.get_running_loop().create_future())
        self._room -= size
        self._waiting.append(job)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._drain())
        return await asyncio.shield(job.answer)

    async def _drain(self) -> None:
        while self._waiting:
            jobs, self._waiting = self._waiting, []
            await self._answer(jobs)
            self._room += sum(job.size for job in jobs)

    async def _answer(self, jobs: list[_Job]) -> None:
        try:
            rows = [row for job in jobs for row in job.rows]
            answers = iter(await asyncio.to_thread(self._work, rows))
        except Exception as error:  # only the request that causes it may fail
            if len(jobs) == 1:
                jobs[0].answer.set_exception(error)
            else:
                for job in jobs:
                    await self._answer([job])
        else:
            for job in jobs:
                job.answer.set_result(list(itertools.islice(answers, len(job.rows))))
