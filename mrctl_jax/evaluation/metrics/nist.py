"""NIST (Doddington, 2002) as the E2E Challenge's mteval-v13a computes it, lower-cased."""

import collections
import functools
import math
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from mrctl_jax.evaluation.metrics.bleu import tokenize
from mrctl_jax.evaluation.metrics.segments import NGram, Segment, ngrams, runs

SIGNATURE = "mteval-v13a,tok:13a,case:lc"
_ORDERS = 5
_BETA = math.log(2) / math.log(1.5) ** 2  # two thirds of the length halves the score


def statistics(segments: Sequence[Segment]) -> Float[np.ndarray, "segments 13"]:
    """Information matched and n-grams for each n, then words in references, references and 1."""
    split = functools.cache(tokenize)
    corpus: collections.Counter[NGram] = collections.Counter()
    for segment in segments:
        for reference in segment.references:
            corpus.update(runs(split(reference), _ORDERS))
            corpus[()] += len(split(reference))

    @functools.cache
    def row(segment: Segment) -> list[float]:
        information = [0.0] * _ORDERS
        ours, matches = ngrams(split(segment.output), _ORDERS), collections.Counter[NGram]()
        for reference in segment.references:
            matches |= collections.Counter(
                filter(ours.__contains__, runs(split(reference), _ORDERS))
            )
        for gram, count in (ours & matches).items():
            information[len(gram) - 1] += count * math.log2(corpus[gram[:-1]] / corpus[gram])
        totals = [max(0, len(split(segment.output)) - n) for n in range(_ORDERS)]
        words = sum(len(split(reference)) for reference in segment.references)
        return [*information, *totals, words, len(segment.references), 1]

    return np.array([row(segment) for segment in segments])


def score(totals: Float[np.ndarray, " 13"]) -> float:
    """The information of the mean n-gram, summed over n, with a penalty for brevity."""
    information, counts, (words, references, segments) = np.split(totals, [_ORDERS, 2 * _ORDERS])
    if not counts[0] or not words:
        return 0.0
    ratio = min(1, counts[0] / (words * segments / references))
    return float((information / np.maximum(counts, 1)).sum()) * math.exp(
        -_BETA * math.log(ratio) ** 2
    )
