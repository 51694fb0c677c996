"""The linear layer, whose products run in the type of its weights and add up in float32."""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from flax import traverse_util
from jaxtyping import Array, Float

_TRANSPOSED = "transposed"  # a collection of kernels

type Inputs = Float[Array, "*rows inputs"]
type Weights = Float[Array, "inputs outputs"]
type Outputs = Float[Array, "*rows outputs"]


def _dot(x: Inputs, weights: Weights) -> Outputs:
    return jnp.dot(x.astype(weights.dtype), weights, preferred_element_type=jnp.float32)


def _transposed(x: Float[Array, "rows columns"]) -> Float[Array, "columns rows"]:
    """A real copy. Given a transposed view of activations, a CPU multiplies in float32."""
    return jax.lax.optimization_barrier(x.T.ravel()).reshape(x.shape[::-1])


def _backward(saved: tuple[Inputs, Weights], gradient: Outputs) -> tuple[Inputs, Weights]:
    """Autodiff's own products would mix types, and so run in float32."""
    x, weights = saved
    gradient = gradient.astype(weights.dtype)
    rows, gradients = x.reshape(-1, x.shape[-1]), gradient.reshape(-1, gradient.shape[-1])
    columns = _transposed(rows.astype(weights.dtype))
    return _dot(gradient, weights.T).astype(x.dtype), _dot(columns, gradients).astype(weights.dtype)


_trainable_dot = jax.custom_vjp(_dot)
_trainable_dot.defvjp(lambda x, weights: (_dot(x, weights), (x, weights)), _backward)

# Under `vmap`, the gradient is one product over the batch, not a sum of one for each example.
_batched_dot = jax.custom_batching.custom_vmap(_dot)
_batched_dot.def_vmap(lambda _size, _batched, x, weights: (_trainable_dot(x, weights), True))


@jax.custom_batching.custom_vmap
def _weights_first(x: Inputs, weights: Float[Array, "outputs inputs"]) -> Outputs:
    """A CPU repacks the right operand of each product. With few rows, that had better be `x`."""
    columns = _transposed(x.reshape(-1, x.shape[-1]).astype(weights.dtype))
    product = jax.lax.optimization_barrier(_dot(weights, columns))  # or XLA swaps them back
    return product.T.reshape(*x.shape[:-1], -1)


_weights_first.def_vmap(lambda _size, _batched, x, weights: (_weights_first(x, weights), True))


def for_few_rows(params: dict[str, Any]) -> dict[str, Any]:
    """Weights laid out for a CPU that multiplies up to a hundred rows at once, and never trains."""
    flat = traverse_util.flatten_dict(params)
    kernels = [path for path in flat if path[-1] == "kernel"]
    flat |= {(_TRANSPOSED, *path[1:]): np.ascontiguousarray(flat.pop(path).T) for path in kernels}
    return traverse_util.unflatten_dict(flat)


class Linear(nn.Module):
    """`x @ kernel`, in the type of `x`. With a bias, as for logits, it stays in float32."""

    outputs: int
    bias: bool = False

    @nn.compact
    def __call__(self, x: Inputs) -> Outputs:
        if self.has_variable(_TRANSPOSED, "kernel"):
            y = _weights_first(x, self.get_variable(_TRANSPOSED, "kernel"))
        else:
            shape = (x.shape[-1], self.outputs)
            kernel = self.param("kernel", nn.initializers.lecun_normal(), shape)
            trained_in_bfloat16 = self.has_rng("dropout") and kernel.dtype == jnp.bfloat16
            y = (_batched_dot if trained_in_bfloat16 else _dot)(x, kernel)
        if self.bias:
            return y + self.param("bias", nn.initializers.zeros, (self.outputs,))
        return y.astype(x.dtype)
