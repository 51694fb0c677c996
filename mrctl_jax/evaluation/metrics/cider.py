"""CIDEr (Vedantam et al., 2015) as the COCO caption tools compute it, which is CIDEr-D."""

import collections
import functools
import math
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from mrctl_jax.evaluation.metrics import ptb
from mrctl_jax.evaluation.metrics.segments import NGram, Segment, ngrams

SIGNATURE = "coco,tok:ptb"
_ORDERS = 4
_SIGMA = 6.0


def statistics(segments: Sequence[Segment]) -> Float[np.ndarray, "segments 2"]:
    """The mean clipped cosine of tf-idf vectors, damped by the difference in length, and 1."""
    counts = functools.cache(lambda text: ngrams(ptb.tokenize(text), _ORDERS))
    documents: collections.Counter[NGram] = collections.Counter()
    for segment in segments:
        documents.update(set().union(*map(counts, segment.references)))
    rarest = math.log(len(segments)) ** 2
    squared_idf = {gram: math.log(len(segments) / n) ** 2 for gram, n in documents.items()}

    @functools.cache
    def norms(text: str) -> list[float]:
        squares = [0.0] * _ORDERS
        for gram, count in counts(text).items():
            squares[len(gram) - 1] += count * count * squared_idf.get(gram, rarest)
        return [math.sqrt(square) or 1 for square in squares]

    def similarity(output: str, reference: str) -> float:
        ours, theirs = counts(output), counts(reference)
        scale = [a * b for a, b in zip(norms(output), norms(reference), strict=True)]
        cosines = math.fsum(
            min(ours[gram], theirs[gram]) * theirs[gram] * squared_idf[gram] / scale[len(gram) - 1]
            for gram in ours.keys() & theirs.keys()
        )
        gap = len(ptb.tokenize(output)) - len(ptb.tokenize(reference))
        return cosines / _ORDERS * math.exp(-(gap**2) / (2 * _SIGMA**2))

    @functools.cache
    def mean(segment: Segment) -> float:
        return sum(similarity(segment.output, r) for r in segment.references) / len(
            segment.references
        )

    return np.array([(mean(segment), 1) for segment in segments])


def score(totals: Float[np.ndarray, " 2"]) -> float:
    """Ten times the mean over segments."""
    return float(10 * totals[0] / totals[1])
