"""Which fact each word tends to come from: IBM Model 1 (Brown et al., 1993)."""

import numpy as np
from jaxtyping import Bool, Float

from mrctl_jax.plan.english import FUNCTION_WORDS, YES_OR_NO, attribute_words
from mrctl_jax.verification.aligning.texts import QUOTE, Alphabet, Texts, words_of

_ROUNDS = 12
_BACKGROUND = 8.0  # a text's words that say no fact, against those of one fact
_OWN_BOOST = 20.0


def own_words(alphabet: Alphabet) -> Bool[np.ndarray, "words labels"]:
    """Whether each label's value has each word. Yes, no and no value have their attribute's."""
    own = np.zeros((len(alphabet.words) + QUOTE + 1, len(alphabet.labels)), bool)
    for fact, label in alphabet.labels.items():
        is_bare = fact.value.lower() in (*YES_OR_NO, "")
        words = words_of(attribute_words(fact.attribute) if is_bare else fact.value)
        own[alphabet.ids(set(words) - FUNCTION_WORDS), label] = not alphabet.survey.is_open(fact)
    return own


def associate(texts: Texts, alphabet: Alphabet) -> Float[np.ndarray, "words labels"]:
    """The share of each word's uses that come from each label, where a plan has that label."""
    own = own_words(alphabet)
    counts = np.bincount(texts.words, minlength=len(own))
    places, labels = np.nonzero(texts.has[texts.text])
    cells = texts.words[places] * own.shape[1] + labels
    background = _BACKGROUND * counts / counts.sum()
    emitted = (counts / counts.sum())[:, None] * (1 + _OWN_BOOST * own)
    for _ in range(_ROUNDS):
        weights = emitted.ravel()[cells]
        totals = np.bincount(places, weights, len(texts.words)) + background[texts.words]
        linked = np.bincount(cells, weights / totals[places], own.size).reshape(own.shape)
        emitted = linked / np.maximum(texts.has.sum(axis=0), 1) / 3
        rest = np.maximum(counts - linked.sum(axis=1), 1e-9)
        background = rest / len(texts.has) / 3
    linked[: QUOTE + 1] = 0
    return linked / (counts[:, None] + 4)
