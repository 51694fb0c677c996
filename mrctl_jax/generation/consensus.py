"""Ranking samples by how much they agree with each other (minimum Bayes risk, under BLEU)."""

import numpy as np
from jaxtyping import Float, Int

from mrctl_jax.special_tokens import END

_ORDERS = 4


def _shared(grams: Int[np.ndarray, "texts places"]) -> Float[np.ndarray, "texts texts"]:
    """For two texts, their n-grams in common, repeats counted. Negative ids are not n-grams."""
    texts, places = np.nonzero(grams >= 0)
    size = grams.max(initial=0) + 1
    flat = np.bincount(texts * size + grams[texts, places], minlength=len(grams) * size)
    counts = flat.reshape(len(grams), size)
    layers = [counts[:, counts.max(axis=0) > k] > k for k in range(flat.max(initial=1))]
    present = np.hstack(layers).astype(np.float32)
    return present @ present.T


def agreement(texts: Int[np.ndarray, "texts length"]) -> Float[np.ndarray, " texts"]:
    """Each row's mean BLEU, with add-one smoothing, against each of the others.

    >>> int(agreement(np.array([[4, 5, 6, 7], [4, 5, 6, 8], [9, 5, 6, 8]])).argmax())
    1
    """
    words = np.where(texts > END, texts, -1).astype(np.int64)
    lengths = np.maximum((words >= 0).sum(axis=1, keepdims=True), 1)
    log_bleu, grams = np.minimum(0, 1 - lengths.T / lengths), words
    for n in range(_ORDERS):
        log_bleu += np.log((_shared(grams) + 1) / np.maximum(lengths - n + 1, 1)) / _ORDERS
        heads, last = grams[:, :-1], words[:, n + 1 :]
        ids = np.unique(heads * (words.max() + 1) + last, return_inverse=True)[1]
        grams = np.where((heads >= 0) & (last >= 0), ids.reshape(heads.shape), -1)
    return np.exp(log_bleu).mean(axis=1, where=~np.eye(len(texts), dtype=bool))
