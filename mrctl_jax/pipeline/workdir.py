"""A run's workdir: one config, and a record of the finished stages."""

import dataclasses
import hashlib
import json
from pathlib import Path

from mrctl_jax import processes
from mrctl_jax.errors import InputError
from mrctl_jax.files import write_json
from mrctl_jax.pipeline.settings import Settings, Tuning, from_config, leaves
from mrctl_jax.storage.parts import MANIFEST, Parts

# These never change what has been trained.
_FREE = ("stages", "data.source", "data.data_dir", "data.judge", "example")

# More epochs, or more voters, reopen a stage.
_REOPENS = {
    "consensus": "evaluate",
    "train.epochs": "tune",
    "verifier.train.epochs": "verifier",
    "generator.train.epochs": "generator",
    "verifier.retrain_epochs": "retrain",
    "generator.retrain_epochs": "retrain",
}


class Record:
    """`progress.json`: which corpus a run trains on, and which stages it has finished."""

    def __init__(self, workdir: Path, corpus: object) -> None:
        self._path = workdir / "progress.json"
        self._corpus = hashlib.sha256(
            json.dumps(corpus, default=str, sort_keys=True).encode()
        ).hexdigest()
        self.finished: list[str] = []
        if self._path.exists() and (workdir / MANIFEST).exists():
            try:
                stored = json.loads(self._path.read_bytes())
                same, self.finished = stored["corpus"] == self._corpus, stored["finished"]
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(f"{self._path} is damaged ({error!r})") from error
            if not same:
                raise InputError(f"{workdir} was trained on other data: name another workdir")
        self._save()

    def finish(self, stage: str) -> None:
        """Notes that a stage is done. Whatever was evaluated before it is out of date."""
        self.finished = [*(done for done in self.finished if done != "evaluate"), stage]
        self._save()

    def reopen(self, stages: set[str]) -> None:
        """Notes that stages have more to do."""
        self.finished = [done for done in self.finished if done not in stages]
        self._save()

    def _save(self) -> None:
        content = {"corpus": self._corpus, "finished": self.finished}
        processes.on_first(lambda: write_json(self._path, content))


def adopt(directory: Parts, settings: Settings | Tuning, record: Record) -> None:
    """Makes `settings` those of an existing run, or raises `InputError` with what differs.

    A stage may get more epochs, unless pairs have been synthesized with its weights.
    """
    config = dataclasses.asdict(settings)
    before = dict(leaves(dataclasses.asdict(from_config(directory.config))))
    refused, reopened = [], set()
    for key, value in leaves(config):
        if key in _FREE or value == before[key]:
            continue
        if key not in _REOPENS or value < before[key]:
            refused.append(f"{key} is {value!r}, not {before[key]!r}")
        elif _REOPENS[key] in ("verifier", "generator") and "augment" in record.finished:
            refused.append(
                f"{key} cannot grow from {before[key]} once augment has used the weights"
            )
        else:
            reopened.add(_REOPENS[key])
    if refused:
        raise InputError(f"{directory.path} holds a run with another config: {'; '.join(refused)}")
    record.reopen(reopened)
    processes.on_first(lambda: directory.save_config(config))
