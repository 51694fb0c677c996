"""The NLI verifier against human ratings of WebNLG texts, and against E2E's slot errors."""

import argparse
import csv
import importlib.resources
import random
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mrctl_jax import Plan, Verdict
from mrctl_jax.data import webnlg
from mrctl_jax.data.tables import read_rows
from mrctl_jax.plan import Example, Templates
from mrctl_jax.plan.induction import learn_templates
from mrctl_jax.plan.statements import Statements
from mrctl_jax.plan.verdict import NOTHING_ADDED
from mrctl_jax.verification.e2e_judge import resolve
from mrctl_jax.verification.entailment import DEFAULT_MODEL, Entailment, NliVerifier

E2E_SAMPLE = 2000
_THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


class Labelled(NamedTuple):
    """Examples, whether each is not OK, its omission and addition if known, and the templates."""

    examples: list[Example]
    faulty: np.ndarray
    kinds: np.ndarray | None
    templates: Templates


def webnlg_ratings(data: Path) -> Labelled:
    """The 2017 ratings, with templates learned from the enriched training split."""
    with (data / "webnlg" / "human_ratings_2017.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    examples = [
        Example(Plan(tuple(map(webnlg.parse_triple, row["mr"].split("<br>")))), row["text"])
        for row in rows
    ]
    training = [
        Example(*pair)
        for path in sorted((data / "webnlg" / "enriched_v1.6" / "en" / "train").rglob("*.xml"))
        for _, pairs in webnlg.entries(path.read_bytes(), path)
        for pair in pairs
    ]
    faulty = np.array([float(row["semantics"]) < 2.5 for row in rows])
    return Labelled(examples, faulty, None, learn_templates(training))


def e2e_systems(data: Path) -> Labelled:
    """A fixed sample of the systems' outputs, with the templates of the shipped model."""
    rows = [
        row | {"MR": read.mr, "output": read.text}
        for path in sorted((data / "e2e_systems").glob("*.tsv"))
        for row, read in zip(
            csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t"),
            read_rows(path),
            strict=True,
        )
    ]
    rows = random.Random(0).sample(rows, E2E_SAMPLE)
    counts = np.array([[int(row[kind]) for kind in ("missing", "added", "valerr")] for row in rows])
    kinds = counts[:, :2] + counts[:, 2:] > 0
    examples = [Example(resolve(Plan.parse(row["MR"])), row["output"]) for row in rows]
    source = importlib.resources.files("mrctl_jax.data") / "e2e_refined.toml"
    return Labelled(examples, kinds.any(axis=1), kinds, Templates(source.read_text("utf-8")))


def least_confidences(verdicts: list[Verdict]) -> np.ndarray:
    """For each text, that of its least certain fact, and that of nothing being added."""
    shares = [dict(verdict.confidence) for verdict in verdicts]
    return np.array([[some.pop(NOTHING_ADDED), min(some.values())][::-1] for some in shares])


def report(name: str, labelled: Labelled, shares: np.ndarray) -> None:
    """Prints a row for the default threshold, then for one that is chosen on the other half."""
    tuning = np.array([zlib.crc32(str(e.plan).encode()) % 2 == 0 for e in labelled.examples])

    def right(threshold: float) -> np.ndarray:
        return (shares < threshold).any(axis=1) == labelled.faulty

    best = max(_THRESHOLDS, key=lambda threshold: right(threshold)[tuning].sum())
    for what, threshold, rows in (("all", 0.5, tuning | True), ("held-out half", best, ~tuning)):
        found = shares[rows] < threshold
        flagged, faulty = found.any(axis=1), labelled.faulty[rows]
        hits = (flagged & faulty).sum()
        figures = [right(threshold)[rows].mean(), hits / flagged.sum(), hits / faulty.sum()]
        if labelled.kinds is not None:
            figures.append((found == labelled.kinds[rows]).all(axis=1).mean())
        cells = [name, f"{what}, {rows.sum():,}", str(threshold), *(f"{x:.3f}" for x in figures)]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with webnlg/ and e2e_systems/")
    parser.add_argument("--nli-model", default=DEFAULT_MODEL)
    arguments = parser.parse_args()
    model = Entailment(arguments.nli_model)
    print("| Labels | Texts | Threshold | Accuracy | Precision | Recall | Four-way |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for read in (webnlg_ratings, e2e_systems):
        labels = read(arguments.data)
        verifier = NliVerifier(model, Statements(labels.templates), pointing=False)
        verdicts = verifier.verify(*zip(*labels.examples, strict=True))
        report(read.__name__, labels, least_confidences(verdicts))
