"""A loop over as many rows of a fixed-size array as are in use."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Int


def map_tiles[Tree](
    function: Callable[[Any], Tree], rows: Any, count: Int[Array, ""], tile: int
) -> Tree:
    """Applies a batched function to the first `count` rows, `tile` at a time.

    `count` is a value, not a shape, so one compilation serves every count. The number of rows must
    be a multiple of `tile`. Results past the last tile in use are zero.
    """

    def take(i: Int[Array, ""] | int) -> Any:
        return jax.tree.map(lambda x: jax.lax.dynamic_slice_in_dim(x, i * tile, tile), rows)

    def fill(i: Int[Array, ""], results: Tree) -> Tree:
        return jax.tree.map(
            lambda whole, part: jax.lax.dynamic_update_slice_in_dim(whole, part, i * tile, 0),
            results,
            function(take(i)),
        )

    function = jax.jit(function)  # so that finding its shapes and calling it share one trace
    capacity = len(jax.tree.leaves(rows)[0])
    shapes = jax.eval_shape(function, take(0))
    zeros = jax.tree.map(lambda x: jnp.zeros((capacity, *x.shape[1:]), x.dtype), shapes)
    return jax.lax.fori_loop(0, (count + tile - 1) // tile, fill, zeros)
