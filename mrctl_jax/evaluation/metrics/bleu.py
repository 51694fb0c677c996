"""BLEU (Papineni et al., 2002) as mteval-v13a computes it, lower-cased, by sacreBLEU."""

import functools
from collections.abc import Sequence

import numpy as np
import sacrebleu
from jaxtyping import Float

from mrctl_jax.evaluation.metrics.segments import Segment

SIGNATURE = f"sacrebleu-{sacrebleu.__version__},tok:13a,case:lc,smooth:exp"
_ORDERS = 4
_BLEU = sacrebleu.BLEU(lowercase=True, effective_order=True)  # the order affects no count


def tokenize(text: str) -> list[str]:
    """The lower-case tokens of mteval-v13a. The tokenizer remembers the texts that it has seen."""
    return _BLEU.tokenizer(text.lower()).split()


def statistics(segments: Sequence[Segment]) -> Float[np.ndarray, "segments 10"]:
    """Matches and n-grams for each n, then the lengths of the output and the closest reference."""

    @functools.cache
    def row(segment: Segment) -> list[int]:
        found = _BLEU.sentence_score(segment.output, segment.references)
        return [*found.counts, *found.totals, found.sys_len, found.ref_len]

    return np.array([row(segment) for segment in segments], float)


def score(totals: Float[np.ndarray, " 10"]) -> float:
    """BLEU, from 0 to 1."""
    *counts, output_length, reference_length = map(round, totals)
    found = sacrebleu.BLEU.compute_bleu(
        counts[:_ORDERS], counts[_ORDERS:], output_length, reference_length, smooth_method="exp"
    )
    return found.score / 100
