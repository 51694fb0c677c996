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
from mrctl_jax.models.sizes import OWN_STYLE, Sizes, Style
from mrctl_jax.special_tokens import PAD

ACTIVATIONS = {
    "relu": nn.relu,
    "gelu": lambda x: x * (0.5 + 0.5 * jax.lax.erf(x * 0.5**0.5)),  # `nn.gelu`'s erfc is slower
    "gelu_new": nn.gelu,
}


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


def norm(style: Style) -> nn.Module:
    """The kind of norm that a style has."""
    return (nn.LayerNorm if style.centred else nn.RMSNorm)(style.epsilon)


class Attention(nn.Module):
    """softmax(QKᵀ / √depth + offsets) V, where groups of query heads may share a key-value head."""

    sizes: Sizes
    style: Style = OWN_STYLE

    def setup(self) -> None:
        self.depth = self.style.depth or self.sizes.depth
        linear = functools.partial(Linear, bias=self.style.centred)
        self.query = linear(self.sizes.heads * self.depth)
        self.key = linear(self.sizes.kv_heads * self.depth)
        self.value = linear(self.sizes.kv_heads * self.depth)
        self.output = linear(self.sizes.width)

    def project(self, x: Float[Array, "seen width"]) -> KeyValues:
        """The keys and values of `x`."""
        shape = (len(x), self.sizes.kv_heads, self.depth)
        keys, values = self.key(x).reshape(shape), self.value(x).reshape(shape)
        return KeyValues(keys.transpose(1, 2, 0), values.transpose(1, 0, 2))

    def __call__(
        self,
        x: Float[Array, "length width"],
        seen: KeyValues,
        mask: Bool[Array, "#length seen"],
        offsets: Float[Array, "heads length seen"] | None = None,
    ) -> Float[Array, "length width"]:
        queries = self.query(x).reshape(len(x), self.sizes.kv_heads, -1, self.depth)
        scale = self.depth**-0.5 if self.style.scaled else 1
        scores = _product(queries.transpose(1, 2, 0, 3) * scale, seen.keys)
        if offsets is not None:
            scores += offsets.reshape(scores.shape)
        weights = jax.nn.softmax(jnp.where(mask, scores, -1e9).astype(jnp.float32))
        self.sow("attention", "weights", weights)  # kept only where `apply` is asked for it
        mixed = _product(weights.astype(seen.values.dtype), seen.values)
        return self.output(mixed.transpose(2, 0, 1, 3).reshape(len(x), -1))


class Block(nn.Module):
    """Self-attention, attention over a source if there is one, then a feed-forward layer.

    By default each is applied as `x + dropout(f(norm(x)))`, which trains without a warm-up.
    """

    sizes: Sizes
    style: Style = OWN_STYLE

    def setup(self) -> None:
        sizes, style = self.sizes, self.style
        self.self_norm, self.self_attention = norm(style), Attention(sizes, style)
        self.cross_norm, self.cross_attention = norm(style), Attention(sizes, style)
        self.mlp_norm, self.contract = norm(style), Linear(sizes.width, style.centred)
        self.expand, self.gated = (Linear(sizes.hidden, style.centred) for _ in range(2))
        self.dropout = Dropout(sizes.dropout)

    def _before(self, layer_norm: nn.Module, x: Float[Array, "length width"]) -> Array:
        return x if self.style.norm_last else layer_norm(x)

    def _add(self, layer_norm: nn.Module, x: Float[Array, "length width"], change: Array) -> Array:
        x += self.dropout(change)
        return layer_norm(x) if self.style.norm_last else x

    def __call__(
        self,
        x: Float[Array, "length width"],
        mask: Bool[Array, "#length seen"],
        source: tuple[KeyValues, Bool[Array, " source"]] | None = None,
        past: tuple[KeyValues, Int[Array, ""]] | None = None,
        *,
        offsets: Float[Array, "heads length seen"] | None = None,
        places: Int[Array, " places"] | None = None,
    ) -> tuple[Float[Array, "length width"], KeyValues]:
        """The new `x` and all that it attended to.

        `past` is a cache and where `x` goes in it. With `places`, only those rows are worked out.
        """
        normed = self._before(self.self_norm, x)
        seen = self.self_attention.project(normed)
        if past is not None:
            cache, position = past
            seen = cache.write(seen, position)
        if places is not None:
            x, normed, mask = x[places], normed[places], mask[places]
        x = self._add(self.self_norm, x, self.self_attention(normed, seen, mask, offsets))
        if source is not None:
            normed = self._before(self.cross_norm, x)
            x = self._add(self.cross_norm, x, self.cross_attention(normed, *source))
        normed = self._before(self.mlp_norm, x)
        hidden = ACTIVATIONS[self.style.activation](self.expand(normed))
        if self.style.gated:
            hidden *= self.gated(normed)
        return self._add(self.mlp_norm, x, self.contract(hidden)), seen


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
