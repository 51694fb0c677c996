"""METEOR 1.5 (Denkowski and Lavie, 2014), aligned by its own Java program."""

import importlib.util
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from jaxtyping import Float

from mrctl_jax.evaluation.metrics import ptb
from mrctl_jax.evaluation.metrics.segments import Segment

SIGNATURE = "meteor-1.5,en,norm,tok:ptb"

# The program's parameters for English.
_ALPHA, _BETA, _GAMMA, _DELTA = 0.85, 0.2, 0.6, 0.75
_MATCHERS = np.array([1.0, 0.6, 0.8, 0.6])  # exact, stem, synonym, paraphrase
_FIELDS = 23


class UnavailableError(RuntimeError):
    """METEOR cannot be computed here."""


def _run(lines: Sequence[str]) -> list[str]:
    """The program's answer to each line. All input goes in at once, so nothing waits on a pipe."""
    package, java = importlib.util.find_spec("pycocoevalcap"), shutil.which("java")
    if package is None or not package.submodule_search_locations:
        raise UnavailableError("it needs the extra `meteor`, and Java")
    if java is None:
        raise UnavailableError("it needs Java, which is not on the PATH")
    folder = Path(next(iter(package.submodule_search_locations)), "meteor")
    # The locale keeps decimal points. The table is named because the program's own way of finding
    # it fails on a path with a space.
    command = [java, "-Xmx2G", "-Duser.language=en", "-Duser.country=US", "-Dfile.encoding=UTF-8"]
    command += ["-jar", "meteor-1.5.jar", "-", "-", "-stdio", "-l", "en", "-norm"]
    command += ["-a", "data/paraphrase-en.gz"]
    done = subprocess.run(
        command,
        input="".join(lines),
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    answers = done.stdout.splitlines()
    if done.returncode or len(answers) != len(lines):
        raise UnavailableError(f"Java failed: {' '.join(done.stderr.split())[:200]}")
    return answers


def statistics(segments: Sequence[Segment]) -> Float[np.ndarray, "segments 23"]:
    """The program's counts against each segment's best reference.

    They are pairs for output and reference: words, function words, then matched content and
    function words for each matcher. After them come chunks, and the pair of matched words.
    """

    def request(segment: Segment) -> str:
        texts = (" ".join(ptb.tokenize(text)) for text in (*segment.references, segment.output))
        return f"SCORE ||| {' ||| '.join(texts)}\n"

    distinct = list(dict.fromkeys(segments))
    answers = dict(zip(distinct, _run([request(segment) for segment in distinct]), strict=True))
    rows = np.array([answers[segment].split() for segment in segments], float).reshape(-1, _FIELDS)
    whole = (rows[:, :2] == rows[:, -2:]).all(axis=1) & (rows[:, -3] == 1)
    rows[whole, -3] = 0  # a perfect match is not fragmented
    return rows


def score(totals: Float[np.ndarray, " 23"]) -> float:
    """The weighted harmonic mean of precision and recall, less a penalty for fragmentation."""
    words, function_words, chunks, matched = totals[:2], totals[2:4], totals[-3], totals[-2:]
    if not matched.all():
        return 0.0
    content, function = np.tensordot(_MATCHERS, totals[4:-3].reshape(4, 2, 2), axes=1)
    lengths = _DELTA * (words - function_words) + (1 - _DELTA) * function_words
    precision, recall = (_DELTA * content + (1 - _DELTA) * function) / lengths
    mean = precision * recall / (_ALPHA * precision + (1 - _ALPHA) * recall)
    return float(mean * (1 - _GAMMA * (chunks / matched.mean()) ** _BETA))
