"""BERT, RoBERTa and GPT-2: one stack of blocks, under a head that gives logits."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from mrctl_jax.models.dropout import Dropout
from mrctl_jax.models.layers import ACTIVATIONS, Block
from mrctl_jax.models.linear import Linear
from mrctl_jax.models.sizes import Side, Sizes, Style
from mrctl_jax.models.transformer import Params
from mrctl_jax.special_tokens import PAD

CLASSES, MASKED, NEXT, TAGS = "classes", "masked", "next", "tags"


class Encoder(nn.Module):
    """Reads a row that may hold several sequences, each of which starts at position 0.

    Attributes:
        sizes: `encoder_layers` is the number of blocks.
        style: Of the blocks.
        side: The vocabulary, and the longest sequence.
        head: `CLASSES` of a sequence, `MASKED` or `NEXT` tokens, or `TAGS` of tokens.
        outputs: How many logits the head gives.
        kinds: How many token types have an embedding.
    """

    sizes: Sizes
    style: Style
    side: Side
    head: str
    outputs: int
    kinds: int

    def _table(self, name: str, rows: int) -> Float[Array, "rows width"]:
        return jnp.asarray(self.variable("frozen", name, jnp.zeros, (rows, self.sizes.width)).value)

    @nn.compact
    def read(
        self,
        tokens: Int[Array, " length"],
        positions: Int[Array, " length"],
        kinds: Int[Array, " length"],
        places: Int[Array, " places"] | None = None,
    ) -> Float[Array, "places outputs"]:
        """The logits at `places`, or else at every token."""
        sizes, style = self.sizes, self.style
        sequence = jnp.cumsum(positions == 0)
        mask = sequence[:, None] == sequence
        x = self._table("tokens", self.side.vocabulary)[tokens]
        x += self._table("positions", self.side.max_length)[positions]
        outer_norm = nn.LayerNorm(style.epsilon, name="outer_norm")
        if self.head == NEXT:
            mask = jnp.tril(mask)
        else:
            x += self._table("kinds", self.kinds)[jnp.minimum(kinds, self.kinds - 1)]
            x = Dropout(sizes.dropout)(outer_norm(x))
        for i in range(sizes.encoder_layers):
            is_last = i == sizes.encoder_layers - 1
            x, _ = Block(sizes, style, name=f"block_{i}")(
                x, mask, places=places if is_last else None
            )
        if self.head == NEXT:
            x = outer_norm(x)
        elif self.head == CLASSES:
            x = jnp.tanh(Linear(sizes.width, bias=True, name="dense")(x))
        elif self.head == MASKED:
            x = ACTIVATIONS[style.activation](Linear(sizes.width, bias=True, name="dense")(x))
            x = nn.LayerNorm(style.epsilon, name="head_norm")(x)
        return Linear(self.outputs, bias=True, name="logits")(x)

    def __call__(
        self, source: Int[Array, " source"], target: Int[Array, " target"]
    ) -> Float[Array, "target outputs"]:
        """A tag's logits for each token, as training asks: tokens are one more, to leave `PAD`."""
        positions = jnp.where(source == PAD, 0, jnp.arange(len(source)))
        logits = self.read(jnp.maximum(source - 1, 0), positions, jnp.zeros_like(source))
        return jnp.pad(logits, ((0, len(target)), (0, 0)))[: len(target)]

    @nn.nowrap
    def param_shapes(self) -> Params:
        """The shape and type of each weight."""
        token = jnp.zeros(1, jnp.int32)
        kept = ["params", "frozen"]
        return jax.eval_shape(lambda: self.init(jax.random.key(0), token, token, mutable=kept))
