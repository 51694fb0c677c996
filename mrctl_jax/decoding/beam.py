"""Beam search."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from mrctl_jax.decoding.step import Decoder
from mrctl_jax.models.transformer import Cache, Memory
from mrctl_jax.special_tokens import END, PAD


class _Beams(NamedTuple):
    tokens: Int[Array, "beams length"]
    scores: Float[Array, " beams"]
    ended: Bool[Array, " beams"]
    cache: Cache  # each array has a leading axis of beams


def beam_search(
    decoder: Decoder,
    sources: Int[Array, "rows source"],
    starts: Int[Array, "rows given"],
    *,
    length: int,
    beams: int,
) -> tuple[Int[Array, "rows beams length"], Float[Array, "rows beams"]]:
    """The `beams` likeliest results found for each source, best first, and their log-probabilities.

    Each begins with its row of `starts`, less the padding. A result that has ended keeps its place
    for as long as its score holds it. One that does not fit in `length` has no `END`. Places that
    nothing fills have a score of minus infinity.
    """

    def extend(memory: Memory, state: _Beams, position: Int[Array, ""]) -> _Beams:
        step = jax.vmap(decoder.step, in_axes=(None, 0, 0, None))
        logits, cache = step(memory, state.cache, state.tokens[:, position, None], position)
        logits, vocabulary = logits[:, 0], logits.shape[-1]
        given = state.tokens[:, position + 1, None]  # padding, once past the start
        forced = jnp.where(jnp.arange(vocabulary) == given, 0, -jnp.inf)
        gains = jnp.where(state.ended[:, None] | (given != PAD), forced, jax.nn.log_softmax(logits))
        scores, choices = jax.lax.top_k((state.scores[:, None] + gains).ravel(), beams)
        parent, token = jnp.divmod(choices, vocabulary)
        return _Beams(
            tokens=state.tokens[parent].at[:, position + 1].set(token),
            scores=scores,
            ended=state.ended[parent] | (token == END) | jnp.isneginf(scores),
            cache=jax.tree.map(lambda x: x[parent], cache),
        )

    def start(tokens: Int[Array, " given"]) -> _Beams:
        return _Beams(
            tokens=jnp.full((beams, length), PAD).at[:, : len(tokens)].set(tokens),
            scores=jnp.full(beams, -jnp.inf).at[0].set(0),
            ended=jnp.zeros(beams, bool),
            cache=decoder.empty_caches(beams, length),
        )

    # The loop is outside `vmap`: a mapped loop would select over the whole cache at each step.
    memories = jax.vmap(decoder.encode)(sources)
    _, found = jax.lax.while_loop(
        lambda loop: (loop[0] < length - 1) & ~loop[1].ended.all(),
        lambda loop: (loop[0] + 1, jax.vmap(extend, (0, 0, None))(memories, loop[1], loop[0])),
        (jnp.int32(0), jax.vmap(start)(starts)),
    )
    return found.tokens, found.scores
