"""The five scores of a system, and the paired bootstrap between two."""

import dataclasses
import importlib.metadata
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from jaxtyping import Float

from mrctl_jax.data.words import clean
from mrctl_jax.errors import InputError
from mrctl_jax.evaluation.metrics import bleu, cider, meteor, nist, rouge
from mrctl_jax.evaluation.metrics.segments import Segment

METRICS = {"BLEU": bleu, "NIST": nist, "METEOR": meteor, "ROUGE_L": rouge, "CIDEr": cider}
MAX_TEXT_CHARACTERS = 20_000


@dataclasses.dataclass(frozen=True)
class Scores:
    """A system's statistics for each metric and segment. `scores["BLEU"]` is a score.

    Attributes:
        statistics: For each metric that could be computed, a row for each segment.
        unavailable: For each that could not, the reason.
        signature: How the scores were computed.
    """

    statistics: dict[str, Float[np.ndarray, "segments _"]]
    unavailable: dict[str, str]
    signature: str

    def __getitem__(self, metric: str) -> float | None:
        if metric in self.unavailable:
            return None
        return METRICS[metric].score(self.statistics[metric].sum(axis=0))

    def to_json(self) -> dict[str, Any]:
        """The fields that `mrctl score --format json` prints."""
        scores = {metric: self[metric] for metric in METRICS}
        return scores | {"unavailable": self.unavailable, "signature": self.signature}


def _segments(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> list[Segment]:
    if not outputs or len(outputs) != len(references):
        raise InputError(
            f"there are {len(outputs)} outputs for {len(references)} sets of references"
        )
    segments = []
    for number, (output, texts) in enumerate(zip(outputs, references, strict=True), 1):
        if isinstance(texts, str) or not any(map(str.strip, texts)):
            raise InputError(f"output {number} needs a list of references that are not empty")
        if max(map(len, (output, *texts))) > MAX_TEXT_CHARACTERS:
            raise InputError(f"segment {number} has a text past {MAX_TEXT_CHARACTERS:,} characters")
        lines = tuple(clean(text) for text in texts if text.strip())
        segments.append(Segment(clean(output), lines))
    return segments


def score(
    outputs: Sequence[str], references: Sequence[Sequence[str]], *, with_meteor: bool = True
) -> Scores:
    """Scores each output against its own references, of which there may be any number."""
    segments = _segments(outputs, references)
    unavailable = {} if with_meteor else {"METEOR": "it was not asked for"}
    with ThreadPoolExecutor(1) as pool:  # Java works while Python does
        from_java = pool.submit(meteor.statistics, segments) if with_meteor else None
        statistics = {n: m.statistics(segments) for n, m in METRICS.items() if m is not meteor}
        try:
            if from_java:
                statistics["METEOR"] = from_java.result()
        except meteor.UnavailableError as error:
            unavailable["METEOR"] = str(error)

    counts = [len(segment.references) for segment in segments]
    signature = [
        f"mrctl_jax:{importlib.metadata.version('mrctl-jax')}",
        f"segments:{len(segments)}",
        f"refs:{min(counts)}-{max(counts)},total:{sum(counts)}",
        *(f"{name}:{metric.SIGNATURE}" for name, metric in METRICS.items() if name in statistics),
    ]
    return Scores(statistics, unavailable, "|".join(signature))


def _resample(scores: Scores, samples: int, seed: int) -> dict[str, Float[np.ndarray, " samples"]]:
    """Each metric on segments drawn with replacement, by their count and `seed` alone."""
    count, random = len(scores.statistics["BLEU"]), np.random.default_rng(seed)
    drawn = {name: np.empty(samples) for name in METRICS if name in scores.statistics}
    for sample in range(samples):
        weights = np.bincount(random.integers(count, size=count), minlength=count).astype(float)
        for name, values in drawn.items():
            values[sample] = METRICS[name].score(weights @ scores.statistics[name])
    return drawn


def _interval(values: Float[np.ndarray, " samples"]) -> list[float]:
    return np.quantile(values, [0.025, 0.975]).tolist()


def intervals(scores: Scores, *, samples: int = 1000, seed: int = 0) -> dict[str, list[float]]:
    """The 95% bootstrap interval of each score."""
    return {name: _interval(values) for name, values in _resample(scores, samples, seed).items()}


def compare(
    system: Scores, baseline: Scores, *, samples: int = 1000, seed: int = 0
) -> dict[str, dict[str, Any]]:
    """Paired bootstrap (Koehn, 2004) between two systems' outputs for the same segments.

    For each metric: 95% intervals of both scores and of their difference, and the two-sided
    p-value of the difference, from its samples moved to have a mean of zero.
    """
    count = len(system.statistics["BLEU"])
    if samples < 1 or seed < 0 or count != len(baseline.statistics["BLEU"]):
        raise InputError(
            "a bootstrap needs the same segments, 1 sample or more, a seed of 0 or more"
        )
    drawn, others = _resample(system, samples, seed), _resample(baseline, samples, seed)
    comparison = {}
    for name in filter(others.__contains__, drawn):
        ours, theirs = drawn[name], others[name]
        difference, gaps = (system[name] or 0) - (baseline[name] or 0), ours - theirs
        as_large = int((abs(gaps - gaps.mean()) >= abs(difference)).sum())
        comparison[name] = {
            "interval": _interval(ours),
            "baseline": baseline[name],
            "baseline_interval": _interval(theirs),
            "difference": difference,
            "difference_interval": _interval(gaps),
            "p_value": (as_large + 1) / (samples + 1),
        }
    return comparison
