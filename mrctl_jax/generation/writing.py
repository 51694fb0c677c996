"""The generator's two searches, from rows of plans to rows of words."""

import jax.numpy as jnp
from jaxtyping import Array, Int

from mrctl_jax import devices
from mrctl_jax.data.codec import Codec
from mrctl_jax.decoding import Decoder, Sampling, beam_search, greedy_search, map_tiles
from mrctl_jax.models.sizes import Sizes
from mrctl_jax.special_tokens import PAD

QUEUE = 32  # times the slots; a shorter queue leaves more of them idle at its end


def slots_for(sizes: Sizes) -> int:
    """How many texts a core writes at once. More share each fetch of the weights.

    Where bfloat16 has halved that cost, wide keys and values had better stay in the core's cache.
    """
    wide = sizes.kv_heads * sizes.depth >= 128
    return 16 if wide and devices.cpu_has_bfloat16() and devices.on_cpu() else 64


def _spell_out(codec: Codec, tokens: Int[Array, "*rows steps"]) -> Int[Array, "*rows text"]:
    """Puts each phrase's words in its place. A text that grows too long loses its end."""
    spellings = jnp.pad(codec.phrasebook.spellings, ((0, codec.ordering.places), (0, 0)))
    sizes = (spellings != PAD).sum(axis=1)[tokens]
    ends, places = jnp.cumsum(sizes, axis=-1), jnp.arange(codec.writing_length)
    step = jnp.minimum((ends[..., None, :] <= places[:, None]).sum(axis=-1), tokens.shape[-1] - 1)
    token, first = (jnp.take_along_axis(x, step, axis=-1) for x in (tokens, ends - sizes))
    return jnp.where(places < ends[..., -1:], spellings[token, places - first], PAD)


def write_greedily(
    writer: Decoder,
    codec: Codec,
    plans: Int[Array, "rows plan"],
    count: Array,
    tile: int,
    sampling: Sampling | None = None,
) -> Int[Array, "rows text"]:
    """The greedy text of each of the first `count` plans, or with `sampling` a sampled one."""
    sources, starts = codec.ordering.sources(plans), codec.ordering.starts(plans)
    steps = codec.writing_steps
    tokens = greedy_search(
        writer, sources, starts, count, length=steps, slots=tile, sampling=sampling
    )
    return _spell_out(codec, tokens)


def write_beams(
    writer: Decoder,
    codec: Codec,
    plans: Int[Array, "rows plan"],
    count: Array,
    tile: int,
    beams: int,
) -> Int[Array, "rows beams text"]:
    """The texts that a beam finds for each of the first `count` plans, best first."""

    def some(rows: Int[Array, "tile plan"]) -> Int[Array, "tile beams text"]:
        sources, starts = codec.ordering.sources(rows), codec.ordering.starts(rows)
        steps = codec.writing_steps
        tokens, scores = beam_search(writer, sources, starts, length=steps, beams=beams)
        return _spell_out(codec, jnp.where(jnp.isfinite(scores)[..., None], tokens, PAD))

    return map_tiles(some, plans, count, tile)
