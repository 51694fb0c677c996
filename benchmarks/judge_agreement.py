"""How far the rule-based judge agrees with E2E refined's labels and with published slot errors."""

import argparse
import csv
from pathlib import Path

from mrctl_jax import Plan, Verifier
from mrctl_jax.data import e2e_refined
from mrctl_jax.data.tables import read_rows
from mrctl_jax.evaluation.accuracy import mrcheck
from mrctl_jax.verification import check
from mrctl_jax.verification.e2e_judge import GRADE_OF_AMOUNT, RuleVerifier


def _labels() -> None:
    print("| Split | Texts | Values and order | Values | Order |\n|---|--:|--:|--:|--:|")
    for name, split in e2e_refined.read().items():
        verdicts = check(
            RuleVerifier(), (Plan(e.plan.facts) for e in split), (e.text for e in split)
        )
        shares = " | ".join(f"{share:.2%}" for share in mrcheck(verdicts).values())
        print(f"| {name} | {len(split):,} | {shares} |")


def read_systems(folder: Path) -> tuple[list[str], list[str], list[bool]]:
    """The MRs and texts of all systems, and which have no slot error by the published script."""
    paths = sorted(folder.glob("*.tsv"))
    outputs = [row for path in paths for row in read_rows(path)]
    rows = [
        row
        for path in paths
        for row in csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t")
    ]
    theirs = [not any(int(row[kind]) for kind in ("added", "missing", "valerr")) for row in rows]
    return [row.mr for row in outputs], [row.text or "" for row in outputs], theirs


def agreement(verifier: Verifier, mrs: list[str], texts: list[str], theirs: list[bool]) -> None:
    """Prints how often a verifier agrees with labels on OK or not OK, ignoring order."""
    verdicts = check(verifier, mrs, texts, ignore_order=True)

    def same(a: str, b: str) -> bool:
        return GRADE_OF_AMOUNT.get(a, a) == GRADE_OF_AMOUNT.get(b, b)

    readings = {
        "As it is": [verdict.ok for verdict in verdicts],
        "With a grade standing for its amount": [
            not (v.missing or v.added or v.garbled)
            and all(same(w.expected, w.found) for w in v.wrong)
            for v in verdicts
        ],
    }
    print(f"\n| {len(mrs):,} outputs | Agrees | Only ours objects | Only the script does |")
    print("|---|--:|--:|--:|")
    for name, ours in readings.items():
        pairs = list(zip(ours, theirs, strict=True))
        stricter, laxer = pairs.count((False, True)), pairs.count((True, False))
        print(f"| {name} | {1 - (stricter + laxer) / len(mrs):.2%} | {stricter} | {laxer} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", type=Path, help="TSV files: MR, output, added, missing, valerr")
    folder = parser.parse_args().systems
    _labels()
    agreement(RuleVerifier(), *read_systems(folder))
