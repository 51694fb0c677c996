"""Guessing a text's next tokens from a draft of it, for a search to check in one step."""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Int

_CONTEXT = 3  # tokens that are looked up in the draft


class Drafts(NamedTuple):
    """For each row, tokens that its result may have runs of, and how many to try at a step."""

    tokens: Int[Array, "rows draft"]
    guesses: int


def guess(
    draft: Int[Array, " draft"], text: Int[Array, " length"], position: Int[Array, ""], count: int
) -> Int[Array, " count"]:
    """What follows the draft's best match for the end of the text: if tied, something not said."""
    draft, backs = jnp.concatenate([text[:1], draft]), jnp.arange(_CONTEXT)[:, None]
    same = draft[jnp.arange(len(draft)) - backs] == text[position - backs]
    is_new = (jnp.roll(draft, -1)[:, None] != text).all(axis=1)
    place = jnp.argmax(2 * jnp.cumprod(same, axis=0).sum(axis=0) + is_new)
    return draft.take(place + 1 + jnp.arange(count), mode="clip")
