"""Epochs, validation, early stopping and resuming."""

import itertools
import logging
import math
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import jax
import numpy as np
import tqdm

from mrctl_jax import devices, processes
from mrctl_jax.data.batches import Batches, Pairs
from mrctl_jax.errors import InputError
from mrctl_jax.interrupts import deferred_signals
from mrctl_jax.storage import Network
from mrctl_jax.training import checkpoints
from mrctl_jax.training.checkpoints import Progress
from mrctl_jax.training.recipe import Recipe
from mrctl_jax.training.scalars import scalars
from mrctl_jax.training.step import Loss, initial_state, shard, train_step, validation_step

# Reading a loss waits for the devices, so the host reads them only after this many steps.
_CPU_STRIDE, _ACCELERATOR_STRIDE = 8, 64
_MOST_UNSAVED_STEPS = 1024
_log = logging.getLogger(__name__)


class DivergedError(InputError):
    """The loss or a weight is no longer a number. `best` has the best validated weights, if any."""

    def __init__(self, message: str, best: Network | None) -> None:
        super().__init__(message)
        self.best = best


def _per_token(losses: Iterable[Loss]) -> float:
    totals, tokens = zip(*jax.device_get(list(losses)), strict=True)
    return float(sum(totals) / sum(tokens))


def _strides(batches: Batches, step: int, seed: int, label: str) -> Iterator[list[Pairs]]:
    """The rest of the epoch that `step` is in, a few batches at a time, under a progress bar."""
    epoch, skipped = divmod(step, len(batches))
    remaining = itertools.islice(batches.epoch((seed, epoch)), skipped, None)
    stride = _CPU_STRIDE if devices.on_cpu() else _ACCELERATOR_STRIDE
    quiet = None if processes.is_first() else True
    with tqdm.tqdm(None, label, len(batches), False, initial=skipped, disable=quiet) as bar:
        while some := list(itertools.islice(remaining, stride)):
            yield some
            bar.update(len(some))


def fit(
    start: Network,
    recipe: Recipe,
    train: Pairs,
    validation: Pairs,
    *,
    workdir: Path,
    name: str,
    seed: int,
) -> Network:
    """Trains `start`, and returns it with the weights that had the lowest validation loss.

    Checkpoints go to `workdir/checkpoints/name` after each epoch, within long ones, and on Ctrl-C
    or SIGTERM. A call that finds one goes on from it. Scalars go to `workdir/tensorboard/name`.
    Only the collection `params` is trained.
    """
    model, folder = start.model, workdir / "checkpoints" / name
    batches = Batches.of(train, recipe.batch_size, recipe.shapes)
    held_out = Batches.of(validation, recipe.batch_size, min(2, recipe.shapes))
    trained = {"params": start.params["params"]}
    frozen = {name: part for name, part in start.params.items() if name not in trained}
    fresh = Progress(initial_state(recipe, trained), trained, math.inf, 0)
    state, best, best_loss, best_epoch = checkpoints.resume(folder, fresh)
    state, fixed, key = devices.replicate((state, frozen, np.uint32(seed % 2**32)))
    advance, validate = train_step(model, recipe), validation_step(model)
    step = saved = int(state.step)

    def require_finite(what: str, values: object) -> None:
        if not all(np.isfinite(value).all() for value in jax.tree.leaves(values)):
            kept = f"{folder / str(saved)} is the last good state" if saved else "nothing was saved"
            advice = "train in another workdir with a lower learning rate"
            raise DivergedError(
                f"{name}, step {step}: {what} is not a number; {kept}; {advice}",
                Network(model, best | frozen) if best_epoch else None,
            )

    with scalars(workdir / "tensorboard" / name) as write, deferred_signals() as interrupted:
        while (epoch := step // len(batches) + 1) <= min(
            recipe.epochs, best_epoch + recipe.patience
        ):
            label, began = f"{name}, epoch {epoch}", time.monotonic()
            for some in _strides(batches, step, seed, label):
                losses = []
                for batch in some:
                    state, loss = advance(state, fixed, shard(batch), key)
                    losses.append(loss)
                step += len(some)
                require_finite("the loss", mean := _per_token(losses))
                write("loss/train", mean, step)

                if ended := step % len(batches) == 0:
                    mean = _per_token(
                        validate(state.average | fixed, shard(b)) for b in held_out.epoch([0])
                    )
                    require_finite("the loss", mean)
                    write("loss/validation", mean, step)
                    seconds = time.monotonic() - began
                    _log.info("%s: validation loss %.4f (%.0f s)", label, mean, seconds)
                    if mean < best_loss:
                        best = jax.tree.map(np.array, state.average)
                        best_loss, best_epoch = mean, epoch
                if (stop := interrupted()) or ended or step - saved >= _MOST_UNSAVED_STEPS:
                    require_finite("a weight", state)
                    checkpoints.save(folder, Progress(state, best, best_loss, best_epoch))
                    saved = step
                if stop:
                    return Network(model, best | frozen)
    return Network(model, best | frozen)
