"""Attention and the residual block. Every layer takes one sequence; `vmap` makes batches."""

import functools
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from mrctl_jax.models.dropout import Dropout
from mrctl_jax.models.linear import Linear
from mrctl_jax.models.sizes import Sizes
from mrctl_jax.special_tokens import PAD


class KeyValues(NamedTuple):
    """What attention looks at, laid out as the right-hand operands of its two products."""

    keys: Float[Array, "kv_heads depth seen"]
    values: Float[Array, "kv_heads seen depth"]

    def write(self, new: "KeyValues", position: Int[Array, ""]) -> "KeyValues":
        """These keys and values, with `new` in place from `position` on."""
        put = functools.partial(jax.lax.dynamic_update_slice_in_dim, start_index=position)
        return KeyValues(put(self.keys, new.keys, axis=2), put(self.values, new.values, axis=1))


def _product(
    left: Float[Array, "kv_heads group length k"], right: Float[Array, "kv_heads k n"]
) -> Float[Array, "kv_heads group length n"]:
    """`einsum` may swap its operands, which would transpose the whole cache at each step."""
    return jax.lax.dot_general(left, right, (((3,), (1,)), ((0,), (0,))))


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
        keys, values = self.key(x).reshape(shape), self.value(x).reshape(shape)
        return KeyValues(keys.transpose(1, 2, 0), values.transpose(1, 0, 2))

    def __call__(
        self, x: Float[Array, "length width"], seen: KeyValues, mask: Bool[Array, "#length seen"]
    ) -> Float[Array, "length width"]:
        queries = self.query(x).reshape(len(x), self.sizes.kv_heads, -1, self.sizes.depth)
        scores = _product(queries.transpose(1, 2, 0, 3) * self.sizes.depth**-0.5, seen.keys)
        weights = jax.nn.softmax(jnp.where(mask, scores, -1e9).astype(jnp.float32))
        mixed = _product(weights.astype(x.dtype), seen.values)
        return self.output(mixed.transpose(2, 0, 1, 3).reshape(x.shape))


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


def _neighbour_scales(key: Array, shape: tuple[int, int]) -> Float[Array, "window width"]:
    """Random signs keep the places of a window apart. Nearer tokens start out louder."""
    distance = np.abs(np.arange(shape[0]) - shape[0] // 2)
    return jax.random.rademacher(key, shape, jnp.float32) * 0.6 ** distance[:, None]


class Embedding(nn.Module):
    """Token plus position. Positions are learned, from a sinusoidal start.

    With `context`, a depthwise convolution adds each token's neighbours. A small encoder then sees
    "is not" or "near <name>" at once, where attention would take long to learn to.
    """

    sizes: Sizes
    vocabulary: int
    max_length: int
    context: int = 0

    @nn.compact
    def __call__(
        self, tokens: Int[Array, " length"], positions: Int[Array, " length"]
    ) -> Float[Array, "length width"]:
        width = self.sizes.width
        words = nn.Embed(self.vocabulary, width, name="tokens")(tokens) * width**0.5
        if self.context:
            scales = self.param("neighbours", _neighbour_scales, (2 * self.context + 1, width))
            padded = jnp.pad(words * (tokens != PAD)[:, None], ((self.context,) * 2, (0, 0)))
            words = sum(scales[i] * padded[i : i + len(tokens)] for i in range(len(scales)))
        places = self.param("positions", _sinusoids, (self.max_length, width))
        return Dropout(self.sizes.dropout)(words + jnp.asarray(places)[positions])
