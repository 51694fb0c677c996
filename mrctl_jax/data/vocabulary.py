"""Learning a codec from a training set."""

import collections
import dataclasses
import math
from collections.abc import Sequence

import numpy as np
from jaxtyping import Int

from mrctl_jax.data.codec import Codec
from mrctl_jax.data.corpus import DataSettings
from mrctl_jax.data.phrasebook import Phrasebook
from mrctl_jax.data.words import delexicalize, tokenize
from mrctl_jax.plan import Example, Fact, Schema, Templates
from mrctl_jax.plan.composer import JOINING_WORDS
from mrctl_jax.plan.english import NEGATIONS, placeholder
from mrctl_jax.special_tokens import PAD, SPECIAL_TOKENS

_SPARE_FACTS = 2  # beyond the longest plan of a user's corpus
_PHRASE_SAMPLE = 10_000  # texts

type Counts = Int[np.ndarray, " rows"]


def _room_for(lengths: Counts, data: DataSettings) -> int:
    """A width that all but one row in a thousand fit, since each step attends over all of it.

    Composed texts need more, as they may have a sentence for each fact.
    """
    return 8 * math.ceil(np.quantile(lengths, 0.999) * (1.25 if data.composed else 1) / 8)


def _middles(lengths: Counts, facts: Counts, relative: bool) -> tuple[tuple[int, int], ...]:
    if not relative:
        mean = lengths.mean()
        return ((int(np.ceil((lengths.min() + mean) / 2)), int((mean + lengths.max()) / 2)),)
    nearest = (np.abs(facts - n) for n in range(facts.max() + 1))
    quartiles = (np.quantile(lengths[gap == gap.min()], [0.25, 0.75]) for gap in nearest)
    return tuple((int(low) + 1, max(int(low) + 1, int(high))) for low, high in quartiles)


def _words(
    schema: Schema, texts: Sequence[list[str]], data: DataSettings, templates: Templates
) -> tuple[str, ...]:
    """First what made texts need written, then the corpus's words by frequency, then denials."""
    counts = collections.Counter(w for text in texts for w in text)
    slots = [placeholder(a.name) for a in schema.attributes if a.copied or a.open]
    needed = [value for a in schema.attributes if a.open for value in a.values]
    if data.composed:
        values = (value for attribute in schema.attributes for value in attribute.values)
        facts = (Fact(a.name, value) for a in schema.attributes for value in (*a.values, "?"))
        generic = (templates.wording(fact).clause[0] for fact in facts if data.is_own)
        needed += [*values, *templates.phrases(), JOINING_WORDS, *generic]
    denials = [*templates.phrases(denials=True), *sorted(NEGATIONS)] if data.wrong else []
    first = sorted(tokenize(" ".join(needed)), key=lambda word: -counts[word])
    frequent = [word for word, count in counts.most_common() if count >= data.min_count]
    last = tokenize(" ".join(denials))
    return tuple(dict.fromkeys([*SPECIAL_TOKENS, *slots, *first, *frequent, *last]))


def learn_codec(
    examples: Sequence[Example],
    data: DataSettings,
    controls: Sequence[str],
    order: str,
    templates: Templates,
) -> Codec:
    """Learns the schema, the frequent words and phrases, and the length classes."""
    schema = Schema.learn(examples, opening=data.swapped > 0, numbers=data.is_own).with_aliases(
        data.aliases
    )
    texts = [delexicalize(text, schema.copied(plan)) for plan, text in examples]
    lengths = np.array([len(text) for text in texts])
    facts = np.array([len(plan.facts) for plan, _ in examples])
    words, writing = (
        _words(schema, texts, data, templates),
        min(data.max_words + 2, _room_for(lengths + 2, data)),
    )
    codec = Codec(
        schema=schema,
        words=words,
        merges=(),
        max_words=data.max_words,
        writing_length=writing,
        writing_steps=writing,
        controls=tuple(controls),
        middles=_middles(lengths, facts, data.relative_length),
        unwritten=max(0, len(words) - (data.written_words or len(words))),
        marks=data.wrong > 0,
        joins=data.curated,
        order=order,
        room=max(int(facts.max()) + _SPARE_FACTS, min(len(schema.attributes), 20)) * data.is_own,
    )
    rows = codec.encode_texts(text for text in texts if len(text) <= data.max_words)
    rows = rows[codec.can_write(rows)]
    sample = rows[:: 1 + len(rows) // _PHRASE_SAMPLE]
    book = Phrasebook.learn(sample, codec.written, data.phrases, data.phrase_share)
    steps = min(writing, _room_for((book.contract(rows) != PAD).sum(axis=1), data))
    steps += codec.ordering.places
    return dataclasses.replace(codec, merges=book.merges, writing_steps=steps)
