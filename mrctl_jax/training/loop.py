"""Epochs, validation, early stopping and resuming."""

import itertools
import logging
import math
import time
from collections.abc import Iterable
from pathlib import Path

import jax
import numpy as np
import tensorboardX
import tqdm

from mrctl_jax import devices
from mrctl_jax.data.batches import Batches, Pairs
from mrctl_jax.errors import InputError
from mrctl_jax.storage import Network
from mrctl_jax.training import checkpoints
from mrctl_jax.training.checkpoints import Progress
from mrctl_jax.training.interrupts import deferred_signals
from mrctl_jax.training.recipe import Recipe
from mrctl_jax.training.step import Loss, initial_state, shard, train_step, validation_step

# Reading a loss waits for the devices, so the host reads them only after this many steps.
_CPU_STRIDE, _ACCELERATOR_STRIDE = 8, 64
_log = logging.getLogger(__name__)


def _per_token(losses: Iterable[Loss]) -> float:
    totals, tokens = zip(*jax.device_get(list(losses)), strict=True)
    return float(sum(totals) / sum(tokens))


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

    Checkpoints go to `workdir/checkpoints/name` after each epoch, and on Ctrl-C or SIGTERM. A call
    that finds one goes on from it. Scalars go to `workdir/tensorboard/name`.
    """
    model, folder = start.model, workdir / "checkpoints" / name
    batches = Batches.of(train, recipe.batch_size, recipe.shapes)
    held_out = Batches.of(validation, recipe.batch_size, min(2, recipe.shapes))
    fresh = Progress(initial_state(recipe, start.params), start.params, math.inf, 0)
    state, best, best_loss, best_epoch = checkpoints.resume(folder, fresh)
    state, key = devices.replicate((state, jax.random.key(seed)))
    step, validate = train_step(model, recipe), validation_step(model)
    stride = _CPU_STRIDE if devices.on_cpu() else _ACCELERATOR_STRIDE

    with (
        tensorboardX.SummaryWriter(str(workdir / "tensorboard" / name)) as scalars,
        deferred_signals() as signals,
    ):
        finished, skipped = divmod(int(state.step), len(batches))
        while finished < min(recipe.epochs, best_epoch + recipe.patience) and not signals:
            label, began = f"{name}, epoch {finished + 1}", time.monotonic()
            remaining = itertools.islice(batches.epoch((seed, finished)), skipped, None)
            with tqdm.tqdm(None, label, len(batches), False, initial=skipped, disable=None) as bar:
                while not signals and (some := list(itertools.islice(remaining, stride))):
                    losses = []
                    for batch in some:
                        state, loss = step(state, shard(batch), key)
                        losses.append(loss)
                    if not math.isfinite(mean := _per_token(losses)):
                        raise InputError(f"{label}: the loss is {mean}; lower the learning rate")
                    scalars.add_scalar("loss/train", mean, int(state.step))
                    bar.set_postfix(loss=f"{mean:.3f}", refresh=False)
                    bar.update(len(some))

            finished, skipped = divmod(int(state.step), len(batches))
            if not skipped:
                mean = _per_token(validate(state.average, shard(b)) for b in held_out.epoch([0]))
                scalars.add_scalar("loss/validation", mean, int(state.step))
                _log.info(
                    "%s: validation loss %.4f (%.0f s)", label, mean, time.monotonic() - began
                )
                if mean < best_loss:
                    best, best_loss, best_epoch = (
                        jax.tree.map(np.array, state.average),
                        mean,
                        finished,
                    )
            checkpoints.save(folder, Progress(state, best, best_loss, best_epoch))
    return Network(model, best)
