"""Running an `Encoder` over sequences of any length, packed into rows with next to no padding."""

import bisect
import functools
from collections.abc import Sequence
from typing import NamedTuple, cast

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from mrctl_jax.decoding.spread import Spread
from mrctl_jax.decoding.tiles import map_tiles
from mrctl_jax.models.encoder import CLASSES, MASKED, NEXT, Encoder
from mrctl_jax.models.transformer import Params

_WIDTH = 128  # of most rows: a wider one spends more on attention between strangers
_TOKENS_PER_SEQUENCE = 8  # at least, on average, where each has one place to read
_TILE, _TILES = 4, 8
_FIELDS = 4  # of a token: its id, its position, its kind, and what is asked there


class Query(NamedTuple):
    """A sequence, and what to read in it.

    Attributes:
        tokens: Its ids.
        places: Where to read, in rising order. One place, for `CLASSES` and `MASKED`.
        targets: For a head that predicts tokens, the one to score at each place.
        kinds: The type of each token, if not 0.
    """

    tokens: Sequence[int]
    places: Sequence[int]
    targets: Sequence[int] = ()
    kinds: Sequence[int] = ()


def _pack(lengths: dict[int, int], width: int, most: int) -> list[list[int]]:
    """Fills each row with the longest sequences that still fit, and at most `most` of them."""
    left, rows = sorted((length, i) for i, length in lengths.items()), []
    while left:
        room, row = width, list[int]()
        while len(row) < most and (fitting := bisect.bisect_left(left, (room + 1,))):
            length, i = left.pop(fitting - 1)
            row.append(i)
            room -= length
        rows.append(row)
    return rows


def _reads(model: Encoder, width: int) -> int:
    return width // _TOKENS_PER_SEQUENCE if model.head in (CLASSES, MASKED) else width


def _read(
    model: Encoder, params: Params, rows: Int[Array, "rows fields"], count: Array, tile: int
) -> Float[Array, "rows reads outputs"]:
    def one(row: Int[Array, " fields"]) -> Float[Array, "reads outputs"]:
        tokens, positions, kinds, asked = row.reshape(_FIELDS, -1)
        [places] = jnp.nonzero(asked, size=_reads(model, len(tokens)))
        logits = cast(Array, model.apply(params, tokens, positions, kinds, places, method="read"))
        if model.head not in (MASKED, NEXT):
            return jax.nn.log_softmax(logits)
        chosen = jnp.take_along_axis(logits, asked[places, None] - 1, axis=1)
        return chosen - jax.nn.logsumexp(logits, axis=1, keepdims=True)

    return map_tiles(jax.vmap(one), rows, count, tile)


class PackedReader:
    """Gives log-probabilities for each `Query`: of all classes or tags, or of its targets."""

    def __init__(self, model: Encoder, params: Params) -> None:
        self.model = model
        self._spread = Spread(functools.partial(_read, model), params, _TILE, _TILES)

    def __call__(self, queries: Sequence[Query]) -> list[Float[np.ndarray, "places outputs"]]:
        """The results in order. No sequence may be longer than the model's `max_length`."""
        by_width: dict[int, dict[int, int]] = {}
        for i, query in enumerate(queries):
            width = max(_WIDTH, 1 << (len(query.tokens) - 1).bit_length())
            by_width.setdefault(width, {})[i] = len(query.tokens)
        found: dict[int, np.ndarray] = {}
        for width, lengths in by_width.items():
            packs = _pack(lengths, width, _reads(self.model, width))
            rows = np.zeros((len(packs), _FIELDS, width), np.int32)
            for row, pack in zip(rows, packs, strict=True):
                for i in pack:
                    tokens, places, targets, kinds = queries[i]
                    own, row = row[:, : len(tokens)], row[:, len(tokens) :]
                    own[0], own[1], own[2] = tokens, np.arange(len(tokens)), kinds or 0
                    own[3, list(places)] = np.add(targets or 0, 1)
            for results, pack in zip(self._spread(rows.reshape(len(rows), -1)), packs, strict=True):
                ends = np.cumsum([len(queries[i].places) for i in pack])
                found.update(zip(pack, np.split(np.asarray(results), ends), strict=False))
        return [found[i] for i in range(len(queries))]
