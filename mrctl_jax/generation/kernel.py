"""The kernel: plans in, texts and verdicts out, all as arrays and in one compiled call."""

import functools
from typing import NamedTuple

import numpy as np
from jaxtyping import Array, Bool, Int

from mrctl_jax.data.codec import Codec
from mrctl_jax.decoding import Decoder, Spread
from mrctl_jax.generation.writing import QUEUE, slots_for, write_greedily
from mrctl_jax.models.transformer import Params, Transformer
from mrctl_jax.storage import Network
from mrctl_jax.verification.trained import accepts


class Synthesized(NamedTuple):
    """A text for each plan, and whether the verifier accepts it."""

    texts: Int[Array | np.ndarray, "rows text"]
    accepted: Bool[Array | np.ndarray, " rows"]


def synthesize_and_verify(
    codec: Codec,
    models: tuple[Transformer, Transformer],
    params: tuple[Params, Params],
    plans: Int[Array, "rows plan"],
    count: Int[Array, ""],
    tile: int,
) -> Synthesized:
    """The work of one device, given the generator and then the verifier."""
    writer, reader = map(Decoder, models, params)
    texts = write_greedily(writer, codec, plans, count, tile)
    read_at_once = max(min(tile, 16), tile // 16)
    return Synthesized(texts, accepts(reader, codec, plans, texts, count, tile=read_at_once))


def make_kernel(codec: Codec, generator: Network, verifier: Network) -> Spread[Synthesized]:
    """The function from rows of plans to greedy texts and verdicts, spread over all devices."""
    work = functools.partial(synthesize_and_verify, codec, (generator.model, verifier.model))
    params = generator.params, verifier.params
    return Spread(work, params, slots_for(generator.model.sizes), QUEUE, widths=codec.plan_widths)
