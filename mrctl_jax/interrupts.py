"""Holding back Ctrl-C and SIGTERM until the work so far is saved."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator

from mrctl_jax import processes


@contextlib.contextmanager
def deferred_signals() -> Iterator[Callable[[], bool]]:
    """Yields a way to ask whether any process has had SIGINT or SIGTERM. Leaving raises it."""
    received: list[int] = []

    def interrupted() -> bool:
        if number := processes.greatest(max(received, default=0)):
            received.append(number)
        return bool(number)

    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    before = {n: signal.signal(n, lambda number, _: received.append(number)) for n in numbers}
    try:
        yield interrupted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if received:
        signal.raise_signal(received[0])
        raise KeyboardInterrupt  # the work is unfinished, whatever the signal's handler did
