"""The linear layer, whose products run in the type of its weights and add up in float32."""

from typing import TypeAlias

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

Inputs: TypeAlias = Float[Array, "*rows inputs"]
Weights: TypeAlias = Float[Array, "inputs outputs"]
Outputs: TypeAlias = Float[Array, "*rows outputs"]


def _dot(x: Inputs, weights: Weights) -> Outputs:
    return jnp.dot(x.astype(weights.dtype), weights, preferred_element_type=jnp.float32)


def _backward(saved: tuple[Inputs, Weights], gradient: Outputs) -> tuple[Inputs, Weights]:
    """Autodiff's own products would mix types, and so run in float32."""
    x, weights = saved
    gradient = gradient.astype(weights.dtype)
    rows, gradients = x.reshape(-1, x.shape[-1]), gradient.reshape(-1, gradient.shape[-1])
    # A CPU has no bfloat16 product of a transposed left operand, so this must stay a copy.
    columns = jax.lax.optimization_barrier(rows.astype(weights.dtype).T)
    return _dot(gradient, weights.T).astype(x.dtype), _dot(columns, gradients).astype(weights.dtype)


_trainable_dot = jax.custom_vjp(_dot)
_trainable_dot.defvjp(lambda x, weights: (_dot(x, weights), (x, weights)), _backward)

# Under `vmap`, the gradient is one product over the batch, not a sum of one for each example.
_batched_dot = jax.custom_batching.custom_vmap(_dot)
_batched_dot.def_vmap(lambda _size, _batched, x, weights: (_trainable_dot(x, weights), True))


class Linear(nn.Module):
    """`x @ kernel`, in the type of `x`. With a bias, as for logits, it stays in float32."""

    outputs: int
    bias: bool = False

    @nn.compact
    def __call__(self, x: Inputs) -> Outputs:
        kernel = self.param("kernel", nn.initializers.lecun_normal(), (x.shape[-1], self.outputs))
        trained_in_bfloat16 = self.has_rng("dropout") and kernel.dtype == jnp.bfloat16
        y = (_batched_dot if trained_in_bfloat16 else _dot)(x, kernel)
        if self.bias:
            return y + self.param("bias", nn.initializers.zeros, (self.outputs,))
        return y.astype(x.dtype)
