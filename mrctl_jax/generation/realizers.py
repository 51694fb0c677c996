"""The trained generator as three realizers: greedy search, beam search and sampling."""

import dataclasses
import functools
import zlib
from collections.abc import Callable, Sequence

import numpy as np
from jaxtyping import Array, Int

from mrctl_jax.data.codec import Codec, Rows
from mrctl_jax.decoding import Decoder, Spread
from mrctl_jax.generation.writing import QUEUE, SLOTS, write_beams, write_greedily
from mrctl_jax.models.transformer import Params
from mrctl_jax.plan import Plan
from mrctl_jax.storage import Network

GREEDY, BEAM, SAMPLE = "greedy", "beam", "sample"

Candidates = Int[np.ndarray, "rows candidates text"]


@dataclasses.dataclass(frozen=True)
class SearchRealizer:
    """A `Realizer` over a search from rows of plans to rows of candidates."""

    name: str
    codec: Codec
    search: Callable[[Rows], Candidates]

    def realize(self, plans: Sequence[Plan]) -> list[list[str]]:
        """The different candidates for each plan, best first."""
        codec = self.codec
        plans = [codec.resolve(plan) for plan in plans]
        rows = codec.encode_plans(plans)
        found = self.search(rows) if plans else np.zeros((0, 0, 0), int)
        usable = codec.is_usable(rows[:, None], found)
        return [
            list(
                dict.fromkeys(codec.join(plan, codec.decode_words(t)) for t in texts[keep].tolist())
            )
            for plan, texts, keep in zip(plans, found, usable, strict=True)
        ]


class Searches:
    """The compiled searches of one generator."""

    def __init__(self, codec: Codec, generator: Network, beams: int) -> None:
        decoder = functools.partial(Decoder, generator.model)

        def greedy(params: Params, plans: Array, count: Array, tile: int) -> Array:
            return write_greedily(decoder(params), codec, plans, count, tile)[:, None]

        def beam(params: Params, plans: Array, count: Array, tile: int) -> Array:
            return write_beams(decoder(params), codec, plans, count, tile, beams)

        def sample(params: Params, rows: Array, count: Array, tile: int) -> Array:
            return write_greedily(decoder(params), codec, rows[:, 1:], count, tile, rows[:, 0])

        self._codec, weights = codec, generator.params
        self._greedy = Spread(greedy, weights, tile=SLOTS, tiles=QUEUE, widths=codec.plan_widths)
        self._beam = Spread(beam, weights, tile=12, tiles=8)
        self._sample = Spread(sample, weights, tile=SLOTS // 4, tiles=QUEUE)

    def warm_up(self, plan: Int[np.ndarray, " plan"]) -> None:
        """Compiles the searches that follow the kernel on the ladder."""
        self._beam.warm_up(plan)
        self._sample.warm_up(np.append(1, plan))

    def realizers(self, draws: int, seed: int) -> list[SearchRealizer]:
        """Greedy search, beam search, and `draws` samples keyed by the plan and `seed` alone."""

        def sample(plans: Rows) -> Candidates:
            keys = [zlib.crc32(b"%d %b" % (seed, plan.tobytes())) for plan in plans]
            seeds = (np.array(keys)[:, None] + np.arange(draws)).ravel() % (2**31 - 1) + 1
            texts = self._sample(np.column_stack([seeds, plans.repeat(draws, axis=0)]))
            return np.asarray(texts).reshape(len(plans), draws, -1)

        return [
            SearchRealizer(GREEDY, self._codec, lambda plans: np.asarray(self._greedy(plans))),
            SearchRealizer(BEAM, self._codec, lambda plans: np.asarray(self._beam(plans))),
            SearchRealizer(SAMPLE, self._codec, sample),
        ]
