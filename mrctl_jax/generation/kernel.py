"""The kernel: plans in, texts and verdicts out, all as arrays and in one compiled call."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Array, Bool, Int

from mrctl_jax.data.codec import Codec
from mrctl_jax.decoding import Decoder, Spread
from mrctl_jax.generation.writing import QUEUE, SLOTS, write_greedily
from mrctl_jax.models.transformer import Params
from mrctl_jax.storage import Network
from mrctl_jax.verification.trained import accepts


class Synthesized(NamedTuple):
    """A text for each plan, and whether the verifier accepts it."""

    texts: Int[Array | np.ndarray, "rows text"]
    accepted: Bool[Array | np.ndarray, " rows"]


def make_kernel(codec: Codec, generator: Network, verifier: Network) -> Spread[Synthesized]:
    """The function from rows of plans to greedy texts and verdicts, spread over all devices."""

    def synthesize_and_verify(
        params: tuple[Params, Params], plans: Int[Array, "rows plan"], count: Array, tile: int
    ) -> Synthesized:
        writer, reader = Decoder(generator.model, params[0]), Decoder(verifier.model, params[1])
        texts = write_greedily(writer, codec, plans, count, tile)
        accepted = accepts(reader, codec, plans, texts, count, tile=max(1, tile // 16))
        return Synthesized(texts, accepted)

    return Spread(
        synthesize_and_verify, (generator.params, verifier.params), tile=SLOTS, tiles=QUEUE
    )
