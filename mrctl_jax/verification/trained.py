"""The trained verifier: a Transformer that reads a text back into a plan."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import cast

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Int

from mrctl_jax.data.codec import Codec
from mrctl_jax.data.lexicon import Lexicon
from mrctl_jax.data.words import tokenize
from mrctl_jax.decoding import (
    Decoder,
    Spread,
    argmax,
    forbid_special_tokens,
    greedy_search,
    map_tiles,
)
from mrctl_jax.models.transformer import Params
from mrctl_jax.plan import Plan, Verdict
from mrctl_jax.special_tokens import END, PAD
from mrctl_jax.storage import Network
from mrctl_jax.verification.reading import mentions, verdict_on


def accepts(
    verifier: Decoder,
    codec: Codec,
    plans: Int[Array, "rows plan"],
    texts: Int[Array, "rows text"],
    count: Int[Array, ""],
    *,
    tile: int,
) -> Bool[Array, " rows"]:
    """Whether each text is usable, and is read back as its plan.

    Greedy search would give back a plan exactly if one teacher-forced pass predicts each of its
    tokens, so this needs no decoding loop.
    """

    def one(plan: Int[Array, " plan"], source: Int[Array, " source"]) -> Bool[Array, ""]:
        logits = cast(Array, verifier.model.apply(verifier.params, source, plan[:-1]))
        past_end = jnp.cumsum(plan[:-1] == END) > 0
        return jnp.all((argmax(forbid_special_tokens(logits)) == plan[1:]) | past_end)

    def cut_to(width: int, plans: Array, sources: Array) -> Bool[Array, " tile"]:
        return jax.vmap(one)(plans, sources[:, :width])

    # Texts go through in order of length, each tile at the least of a few widths that fits it.
    sources = jnp.asarray(codec.folded)[texts[:, 1:]]
    eighths = (3, 4, 5, 6, 8) if tile > 1 else (8,)
    widths = sorted({max(1, sources.shape[1] * n // 8) for n in eighths})
    branches = [functools.partial(cut_to, width) for width in widths]

    def some(pair: tuple[Array, Array]) -> Bool[Array, " tile"]:
        too_narrow = jnp.array(widths) < (pair[1] != PAD).sum(axis=1).max()
        return jax.lax.switch(too_narrow.sum(), branches, *pair)

    in_use = jnp.arange(len(plans)) < count
    order = jnp.argsort(jnp.where(in_use, -(sources != PAD).sum(axis=1), 1))
    readings = codec.ordering.readings(plans)
    read_back = map_tiles(some, (readings[order], sources[order]), count, tile)[jnp.argsort(order)]
    return read_back & codec.is_usable(plans, texts)


class TrainedVerifier:
    """A `Verifier` that compares each plan with what the text-to-MR model reads in its text."""

    def __init__(self, codec: Codec, network: Network, lexicon: Lexicon) -> None:
        def search(params: Params, rows: Int[Array, "rows text"], count: Array, tile: int) -> Array:
            decoder, length = Decoder(network.model, params), codec.plan_length
            return greedy_search(
                decoder, rows[:, 1:], rows[:, :1], count, length=length, slots=tile
            )

        self.codec, self._lexicon = codec, lexicon
        widths = codec.writing_length * 5 // 8, codec.writing_length
        self._search = Spread(search, network.params, tile=64, tiles=8, widths=widths)

    def warm_up(self) -> None:
        """Compiles for texts of any length, and loads the tokenizer."""
        self._search.warm_up(self.codec.encode_texts([tokenize("So, it is.")])[0])

    def admit(self, plan: Plan, text: str) -> Plan:
        """`plan` in the schema's spelling. Raises `InputError` for what `verify` cannot take."""
        plan = self.codec.resolve(plan)
        self.codec.split(plan, text)
        return plan

    def verify(self, plans: Sequence[Plan], texts: Sequence[str]) -> list[Verdict]:
        """One verdict for each plan and its text, with the words that carry each fact."""
        codec = self.codec
        plans = [codec.resolve(plan) for plan in plans]
        words = [codec.split(plan, text) for plan, text in zip(plans, texts, strict=True)]
        verdicts = []
        for plan, text, some, read in zip(
            plans, texts, words, self.read(plans, words), strict=True
        ):
            found = mentions(self._lexicon, plan, text, some, read)
            verdict = verdict_on(codec, self._lexicon, plan, some, read)
            verdicts.append(dataclasses.replace(verdict, mentions=found))
        return verdicts

    def verify_words(self, plans: Sequence[Plan], texts: Sequence[Sequence[str]]) -> list[Verdict]:
        """The verdicts alone, for resolved plans and delexicalised texts."""
        judge = functools.partial(verdict_on, self.codec, self._lexicon)
        return list(map(judge, plans, texts, self.read(plans, texts)))

    def read(self, plans: Sequence[Plan], texts: Sequence[Sequence[str]]) -> list[Plan]:
        """What the model finds in each delexicalised text, with stand-ins and markers."""
        codec = self.codec
        rows = codec.folded[codec.encode_texts(texts)]
        rows[:, 0] = codec.encode_plans(plans)[:, 0]  # which says whether to read sentence breaks
        return list(map(codec.decode_plan, self._search(rows).tolist())) if plans else []
