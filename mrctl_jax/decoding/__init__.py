"""Greedy and beam search, compiled: arrays in, arrays out."""

from mrctl_jax.decoding.beam import beam_search
from mrctl_jax.decoding.greedy import Sampling, argmax, greedy_search
from mrctl_jax.decoding.guessing import Drafts
from mrctl_jax.decoding.spread import Spread
from mrctl_jax.decoding.step import Decoder, forbid_special_tokens
from mrctl_jax.decoding.tiles import map_tiles

__all__ = [
    "Decoder",
    "Drafts",
    "Sampling",
    "Spread",
    "argmax",
    "beam_search",
    "forbid_special_tokens",
    "greedy_search",
    "map_tiles",
]
