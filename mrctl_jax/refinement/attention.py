"""The dissertation's aligner (Toyama, section 5.2.3): a fact stands where attention looks for it.

A text-to-MR model with one layer and one head predicts a value for each attribute at once.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from mrctl_jax import devices
from mrctl_jax.data.batches import Pairs
from mrctl_jax.data.codec import pad
from mrctl_jax.data.survey import Survey
from mrctl_jax.decoding import Spread, map_tiles
from mrctl_jax.models.sizes import Side, Sizes
from mrctl_jax.models.transformer import Params, Transformer
from mrctl_jax.plan import Example, Fact
from mrctl_jax.plan.annotation import Annotation
from mrctl_jax.special_tokens import SPECIAL_TOKENS, START, UNKNOWN
from mrctl_jax.storage import Network
from mrctl_jax.training import Recipe, fit
from mrctl_jax.verification.aligning.texts import Alphabet, Texts

_SIZES = Sizes(128, 256, heads=1, kv_heads=1, encoder_layers=1, decoder_layers=1, dropout=0.1)
_BATCH, _STEPS = 128, 900
_PENALTY = 2.0  # on a self-attention score, for each word of distance
_ABSENT, _FIRST_LABEL = UNKNOWN, len(SPECIAL_TOKENS)


class _SlotReader(Transformer):
    """Its decoder is given the number of each slot in place of the value before.

    Its encoder keeps each word near its place. Otherwise it may gather a value into a full stop,
    and that is where the slot then looks.
    """

    def _offsets(self, positions: Array, seen: int, causal: bool) -> Array | None:
        return None if causal else -_PENALTY * abs(positions[:, None] - jnp.arange(seen))

    def __call__(self, source: Int[Array, " source"], target: Int[Array, " slots"]) -> Array:
        return self.decode(self.encode(source), jnp.full_like(target, START))[0]

    @nn.nowrap
    def initial_params(self, key: Array) -> Params:
        """At first each word holds only itself, and each slot looks at all words alike."""
        variables = super().initial_params(key)
        variables["params"]["encoder_0"]["self_attention"]["output"]["kernel"] *= 0
        variables["params"]["decoder_0"]["cross_attention"]["query"]["kernel"] *= 0
        return variables


class AttentionAligner:
    """Trains on examples whose facts are in any order, and labels these or others like them."""

    def __init__(self, examples: Sequence[Example]) -> None:
        devices.announce()
        self._survey = Survey.of(examples)
        examples = self._survey.itemise(examples)
        self._alphabet = alphabet = Alphabet.of(examples, self._survey)
        self._slots = {
            key: i for i, key in enumerate(dict.fromkeys(map(self._key, alphabet.labels)))
        }
        sources = self._sources(Texts.of(examples, alphabet))
        targets = np.full((len(examples), 1 + len(self._slots)), _ABSENT, np.int32)
        for row, (plan, _) in zip(targets, examples, strict=True):
            for fact in plan.spoken:
                row[1 + self._slots[self._key(fact)]] = (
                    _FIRST_LABEL + alphabet.labels[alphabet.kind(fact)]
                )
        source = Side(int(sources.max()) + 1, sources.shape[1])
        model = _SlotReader(
            _SIZES, source, Side(_FIRST_LABEL + len(alphabet.labels), targets.shape[1])
        )
        epochs = min(30, -(-_STEPS * _BATCH // len(examples)))
        recipe = Recipe(1e-3, 1.0, _BATCH, 0.98, epochs, patience=epochs, shapes=3)
        start = Network(model, jax.jit(model.initial_params)(jax.random.key(0)))
        train, some = Pairs(sources, targets), Pairs(sources[:_BATCH], targets[:_BATCH])
        with tempfile.TemporaryDirectory() as folder:
            self._network = fit(
                start, recipe, train, some, workdir=Path(folder), name="aligner", seed=0
            )

    def _key(self, fact: Fact) -> Fact | str:
        return fact if fact.attribute in self._survey.lists else fact.attribute

    @staticmethod
    def _sources(texts: Texts) -> Int[np.ndarray, "texts words"]:
        rows = [row.tolist() for row in np.split(texts.words, texts.firsts[1:-1])]
        return pad(rows, max(1, *map(len, rows)))

    def _attend(self, params: Params, sources: Array, count: Array, tile: int) -> Array:
        def one(source: Int[Array, " source"]) -> Float[Array, "slots source"]:
            slots = jnp.zeros(len(self._slots), int)
            kept: Any = self._network.model.apply(params, source, slots, mutable="attention")[1]
            return kept["attention"]["decoder_0"]["cross_attention"]["weights"][0][0, 0]

        return map_tiles(jax.vmap(one), sources, count, tile)

    def annotate(self, examples: Sequence[Example]) -> list[Annotation]:
        """The labels of each example. A quoted value stands at its first mention."""
        examples = self._survey.itemise(examples)
        texts, labels = Texts.of(examples, self._alphabet), []
        weights = Spread(self._attend, self._network.params, 32, 8)(self._sources(texts))
        for i, example in enumerate(examples):
            quotes, confidence = self._survey.quotes(example)[0], 1.0
            spans = {fact: found[0] for fact, found in quotes.items() if found}
            for fact in (fact for fact in example.plan.spoken if fact not in quotes):
                if self._key(fact) in self._slots and texts.firsts[i] < texts.firsts[i + 1]:
                    row = weights[i, self._slots[self._key(fact)]]
                    spans[fact] = range(*texts.spans[texts.firsts[i] + row.argmax()])
                    confidence = min(confidence, float(row.max()))
            in_order = dict(sorted(spans.items(), key=lambda item: item[1].start))
            labels.append(Annotation.of(example, in_order, texts.ends[i], confidence))
        return labels
