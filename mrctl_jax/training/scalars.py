"""Losses for TensorBoard."""

import contextlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from tensorboardX import summary
from tensorboardX.event_file_writer import EventsWriter
from tensorboardX.proto.event_pb2 import Event

from mrctl_jax import processes


@contextlib.contextmanager
def scalars(folder: Path) -> Iterator[Callable[[str, float, int], None]]:
    """Yields `write(name, value, step)`. `SummaryWriter`'s thread would hang on a full disk."""
    if not processes.is_first():
        yield lambda *_: None
        return
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(EventsWriter(str(folder / "events"))) as writer:

        def write(name: str, value: float, step: int) -> None:
            scalar = summary.scalar(name, value)
            writer.write_event(Event(wall_time=time.time(), step=step, summary=scalar))
            writer.flush()

        yield write
