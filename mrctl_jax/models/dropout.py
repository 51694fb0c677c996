"""Dropout whose mask costs a few integer operations and is never stored."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, UInt32


def _scramble(x: UInt32[Array, "*shape"]) -> UInt32[Array, "*shape"]:
    """MurmurHash3's finaliser: each input bit flips each output bit half of the time."""
    x = (x ^ (x >> 16)) * jnp.uint32(0x85EBCA6B)
    x = (x ^ (x >> 13)) * jnp.uint32(0xC2B2AE35)
    return x ^ (x >> 16)


class Dropout(nn.Module):
    """Zeroes a share `rate` of its input, when `apply` is given a `dropout` key.

    The mask is a hash of each element's index and one random word. Unlike a Threefry draw per
    element, that fuses into the neighbouring operations.
    """

    rate: float

    def __call__(self, x: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
        if self.rate == 0 or not self.has_rng("dropout"):
            return x
        seed = jax.random.key_data(self.make_rng("dropout"))[0]
        index = jnp.arange(x.size, dtype=jnp.uint32).reshape(x.shape)
        keep = _scramble(index + seed) >= jnp.uint32(self.rate * 2**32)
        return jnp.where(keep, x * (1 / (1 - self.rate)), 0)
