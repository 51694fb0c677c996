"""The trained generator as two realizers: greedy search and beam search."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from jaxtyping import Array

from mrctl_jax.data.codec import Codec
from mrctl_jax.decoding import Decoder, Spread
from mrctl_jax.generation.writing import QUEUE, SLOTS, write_beams, write_greedily
from mrctl_jax.models.transformer import Params
from mrctl_jax.plan import Plan
from mrctl_jax.storage import Network

GREEDY, BEAM = "greedy", "beam"


@dataclasses.dataclass(frozen=True)
class SearchRealizer:
    """A `Realizer` over a search from rows of plans to rows of candidates."""

    name: str
    codec: Codec
    search: Spread[Array]

    def realize(self, plans: Sequence[Plan]) -> list[list[str]]:
        """The different candidates for each plan, best first."""
        codec = self.codec
        plans = [codec.resolve(plan) for plan in plans]
        rows = codec.encode_plans(plans)
        found = np.asarray(self.search(rows))
        usable = codec.is_whole(rows[:, None], found)
        return [
            list(
                dict.fromkeys(codec.join(plan, codec.decode_words(t)) for t in texts[keep].tolist())
            )
            for plan, texts, keep in zip(plans, found, usable, strict=True)
        ]


def search_realizers(codec: Codec, generator: Network, beams: int) -> list[SearchRealizer]:
    """Greedy search, then beam search."""

    def greedy(params: Params, plans: Array, count: Array, tile: int) -> Array:
        return write_greedily(Decoder(generator.model, params), codec, plans, count, tile)[:, None]

    def beam(params: Params, plans: Array, count: Array, tile: int) -> Array:
        return write_beams(Decoder(generator.model, params), codec, plans, count, tile, beams)

    return [
        SearchRealizer(GREEDY, codec, Spread(greedy, generator.params, tile=SLOTS, tiles=QUEUE)),
        SearchRealizer(BEAM, codec, Spread(beam, generator.params, tile=12, tiles=8)),
    ]
