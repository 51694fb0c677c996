"""Attention and the residual block. Every layer takes one sequence; `vmap` makes batches."""

import functools
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from mrctl_jax.models.dropout import Dropout
from mrctl_jax.models.sizes import Sizes

Linear = functools.partial(nn.Dense, use_bias=False)


class KeyValues(NamedTuple):
    """What attention looks at."""

    keys: Float[Array, "kv_heads seen depth"]
    values: Float[Array, "kv_heads seen depth"]

    def write(self, new: "KeyValues", position: Int[Array, ""]) -> "KeyValues":
        """These keys and values, with `new` in place from `position` on."""
        put = functools.partial(jax.lax.dynamic_update_slice_in_dim, start_index=position, axis=1)
        return jax.tree.map(put, self, new)


class Attention(nn.Module):
    """softmax(QKᵀ / √depth) V, where groups of query heads may share a key-value head."""

    sizes: Sizes

    def setup(self) -> None:
        self.query = Linear(self.sizes.width)
        self.key = Linear(self.sizes.kv_heads * self.sizes.depth)
        self.value = Linear(self.sizes.kv_heads * self.sizes.depth)
        self.output = Linear(self.sizes.width)

    def project(self, x: Float[Array, "seen width"]) -> KeyValues:
        """The keys and values of `x`."""
        shape = (len(x), self.sizes.kv_heads, self.sizes.depth)
        return KeyValues(*(f(x).reshape(shape).swapaxes(0, 1) for f in (self.key, self.value)))

    def __call__(
        self, x: Float[Array, "length width"], seen: KeyValues, mask: Bool[Array, "#length seen"]
    ) -> Float[Array, "length width"]:
        queries = self.query(x).reshape(len(x), self.sizes.kv_heads, -1, self.sizes.depth)
        scores = jnp.einsum("qhgd,hkd->hgqk", queries * self.sizes.depth**-0.5, seen.keys)
        weights = jax.nn.softmax(jnp.where(mask, scores, -1e9))
        mixed = jnp.einsum("hgqk,hkd->qhgd", weights, seen.values)
        return self.output(mixed.reshape(x.shape))


class Block(nn.Module):
    """Self-attention, attention over a source if there is one, then a feed-forward layer.

    Each is applied as `x + dropout(f(norm(x)))`, which trains without a warm-up.
    """

    sizes: Sizes

    def setup(self) -> None:
        self.self_norm, self.self_attention = nn.RMSNorm(), Attention(self.sizes)
        self.cross_norm, self.cross_attention = nn.RMSNorm(), Attention(self.sizes)
        self.mlp_norm = nn.RMSNorm()
        self.expand, self.contract = Linear(self.sizes.hidden), Linear(self.sizes.width)
        self.dropout = Dropout(self.sizes.dropout)

    def __call__(
        self,
        x: Float[Array, "length width"],
        mask: Bool[Array, "#length seen"],
        source: tuple[KeyValues, Bool[Array, " source"]] | None = None,
        past: tuple[KeyValues, Int[Array, ""]] | None = None,
    ) -> tuple[Float[Array, "length width"], KeyValues]:
        """The new `x` and all that it attended to. `past` is a cache and where `x` goes in it."""
        normed = self.self_norm(x)
        seen = self.self_attention.project(normed)
        if past is not None:
            cache, position = past
            seen = cache.write(seen, position)
        x += self.dropout(self.self_attention(normed, seen, mask))
        if source is not None:
            x += self.dropout(self.cross_attention(self.cross_norm(x), *source))
        return x + self.dropout(self.contract(nn.relu(self.expand(self.mlp_norm(x))))), seen


def _sinusoids(_key: Array, shape: tuple[int, int]) -> Float[Array, "length width"]:
    length, width = shape
    angles = np.arange(length)[:, None] * 300.0 ** -np.linspace(0, 1, width // 2)
    return jnp.asarray(np.hstack([np.sin(angles), np.cos(angles)]), jnp.float32)


class Embedding(nn.Module):
    """Token plus position. Positions are learned, from a sinusoidal start."""

    sizes: Sizes
    vocabulary: int
    max_length: int

    @nn.compact
    def __call__(
        self, tokens: Int[Array, " length"], positions: Int[Array, " length"]
    ) -> Float[Array, "length width"]:
        width = self.sizes.width
        words = nn.Embed(self.vocabulary, width, name="tokens")(tokens) * width**0.5
        places = self.param("positions", _sinusoids, (self.max_length, width))
        return Dropout(self.sizes.dropout)(words + jnp.asarray(places)[positions])
