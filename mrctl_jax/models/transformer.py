"""The one encoder-decoder: plan to text as the generator, text to plan as the verifier."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float, Int

from mrctl_jax.models.layers import Block, Embedding, KeyValues, norm
from mrctl_jax.models.linear import Linear
from mrctl_jax.models.sizes import OWN_STYLE, Side, Sizes, Style
from mrctl_jax.special_tokens import PAD

type Params = dict[str, Any]
type Cache = tuple[KeyValues, ...]


class Memory(NamedTuple):
    """An encoded source, as each decoder layer attends to it."""

    layers: tuple[KeyValues, ...]
    mask: Bool[Array, " source"]
    tokens: Any = None  # what a model that copies keeps of the source's own tokens


class Transformer(nn.Module):
    """A Transformer over one source and one target. It holds no state: the cache is an argument.

    Activations have the type of the embeddings that it is given. Softmax and logits are float32.
    """

    sizes: Sizes
    source: Side
    target: Side
    style: Style = OWN_STYLE

    def setup(self) -> None:
        sizes, style, source, target = self.sizes, self.style, self.source, self.target
        self.source_embedding = Embedding(
            sizes, source.vocabulary, source.max_length, sizes.context
        )
        self.target_embedding = Embedding(sizes, target.vocabulary, target.max_length)
        self.encoder = [Block(sizes, style) for _ in range(sizes.encoder_layers)]
        self.decoder = [Block(sizes, style) for _ in range(sizes.decoder_layers)]
        self.encoder_norm, self.decoder_norm = norm(style), norm(style)
        self.logits = Linear(target.vocabulary, bias=True)

    # The three methods that a pretrained family replaces.

    def _embed(self, tokens: Array, positions: Array, memory: Memory | None = None) -> Array:
        """The embeddings of a source, or with its `memory` of a target."""
        embedding = self.source_embedding if memory is None else self.target_embedding
        return embedding(tokens, positions)

    def _offsets(self, positions: Array, seen: int, causal: bool) -> Array | None:
        """What self-attention adds to its scores."""
        return None

    def _logits(self, x: Float[Array, "length width"], memory: Memory) -> Array:
        return self.logits(x)

    def __call__(
        self, source: Int[Array, " source"], target: Int[Array, " target"]
    ) -> Float[Array, "target vocabulary"]:
        """The logits of the token after each of `target`, in one teacher-forced pass."""
        return self.decode(self.encode(source), target)[0]

    def encode(self, source: Int[Array, " source"]) -> Memory:
        """Reads a padded source."""
        mask, positions = source != PAD, jnp.arange(len(source))
        x, offsets = self._embed(source, positions), self._offsets(positions, len(source), False)
        for block in self.encoder:
            x, _ = block(x, mask, offsets=offsets)
        x = self.encoder_norm(x)
        return Memory(tuple(block.cross_attention.project(x) for block in self.decoder), mask)

    def decode(
        self,
        memory: Memory,
        tokens: Int[Array, " length"],
        cache: Cache | None = None,
        start: Int[Array, ""] | int = 0,
    ) -> tuple[Float[Array, "length vocabulary"], Cache]:
        """Logits after each of `tokens`, which follow the `start` tokens that `cache` holds."""
        positions = start + jnp.arange(len(tokens))
        seen = len(tokens) if cache is None else cache[0].values.shape[1]
        mask = jnp.arange(seen) <= positions[:, None]
        x, offsets = self._embed(tokens, positions, memory), self._offsets(positions, seen, True)
        updated = []
        for i, block in enumerate(self.decoder):
            past = None if cache is None else (cache[i], positions[0])
            x, layer = block(x, mask, (memory.layers[i], memory.mask), past, offsets=offsets)
            updated.append(layer)
        return self._logits(self.decoder_norm(x), memory), tuple(updated)

    @nn.nowrap
    def empty_cache(self, length: int, dtype: DTypeLike = jnp.float32) -> Cache:
        """Room for `length` target tokens."""
        zeros = jnp.zeros(
            (self.sizes.kv_heads, length, self.style.depth or self.sizes.depth), dtype
        )
        return (KeyValues(zeros.mT, zeros),) * self.sizes.decoder_layers

    @nn.nowrap
    def initial_params(self, key: Array) -> Params:
        """Freshly drawn weights."""
        token = jnp.zeros(1, jnp.int32)
        return dict(self.init(key, token, token, mutable=["params", "frozen"]))

    @nn.nowrap
    def param_shapes(self) -> Params:
        """The shape and type of each weight, without drawing any."""
        return jax.eval_shape(lambda: self.initial_params(jax.random.key(0)))
