"""Orbax checkpoints. Each holds all that a run needs to go on, its best weights included."""

import logging
import shutil
from pathlib import Path
from typing import NamedTuple

import jax
import numpy as np
import orbax.checkpoint as ocp
from jaxtyping import Float

from mrctl_jax import processes
from mrctl_jax.errors import InputError
from mrctl_jax.models.transformer import Params, Transformer
from mrctl_jax.training.step import State

_KEPT = 2
_log = logging.getLogger(__name__)


class Progress(NamedTuple):
    """A run so far: its state, its best weights, their validation loss and their epoch."""

    state: State
    best: Params
    best_loss: float
    best_epoch: int


def _checkpointer() -> ocp.Checkpointer:
    """One that waits for no other process: each has the whole state."""
    own = jax.process_index()
    alone = ocp.options.MultiprocessingOptions(own, {own}, barrier_sync_key_prefix=str(own))
    handler = ocp.PyTreeCheckpointHandler(multiprocessing_options=alone)
    return ocp.Checkpointer(handler, multiprocessing_options=alone)


def _reason(error: Exception) -> str:
    return str(error).partition("\n")[0][:200]


def _steps(folder: Path) -> list[Path]:
    """The finished checkpoints, oldest first. Orbax gives one its number only when it is whole."""
    return sorted((p for p in folder.glob("*") if p.name.isdigit()), key=lambda p: int(p.name))


def _restore(path: Path, like: object, partial: bool = False) -> dict:
    def check(stored: Float[np.ndarray, "..."], needed: Float[np.ndarray, "..."]) -> None:
        if np.shape(stored) != np.shape(needed):
            raise ValueError(f"a weight has shape {np.shape(stored)}, not {np.shape(needed)}")

    as_numpy = jax.tree.map(lambda _: ocp.RestoreArgs(restore_type=np.ndarray), like)
    arguments = ocp.args.PyTreeRestore(like, restore_args=as_numpy, partial_restore=partial)
    try:
        restored = _checkpointer().restore(path.resolve(), args=arguments)
        jax.tree.map(check, restored, like)
    except Exception as error:  # Orbax raises plain Exception for a damaged array
        reason = _reason(error)
        raise InputError(
            f"{path} is damaged or is another model's checkpoint ({reason})"
        ) from error
    return restored


def save(folder: Path, progress: Progress) -> None:
    """Writes a checkpoint named after its step, then removes all but the newest two."""
    path = folder.resolve() / str(int(progress.state.step))

    def write() -> None:
        for unfinished in folder.glob("*.orbax-checkpoint-tmp*"):
            shutil.rmtree(unfinished)
        orbax_log = logging.getLogger("absl")
        was_disabled, orbax_log.disabled = orbax_log.disabled, True  # it logs what it then raises
        try:
            _checkpointer().save(path, jax.tree.map(np.asarray, progress._asdict()), force=True)
        except (OSError, ValueError) as error:  # TensorStore's errors are ValueError
            raise InputError(
                f"cannot write {path}; if the disk is full, make room and run the same command "
                f"again ({_reason(error)})"
            ) from error
        finally:
            orbax_log.disabled = was_disabled
        # Any after this one were passed over as damaged.
        steps = _steps(folder)
        kept = [step for step in steps if int(step.name) <= int(path.name)][-_KEPT:]
        for step in set(steps) - set(kept):
            shutil.rmtree(step)

    processes.on_first(write)


def resume(folder: Path, fresh: Progress) -> Progress:
    """The newest checkpoint that is not damaged, or `fresh` if there are none at all."""
    steps = _steps(folder)
    for path in reversed(steps):
        try:
            return Progress(**_restore(path, jax.tree.map(np.asarray, fresh._asdict())))
        except InputError as error:
            if path == steps[0]:
                raise
            _log.warning("%s; going on from the one before it", error)
    return fresh


def weights(path: Path, model: Transformer) -> Params:
    """The weights at the step of a checkpoint, averaged as they are for validation."""
    like = {"state": {"average": model.param_shapes()}}
    return _restore(path, like, partial=True)["state"]["average"]
