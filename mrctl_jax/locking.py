"""One job at a time in a folder."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import portalocker

from mrctl_jax import processes
from mrctl_jax.errors import InputError


@contextlib.contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Holds the folder, or raises `InputError` if another run does. A killed run lets go."""
    with contextlib.ExitStack() as held:

        def take() -> None:
            folder.mkdir(parents=True, exist_ok=True)
            try:
                held.enter_context(portalocker.Lock(folder / "lock", fail_when_locked=True))
            except portalocker.AlreadyLocked:
                raise InputError(f"another run is using {folder}") from None

        processes.on_first(take)
        yield
