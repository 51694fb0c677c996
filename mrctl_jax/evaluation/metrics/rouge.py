"""ROUGE-L (Lin, 2004) as the COCO caption tools compute it."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from mrctl_jax.evaluation.metrics import ptb
from mrctl_jax.evaluation.metrics.segments import Segment

SIGNATURE = "coco,tok:ptb"
_BETA = 1.2


def _common_length(a: Sequence[str], b: Sequence[str]) -> int:
    """The length of the longest common subsequence. A row of its table is one integer's bits."""
    places: dict[str, int] = {}
    for i, word in enumerate(a):
        places[word] = places.get(word, 0) | 1 << i
    row = ones = (1 << len(a)) - 1
    for word in b:
        matches = row & places.get(word, 0)
        row = ((row + matches) | (row - matches)) & ones
    return len(a) - row.bit_count()


def _f_measure(segment: Segment) -> float:
    output = ptb.tokenize(segment.output)
    references = [words for words in map(ptb.tokenize, segment.references) if words]
    common = [_common_length(output, reference) for reference in references]
    if not any(common):
        return 0.0
    precision = max(common) / len(output)
    recall = max(n / len(reference) for n, reference in zip(common, references, strict=True))
    return (1 + _BETA**2) * precision * recall / (recall + _BETA**2 * precision)


def statistics(segments: Sequence[Segment]) -> Float[np.ndarray, "segments 2"]:
    """The F-measure of the best precision and the best recall, and 1."""
    return np.array([(_f_measure(segment), 1) for segment in segments])


def score(totals: Float[np.ndarray, " 2"]) -> float:
    """The mean over segments."""
    return float(totals[0] / totals[1])
