"""A model with its weights, and the weights as bytes."""

from typing import Any, NamedTuple

import safetensors.numpy
from flax import traverse_util

from mrctl_jax.data.codec import Codec
from mrctl_jax.errors import InputError
from mrctl_jax.models.sizes import Side, Sizes
from mrctl_jax.models.transformer import Params, Transformer


def architecture(role: str, sizes: Sizes, codec: Codec) -> Transformer:
    """The model that goes from plans to texts as `generator`, or back as `verifier`."""
    plan = Side(len(codec.plan_tokens), codec.plan_length)
    text = Side(len(codec.words), codec.text_length)
    ordering = codec.ordering
    phrased = Side(ordering.first_place + ordering.places, codec.text_length + ordering.places)
    return Transformer(sizes, *{"generator": (plan, phrased), "verifier": (text, plan)}[role])


class Network(NamedTuple):
    """A model and its weights."""

    model: Any  # a `Transformer`, or one of the pretrained families
    params: Params

    def to_bytes(self) -> bytes:
        """The weights in safetensors format."""
        return safetensors.numpy.save(traverse_util.flatten_dict(self.params, sep="/"))

    @classmethod
    def from_bytes(cls, model: Any, content: bytes) -> "Network":
        """Reads all the weights of `model`, or raises `InputError`."""
        stored = safetensors.numpy.load(content)
        needed = traverse_util.flatten_dict(model.param_shapes(), sep="/")
        for name in sorted(stored.keys() | needed.keys()):
            has, needs = (side[name].shape if name in side else None for side in (stored, needed))
            if has != needs:
                raise InputError(f"the weight {name} has shape {has}, but the model needs {needs}")
        return cls(model, traverse_util.unflatten_dict(stored, sep="/"))
