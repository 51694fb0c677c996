"""The trained generator as realizers: greedy search, beam search, sampling and consensus."""

import dataclasses
import functools
import zlib
from collections.abc import Callable, Sequence

import numpy as np
from jaxtyping import Array, Int

from mrctl_jax.data.codec import Codec, Rows
from mrctl_jax.decoding import Decoder, Sampling, Spread
from mrctl_jax.generation.consensus import agreement
from mrctl_jax.generation.writing import QUEUE, slots_for, write_beams, write_greedily
from mrctl_jax.models.transformer import Params
from mrctl_jax.plan import Plan
from mrctl_jax.storage import Network

GREEDY, BEAM, SAMPLE, CONSENSUS = "greedy", "beam", "sample", "consensus"

# Of the best token's probability. Rarer tokens are where texts go wrong, but a vote needs them.
_SAFE_SHARE, _FAIR_SHARE = 0.08, 0.01
_VOTED_AT_ONCE, _FINALISTS = 256, 8

type Candidates = Int[np.ndarray, "rows candidates text"]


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

        def sample(share: float, params: Params, rows: Array, count: Array, tile: int) -> Array:
            sampling = Sampling(rows[:, 0], share)
            return write_greedily(decoder(params), codec, rows[:, 1:], count, tile, sampling)

        self._codec, weights, slots = codec, generator.params, slots_for(generator.model.sizes)
        self._greedy = Spread(greedy, weights, tile=slots, tiles=QUEUE, widths=codec.plan_widths)
        self._beam = Spread(beam, weights, tile=12, tiles=8)
        self._sample, self._poll = (
            Spread(functools.partial(sample, share), weights, tile=slots, tiles=QUEUE)
            for share in (_SAFE_SHARE, _FAIR_SHARE)
        )

    def warm_up(self, plan: Int[np.ndarray, " plan"], *, consensus: bool) -> None:
        """Compiles the searches that the ladder has beside the kernel."""
        self._beam.warm_up(plan)
        for sampler in (self._sample, self._poll)[: 1 + consensus]:
            sampler.warm_up(np.append(1, plan))

    def realizers(self, draws: int, seed: int) -> list[SearchRealizer]:
        """Greedy search, beam search, and `draws` samples."""
        return [
            SearchRealizer(GREEDY, self._codec, lambda plans: np.asarray(self._greedy(plans))),
            SearchRealizer(BEAM, self._codec, lambda plans: np.asarray(self._beam(plans))),
            SearchRealizer(
                SAMPLE, self._codec, functools.partial(_draw, self._sample, draws, seed)
            ),
        ]

    def consensus(self, voters: int, seed: int) -> SearchRealizer:
        """The few of `voters` samples that agree most with all the others."""

        def finalists(texts: Int[np.ndarray, "voters text"]) -> Int[np.ndarray, "finalists text"]:
            ranked = texts[np.argsort(-agreement(self._codec.folded[texts]), kind="stable")]
            firsts = np.sort(np.unique(ranked, axis=0, return_index=True)[1])
            return ranked[np.resize(firsts, _FINALISTS)]

        def search(plans: Rows) -> Candidates:
            distinct, places = np.unique(plans, axis=0, return_inverse=True)
            slices = np.split(distinct, range(_VOTED_AT_ONCE, len(distinct), _VOTED_AT_ONCE))
            polls = (texts for some in slices for texts in _draw(self._poll, voters, seed, some))
            return np.stack([finalists(texts) for texts in polls])[places]

        return SearchRealizer(CONSENSUS, self._codec, search)


def _draw(sampler: Spread[Array], draws: int, seed: int, plans: Rows) -> Candidates:
    """Samples that are keyed by the plan and `seed` alone."""
    keys = [zlib.crc32(b"%d %b" % (seed, plan.tobytes())) for plan in plans]
    seeds = (np.array(keys)[:, None] + np.arange(draws)).ravel() % (2**31 - 1) + 1
    texts = sampler(np.column_stack([seeds, plans.repeat(draws, axis=0)]))
    return np.asarray(texts).reshape(len(plans), draws, -1)
