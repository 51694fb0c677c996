"""Timing one contestant in a process of its own."""

import multiprocessing
import resource
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple


class Timing(NamedTuple):
    """Median items a second, seconds of warm-up, peak memory, and what the work returned."""

    rate: float
    warm_up: float
    megabytes: float
    output: Any


def isolated[Value](function: Callable[..., Value], *arguments: Any) -> Value:
    """Calls `function` in a fresh process, so that no threads or memory carry over."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def measure(warm_up: Callable[[], Any], work: Callable[[], Any], items: int, runs: int) -> Timing:
    """Times `warm_up`, which compiles, once, and then `work` `runs` times."""
    began = time.perf_counter()
    warm_up()
    warming, seconds = time.perf_counter() - began, []
    for _ in range(runs):
        began = time.perf_counter()
        output = work()
        seconds.append(time.perf_counter() - began)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return Timing(items / statistics.median(seconds), warming, peak, output)
