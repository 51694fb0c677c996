"""T5 (Raffel et al., 2020): the one encoder-decoder, with relative positions and a shortlist.

It reads any token, but writes only those of a shortlist and those of its source. A target token
below the length of the shortlist is that entry of it. The tokens after those are the places of
the source. With the whole vocabulary as its shortlist, it is T5 as published.
"""

import math
from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from mrctl_jax.models.dropout import Dropout
from mrctl_jax.models.linear import Linear
from mrctl_jax.models.transformer import Memory, Transformer


class _Copies(NamedTuple):
    """The tokens of a source, their rows of the output layer, and which places may be written."""

    tokens: Int[Array, " source"]
    rows: Float[Array, "source width"]
    allowed: Bool[Array, " source"]


def _bucket(distance: Int[Array, "*shape"], buckets: int, farthest: int) -> Int[Array, "*shape"]:
    """Half of the buckets hold one distance each. The others grow geometrically."""
    exact = buckets // 2
    steps = jnp.log(jnp.maximum(distance, 1) / exact) / math.log(farthest / exact)
    far = exact + (steps * (buckets - exact) + 1e-4).astype(jnp.int32)  # past a rounding error
    return jnp.where(distance < exact, distance, jnp.minimum(far, buckets - 1))


class T5(Transformer):
    """`target.vocabulary` is the length of the shortlist. The embeddings are never trained.

    Attributes:
        tied: Whether the output layer is the embedding, scaled down.
        buckets: How many kinds of relative position there are.
        farthest: The distance from which all positions are alike.
    """

    tied: bool = True
    buckets: int = 32
    farthest: int = 128

    def setup(self) -> None:
        super().setup()
        table = (self.source.vocabulary, self.sizes.width)
        self.inputs = self.variable("frozen", "inputs", jnp.zeros, table).value
        self.outputs = (
            self.inputs if self.tied else self.variable("frozen", "outputs", jnp.zeros, table).value
        )
        listed = self.target.vocabulary
        self.shortlist = self.variable("frozen", "shortlist", jnp.zeros, listed, jnp.int32).value
        self.listed = Linear(listed)
        shape = (self.buckets, self.sizes.heads)
        self.encoder_offsets = self.param("encoder_offsets", nn.initializers.zeros, shape)
        self.decoder_offsets = self.param("decoder_offsets", nn.initializers.zeros, shape)
        self.dropout = Dropout(self.sizes.dropout)

    def as_target(self, source: Int[Array, " source"]) -> Int[Array, " source"]:
        """How each token of a source is written: as its shortlist entry, or its first place."""
        shortlist = jnp.asarray(self.shortlist)  # which is sorted
        entry = jnp.searchsorted(shortlist, source)
        first = jnp.argmax(source[:, None] == source, axis=1)
        return jnp.where(shortlist[entry] == source, entry, len(shortlist) + first)

    def encode(self, source: Int[Array, " source"]) -> Memory:
        """Reads a padded source. A token that is listed, or came before, is not copied."""
        allowed = self.as_target(source) == len(self.shortlist) + jnp.arange(len(source))
        rows = jnp.asarray(self.outputs)[source]
        return super().encode(source)._replace(tokens=_Copies(source, rows, allowed))

    def _embed(self, tokens: Array, positions: Array, memory: Memory | None = None) -> Array:
        if memory is not None:
            place = tokens - len(self.shortlist)
            listed = jnp.asarray(self.shortlist)[jnp.where(place < 0, tokens, 0)]
            tokens = jnp.where(place < 0, listed, memory.tokens.tokens[jnp.maximum(place, 0)])
        return self.dropout(jnp.asarray(self.inputs)[tokens])

    def _offsets(self, positions: Array, seen: int, causal: bool) -> Array:
        ahead = jnp.arange(seen) - positions[:, None]
        if causal:
            bucket = _bucket(jnp.maximum(-ahead, 0), self.buckets, self.farthest)
        else:
            half = self.buckets // 2
            bucket = half * (ahead > 0) + _bucket(jnp.abs(ahead), half, self.farthest)
        table = self.decoder_offsets if causal else self.encoder_offsets
        return jnp.asarray(table).T[:, bucket]

    def _logits(self, x: Float[Array, "length width"], memory: Memory) -> Array:
        x *= self.sizes.width**-0.5 if self.tied else 1
        copied = jnp.where(memory.tokens.allowed, x @ memory.tokens.rows.T, -1e4)
        return jnp.concatenate([self.listed(x), copied], axis=-1).astype(jnp.float32)
