"""The files of a pass. They grow block by block, survive a kill, and are named only when whole."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from mrctl_jax import processes
from mrctl_jax.errors import InputError
from mrctl_jax.files import write_json

REPORT, PROGRESS = "report.json", "progress.json"


class Journal:
    """Lines go to `NAME.partial`, and then `progress.json` notes how many bytes of each count.

    Args:
        folder: Where the files are.
        names: Their names once they are whole.
        settings: What decides their lines. An unfinished pass with others is refused.

    Attributes:
        state: What was last given to `append`, by this run or the one that it goes on from.
    """

    def __init__(self, folder: Path, names: Sequence[str], settings: dict[str, Any]) -> None:
        self._folder, self._names, self._settings = folder, names, settings
        self._sizes, self.state = [0] * len(names), dict[str, Any]()
        if (folder / REPORT).exists():
            raise InputError(f"{folder} already holds a finished pass: name another folder")
        if (folder / PROGRESS).exists():
            self._resume()
        elif taken := [name for name in names if (folder / name).exists()]:
            raise InputError(f"{folder} already holds {taken[0]}: name another folder")
        processes.on_first(self._rewind)

    def _resume(self) -> None:
        path = self._folder / PROGRESS
        try:
            stored = json.loads(path.read_bytes())
            before, self._sizes, self.state = stored["settings"], stored["sizes"], stored["state"]
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{path} is not the progress of a pass: name another folder"
            ) from error
        differences = [
            f"{key} is {self._settings.get(key)}, not {before.get(key)}"
            for key in before | self._settings
            if before.get(key) != self._settings.get(key)
        ]
        if differences:
            raise InputError(f"{self._folder} holds part of another pass: {'; '.join(differences)}")

    def _partial(self, name: str) -> Path:
        return self._folder / f"{name}.partial"

    def _rewind(self) -> None:
        """Takes back whatever was done after the last note."""
        for name, size in zip(self._names, self._sizes, strict=True):
            if (self._folder / name).exists():
                (self._folder / name).replace(self._partial(name))
            with self._partial(name).open("ab") as file:
                if file.tell() < size:
                    raise InputError(f"{file.name} has lost lines: name another folder")
                file.truncate(size)
        self._note()

    def _note(self) -> None:
        progress = {"settings": self._settings, "sizes": self._sizes, "state": self.state}
        write_json(self._folder / PROGRESS, progress)

    def append(self, lines: Sequence[Iterable[str]], state: dict[str, Any]) -> None:
        """Adds each file's lines, if any, and notes the state that they bring the pass to."""

        def write() -> None:
            for i, (name, some) in enumerate(zip(self._names, lines, strict=False)):
                with self._partial(name).open("ab") as file:
                    file.write("".join(some).encode())
                    file.flush()
                    os.fsync(file.fileno())
                    self._sizes[i] = file.tell()
            self._note()

        self.state = state
        processes.on_first(write)

    def finish(self, report: dict[str, Any]) -> None:
        """Gives the files their names. The report comes last, and marks the pass as finished."""

        def write() -> None:
            for name in self._names:
                self._partial(name).replace(self._folder / name)
            write_json(self._folder / REPORT, report)
            (self._folder / PROGRESS).unlink()

        processes.on_first(write)
