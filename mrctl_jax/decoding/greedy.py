"""Greedy search over a queue: a row that ends hands its slot to the next, so none waits."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from mrctl_jax.decoding.guessing import Drafts, guess
from mrctl_jax.decoding.step import Decoder
from mrctl_jax.models.transformer import Cache, Memory
from mrctl_jax.special_tokens import END, PAD

_COPIES = 16  # that would fill all slots. About one slot in twenty is fresh at a step.


class Sampling(NamedTuple):
    """Each row's seed, and the least share of the best token's probability that a draw may have."""

    seeds: Int[Array, " rows"]
    least_share: float


class _Read(NamedTuple):
    """The last few sources that were encoded, and the row after them."""

    memory: Memory  # each array has a leading axis of rows
    end: Int[Array, ""]


class _State(NamedTuple):
    row: Int[Array, " slots"]  # what each slot works on; `count` or more if it is idle
    position: Int[Array, " slots"]
    cache: Cache  # each array has a leading axis of slots
    memory: Memory  # likewise
    read: _Read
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
    state: _State, fresh: Bool[Array, " slots"], read_on: Callable[[_Read], _Read]
) -> tuple[Memory, _Read]:
    """Copies the memory of each fresh slot's row. Gathering all at each step would cost more."""
    slots, total = len(fresh), fresh.sum()
    order = jnp.argsort(~fresh)  # which has their rows in rising order

    def copy(carried: tuple[Array, Memory, _Read]) -> tuple[Array, Memory, _Read]:
        done, memory, read = carried
        turns = done + jnp.arange(-(-slots // _COPIES))
        rows = state.row[order[turns]]
        read = jax.lax.while_loop(lambda read: read.end <= rows[0], read_on, read)
        ready = (turns < total) & (rows < read.end)

        def put(own: Array, queued: Array) -> Array:
            places = jnp.where(ready, order[turns], slots)
            return own.at[places].set(queued[rows - read.end], mode="drop")

        return done + ready.sum(), jax.tree.map(put, memory, read.memory), read

    initial = jnp.int32(0), state.memory, state.read
    return jax.lax.while_loop(lambda carried: carried[0] < total, copy, initial)[1:]


def greedy_search(
    decoder: Decoder,
    sources: Int[Array, "rows source"],
    starts: Int[Array, "rows given"],
    count: Int[Array, ""],
    *,
    length: int,
    slots: int,
    sampling: Sampling | None = None,
    drafts: Drafts | None = None,
    read_at_once: int | None = None,
) -> Int[Array, "rows length"]:
    """Takes the likeliest token at each step, for the first `count` rows.

    Args:
        decoder: The model.
        sources: What it reads. The number of rows is a multiple of `slots` and `read_at_once`.
        starts: The first tokens of each result, one at least, padded.
        count: How many rows are in use.
        length: The width of a result. One that does not fit has no `END`.
        slots: How many rows are decoded at once.
        sampling: If given, tokens are drawn instead, by the row's seed alone.
        drafts: If given, each step also checks guesses from them. The results are the same.
        read_at_once: How many sources are encoded together, if not `slots`. That is done only as
            slots need them, so a long queue takes no memory.
    """
    guesses = drafts.guesses if drafts else 0
    encode, at_once = jax.jit(jax.vmap(decoder.encode)), read_at_once or slots

    def read_on(read: _Read) -> _Read:
        rows = jax.lax.dynamic_slice_in_dim(sources, read.end, at_once)
        return _Read(encode(rows), read.end + at_once)

    def blank(rows: int) -> Memory:
        shapes = encode.eval_shape(sources[:at_once])
        return jax.tree.map(lambda x: jnp.zeros((rows, *x.shape[1:]), x.dtype), shapes)

    def advance(state: _State) -> _State:
        memory, read = _refill(state, (state.position == 0) & (state.row < count), read_on)
        row = jnp.minimum(state.row, len(sources) - 1)
        places = state.position[:, None] + jnp.arange(1, guesses + 2)
        tried = state.tokens[row, state.position, None]
        if drafts:
            some = drafts.tokens[row], state.tokens[row], state.position
            tried = jnp.hstack([tried, jax.vmap(functools.partial(guess, count=guesses))(*some)])
        # A slot's cache is never cleared: a token does not look past its own position.
        logits, cache = jax.vmap(decoder.step)(memory, state.cache, tried, state.position)
        if sampling is not None:
            draw = jax.vmap(jax.vmap(_perturb, (0, None, 0, None)), (0, 0, 0, None))
            logits = draw(logits, sampling.seeds[row], places - 1, sampling.least_share)
        given = state.tokens[row[:, None], places]
        chosen = jnp.where(given == PAD, argmax(logits), given)

        # A choice counts if every guess before it was right.
        is_last = (chosen == END) | (places == length - 1)
        is_right = (chosen[:, :-1] == tried[:, 1:]) & ~is_last[:, :-1]
        counts = jnp.pad(jnp.cumprod(is_right, axis=1), ((0, 0), (1, 0)), constant_values=1) > 0
        written = jnp.where(counts & (state.row < count)[:, None], row[:, None], len(sources))
        tokens = state.tokens.at[written, places].set(chosen, mode="drop")

        ended, position = (is_last & counts).any(axis=1), state.position + counts.sum(axis=1)
        row = jnp.where(ended, state.queued + jnp.cumsum(ended) - 1, state.row)
        queued = state.queued + ended.sum()
        return _State(row, jnp.where(ended, 0, position), cache, memory, read, queued, tokens)

    initial = _State(
        row=jnp.arange(slots),
        position=jnp.zeros(slots, jnp.int32),
        cache=decoder.empty_caches(slots, length + guesses),
        memory=blank(slots),
        read=_Read(blank(at_once), jnp.int32(0)),
        queued=jnp.int32(slots),
        tokens=jnp.pad(starts, ((0, 0), (0, length - starts.shape[1]))),
    )
    return jax.lax.while_loop(lambda state: (state.row < count).any(), advance, initial).tokens
