"""Greedy search over a queue: a row that ends hands its slot to the next, so none waits."""

import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from mrctl_jax.decoding.step import Decoder
from mrctl_jax.decoding.tiles import map_tiles
from mrctl_jax.models.transformer import Cache, Memory
from mrctl_jax.special_tokens import END, PAD


class Sampling(NamedTuple):
    """Each row's seed, and the least share of the best token's probability that a draw may have."""

    seeds: Int[Array, " rows"]
    least_share: float


class _State(NamedTuple):
    row: Int[Array, " slots"]  # what each slot works on; `count` or more if it is idle
    position: Int[Array, " slots"]
    cache: Cache  # each array has a leading axis of slots
    memory: Memory  # likewise
    queued: Int[Array, ""]  # the next row to start
    tokens: Int[Array, "rows length"]


def argmax(logits: Float[Array, "*batch vocabulary"]) -> Int[Array, "*batch"]:
    """`jnp.argmax` over the last axis, as two plain reductions, which a CPU vectorises."""
    size = logits.shape[-1]
    is_best = logits == logits.max(axis=-1, keepdims=True)
    countdown = jnp.where(is_best, jnp.arange(size, 0, -1, dtype=jnp.float32), 1)
    return size - countdown.max(axis=-1).astype(jnp.int32)


def _perturb(
    logits: Float[Array, " vocabulary"],
    seed: Int[Array, ""],
    position: Int[Array, ""],
    least: float,
) -> Float[Array, " vocabulary"]:
    """Logits whose `argmax` is a sample, among the tokens not far less likely than the best."""
    noise = jax.random.gumbel(jax.random.fold_in(jax.random.key(seed), position), logits.shape)
    return jnp.where(logits >= logits.max() + math.log(least), logits + noise, -jnp.inf)


def _refill(
    slots: Memory, queue: Memory, fresh: Bool[Array, " slots"], row: Int[Array, " slots"]
) -> Memory:
    """Copies the memory of each fresh slot's row. Gathering all at each step would cost more."""
    order = jnp.argsort(~fresh)

    def copy(i: Int[Array, ""], slots: Memory) -> Memory:
        def put(own: Array, queued: Array) -> Array:
            return jax.lax.dynamic_update_index_in_dim(own, queued[row[order[i]]], order[i], 0)

        return jax.tree.map(put, slots, queue)

    return jax.lax.fori_loop(0, fresh.sum(), copy, slots)


def greedy_search(
    decoder: Decoder,
    sources: Int[Array, "rows source"],
    starts: Int[Array, "rows given"],
    count: Int[Array, ""],
    *,
    length: int,
    slots: int,
    sampling: Sampling | None = None,
) -> Int[Array, "rows length"]:
    """Takes the likeliest token at each step, for the first `count` rows.

    Args:
        decoder: The model.
        sources: What it reads. The number of rows is a multiple of `slots`.
        starts: The first tokens of each result, one at least, padded.
        count: How many rows are in use.
        length: The width of a result. One that does not fit has no `END`.
        slots: How many rows are decoded at once.
        sampling: If given, tokens are drawn instead, by the row's seed alone.
    """
    memories = map_tiles(jax.vmap(decoder.encode), sources, count, slots)

    def advance(state: _State) -> _State:
        row = jnp.minimum(state.row, len(sources) - 1)
        last = state.tokens[row, state.position]
        # A slot's cache is never cleared: a new row does not look past its own position.
        logits, cache = jax.vmap(decoder.step)(state.memory, state.cache, last, state.position)
        if sampling is not None:
            draw = jax.vmap(_perturb, (0, 0, 0, None))
            logits = draw(logits, sampling.seeds[row], state.position, sampling.least_share)
        position = state.position + 1
        given = state.tokens[row, position]
        token = jnp.where(given == PAD, argmax(logits), given)
        written = jnp.where(state.row < count, state.row, len(sources))
        tokens = state.tokens.at[written, position].set(token, mode="drop")

        ended = (token == END) | (position == length - 1)
        row = jnp.where(ended, state.queued + jnp.cumsum(ended) - 1, state.row)
        memory = _refill(state.memory, memories, ended & (row < count), row)
        queued = state.queued + ended.sum()
        return _State(row, jnp.where(ended, 0, position), cache, memory, queued, tokens)

    initial = _State(
        row=jnp.arange(slots),
        position=jnp.zeros(slots, jnp.int32),
        cache=decoder.empty_caches(slots, length),
        memory=jax.tree.map(lambda x: x[:slots], memories),
        queued=jnp.int32(slots),
        tokens=jnp.pad(starts, ((0, 0), (0, length - starts.shape[1]))),
    )
    return jax.lax.while_loop(lambda state: (state.row < count).any(), advance, initial).tokens
