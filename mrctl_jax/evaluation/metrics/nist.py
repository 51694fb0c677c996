"""NIST (Doddington, 2002) as the E2E Challenge's mteval-v13a computes it, lower-cased."""

import collections
import functools
import math
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from mrctl_jax.evaluation.metrics.segments import NGram, Segment, ngrams

SIGNATURE = "mteval-v13a,tok:13a,case:lc"
_ORDERS = 5
_BETA = math.log(2) / math.log(1.5) ** 2  # two thirds of the length halves the score


def statistics(segments: Sequence[Segment]) -> Float[np.ndarray, "segments 13"]:
    """Information matched and n-grams for each n, then words in references, references and 1."""
    tokenize = Tokenizer13a()
    split = functools.cache(lambda text: tokenize(text.lower()).split())
    counts = functools.cache(lambda text: ngrams(split(text), _ORDERS))
    corpus: collections.Counter[NGram] = collections.Counter()
    for segment in segments:
        for reference in segment.references:
            corpus.update(counts(reference).elements())
            corpus[()] += len(split(reference))

    @functools.cache
    def row(segment: Segment) -> list[float]:
        information = [0.0] * _ORDERS
        references = [counts(reference) for reference in segment.references]
        for gram, count in counts(segment.output).items():
            if gram in corpus:
                matches = min(count, max(reference.get(gram, 0) for reference in references))
                information[len(gram) - 1] += matches * math.log2(corpus[gram[:-1]] / corpus[gram])
        totals = [max(0, len(split(segment.output)) - n) for n in range(_ORDERS)]
        words = sum(len(split(reference)) for reference in segment.references)
        return [*information, *totals, words, len(references), 1]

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
