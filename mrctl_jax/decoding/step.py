"""What a search needs of a model: to read one source, and to take one step."""

from typing import NamedTuple, cast

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from mrctl_jax.models.transformer import Cache, Memory, Params, Transformer
from mrctl_jax.special_tokens import END, SPECIAL_TOKENS


def forbid_special_tokens(
    logits: Float[Array, "*batch vocabulary"],
) -> Float[Array, "*batch vocabulary"]:
    """Of the special tokens, a model may only write `END`."""
    token = jnp.arange(logits.shape[-1])
    return jnp.where((token == END) | (token >= len(SPECIAL_TOKENS)), logits, -jnp.inf)


class Decoder(NamedTuple):
    """A model and its weights, for one sequence at a time."""

    model: Transformer
    params: Params

    def encode(self, source: Int[Array, " source"]) -> Memory:
        """Reads a padded source."""
        return cast(Memory, self.model.apply(self.params, source, method="encode"))

    def empty_caches(self, count: int, length: int) -> Cache:
        """Room for `count` sequences of `length` tokens."""
        dtype = self.params["params"]["decoder_norm"]["scale"].dtype
        return jax.vmap(lambda: self.model.empty_cache(length, dtype), axis_size=count)()

    def step(
        self, memory: Memory, cache: Cache, tokens: Int[Array, " new"], position: Int[Array, ""]
    ) -> tuple[Float[Array, "new vocabulary"], Cache]:
        """The logits after each of `tokens`, and the cache with them in it from `position` on."""
        output = self.model.apply(self.params, memory, tokens, cache, position, method="decode")
        logits, cache = cast(tuple[Array, Cache], output)
        return forbid_special_tokens(logits), cache
