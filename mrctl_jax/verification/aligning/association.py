"""Which fact each word tends to come from: IBM Model 1 (Brown et al., 1993)."""

import numpy as np
from jaxtyping import Float

from mrctl_jax.verification.aligning.texts import QUOTE, Alphabet, Texts, words_of

_ROUNDS = 12
_BACKGROUND = 8.0  # a text's words that say no fact, against those of one fact
_OWN_BOOST = 20.0


def own_words(alphabet: Alphabet) -> np.ndarray:
    """For each word and label, whether the label's value has that word."""
    own = np.zeros((len(alphabet.words) + QUOTE + 1, len(alphabet.labels)), bool)
    for fact, label in alphabet.labels.items():
        if not alphabet.survey.is_open(fact) and fact.value.lower() not in ("yes", "no"):
            own[[alphabet.words[w] for w in words_of(fact.value) if w in alphabet.words], label] = (
                True
            )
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
