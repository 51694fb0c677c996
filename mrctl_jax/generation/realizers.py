"""The trained generator as two realizers: greedy search and beam search."""

import abc
from collections.abc import Sequence

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Int

from mrctl_jax.data.codec import Codec
from mrctl_jax.decoding import Decoder, Spread, beam_search, greedy_search, map_tiles
from mrctl_jax.generation.kernel import QUEUE, SLOTS
from mrctl_jax.models.transformer import Params
from mrctl_jax.plan import Plan
from mrctl_jax.special_tokens import PAD, START
from mrctl_jax.storage import Network


class _SearchRealizer(abc.ABC):
    def __init__(self, codec: Codec, network: Network, tile: int, tiles: int) -> None:
        def search(params: Params, plans: Array, count: Array, tile: int) -> Array:
            return self._search(Decoder(network.model, params), plans[:, 1:], count, tile)

        self._codec = codec
        self._spread = Spread(search, network.params, tile, tiles)

    @abc.abstractmethod
    def _search(
        self, decoder: Decoder, sources: Int[Array, "rows plan"], count: Array, tile: int
    ) -> Int[Array, "rows candidates text"]: ...

    def realize(self, plans: Sequence[Plan]) -> list[list[str]]:
        """The candidates for each plan, best first."""
        codec = self._codec
        plans = [codec.resolve(plan) for plan in plans]
        rows = codec.encode_plans(plans)
        found = np.asarray(self._spread(rows))
        usable = codec.is_whole(rows[:, None], found)
        return [
            [codec.join(plan, codec.decode_words(text)) for text in texts[keep].tolist()]
            for plan, texts, keep in zip(plans, found, usable, strict=True)
        ]


class GreedyRealizer(_SearchRealizer):
    """The likeliest word at each step."""

    name = "greedy"

    def __init__(self, codec: Codec, network: Network) -> None:
        super().__init__(codec, network, tile=SLOTS, tiles=QUEUE)

    def _search(self, decoder: Decoder, sources: Array, count: Array, tile: int) -> Array:
        starts, length = jnp.full(len(sources), START), self._codec.writing_length
        return greedy_search(decoder, sources, starts, count, length=length, slots=tile)[:, None]


class BeamRealizer(_SearchRealizer):
    """The likeliest texts that a beam finds."""

    name = "beam"

    def __init__(self, codec: Codec, network: Network, beams: int) -> None:
        super().__init__(codec, network, tile=12, tiles=8)
        self._beams = beams

    def _search(self, decoder: Decoder, sources: Array, count: Array, tile: int) -> Array:
        def some(sources: Array) -> Array:
            length = self._codec.writing_length
            tokens, scores = beam_search(decoder, sources, length=length, beams=self._beams)
            return jnp.where(jnp.isfinite(scores)[..., None], tokens, PAD)

        return map_tiles(some, sources, count, tile)
