"""The training step and the validation step, each mapped over all devices."""

import functools
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float, Int

from mrctl_jax import devices, processes
from mrctl_jax.data.batches import Pairs
from mrctl_jax.models.transformer import Params
from mrctl_jax.special_tokens import PAD, START
from mrctl_jax.training.recipe import Recipe

# A CPU core sums gradients over slices of this many examples, whose activations stay in its cache.
_CPU_SLICE = 8


class State(NamedTuple):
    """All that a step changes."""

    step: Int[Array, ""]
    params: Params
    average: Params
    optimizer: optax.OptState


class Loss(NamedTuple):
    """Summed cross-entropy, and the number of tokens that it is summed over."""

    total: Float[Array, ""]
    tokens: Int[Array, ""]


@functools.partial(jax.jit, static_argnums=0)
def initial_state(recipe: Recipe, params: Params) -> State:
    """The state before the first step."""
    return State(jnp.zeros((), jnp.int32), params, params, recipe.optimizer().init(params))


def shard(batch: Pairs) -> Pairs:
    """This process's part of a batch, as [devices, slices, examples, length], padded."""
    count = len(processes.all_devices())
    each = -(-len(batch.source) // count)
    width = min(each, _CPU_SLICE) if devices.on_cpu() else each
    filler = ((0, -len(batch.source) % (count * width)), (0, 0))
    sides = (np.pad(side, filler).reshape(count, -1, width, side.shape[1]) for side in batch)
    return processes.own_part(Pairs(*sides))


def _on_all(step: Callable, **options: Any) -> Callable:
    return jax.pmap(step, devices.AXIS, out_axes=None, devices=processes.all_devices(), **options)


def _loss(
    model: nn.Module,
    params: Params,
    batch: Pairs,
    keys: Array | None = None,
    smoothing: float = 0,
) -> Loss:
    def logits(example: Pairs, key: Array | None) -> Float[Array, "target vocabulary"]:
        rngs = None if key is None else {"dropout": key}
        return model.apply(params, example.source, example.target[:-1], rngs=rngs)  # type: ignore[return-value]

    labels, scores = batch.target[:, 1:], jax.vmap(logits)(batch, keys)
    losses = optax.softmax_cross_entropy_with_integer_labels(scores, labels)
    if smoothing:
        losses += smoothing * (jax.nn.logsumexp(scores, axis=-1) - scores.mean(axis=-1) - losses)
    given = jax.lax.cumsum((labels == START).astype(int), axis=1, reverse=True) > 0
    counted = (labels != PAD) & ~given  # what stands before a start token is never predicted
    return Loss(jnp.sum(losses, where=counted), jnp.sum(counted))


@functools.cache
def train_step(model: nn.Module, recipe: Recipe) -> Callable[..., tuple[State, Loss]]:
    """The compiled `(state, frozen weights, sharded batch, seed) -> (state, loss)`."""

    def objective(params: Params, frozen: Params, batch: Pairs, keys: Array) -> tuple:
        return tuple(_loss(model, params | frozen, batch, keys, recipe.smoothing))

    def step(state: State, frozen: Params, batch: Pairs, seed: Array) -> tuple[State, Loss]:
        def add_slice(sums: tuple[Loss, Params], item: tuple[Pairs, Array]) -> tuple[tuple, None]:
            loss, grads = jax.value_and_grad(objective, has_aux=True)(weights, frozen, *item)
            return jax.tree.map(operator.add, sums, (Loss(*loss), grads)), None

        weights = devices.for_compute(state.params)
        key = jax.random.fold_in(jax.random.key(seed), state.step)
        keys = jax.random.split(key, (jax.lax.axis_size(devices.AXIS), *batch.source.shape[:2]))
        zeros = Loss(jnp.float32(0), jnp.int32(0)), optax.tree.zeros_like(state.params)
        sums, _ = jax.lax.scan(add_slice, zeros, (batch, keys[jax.lax.axis_index(devices.AXIS)]))

        # Summing before dividing gives each token the same weight, on whichever device it is.
        loss, grads = jax.lax.psum(sums, devices.AXIS)
        grads = optax.tree.scale(1 / loss.tokens, grads)
        updates, optimizer = recipe.optimizer().update(grads, state.optimizer, state.params)
        params = optax.apply_updates(state.params, updates)
        # The average starts with a short memory, so that it forgets the first weights.
        decay = jnp.minimum(recipe.average, state.step / (state.step + 9))
        average = optax.incremental_update(params, state.average, 1 - decay)
        return State(state.step + 1, params, average, optimizer), loss

    return _on_all(step, in_axes=(None, None, 0, None), donate_argnums=0)


@functools.cache
def validation_step(model: nn.Module) -> Callable[[Params, Pairs], Loss]:
    """The compiled `(params, sharded batch) -> loss`, without dropout."""

    def step(params: Params, batch: Pairs) -> Loss:
        losses = jax.lax.map(functools.partial(_loss, model, devices.for_compute(params)), batch)
        return jax.lax.psum(jax.tree.map(jnp.sum, losses), devices.AXIS)

    return _on_all(step, in_axes=(None, 0))
