"""`annotate` and `refine` against the labels that people gave: E2E refined and enriched WebNLG."""

import argparse
import collections
import difflib
import re
import time
from pathlib import Path

from mrctl_jax import Plan
from mrctl_jax.data import e2e_refined, webnlg
from mrctl_jax.data.sources import read_corpus
from mrctl_jax.plan import Example
from mrctl_jax.refinement import refine
from mrctl_jax.verification.aligning import Aligner, annotate

_RESPELT = {("priceRange", "high"): "expensive"}  # E2E refined's word for the same value


def _agreement(name: str, labelled: list[Example], found: list) -> None:
    pairs = [(e.plan, labels.plan) for e, labels in zip(labelled, found, strict=True)]
    order = sum(a.facts == b.facts for a, b in pairs) / len(pairs)
    whole = sum(a == b for a, b in pairs) / len(pairs)
    print(f"| {name} | {len(pairs):,} | {order:.2%} | {whole:.2%} |")


def _unlabelled(examples: list[Example]) -> list[Example]:
    return [Example(Plan(tuple(sorted(plan.facts, key=str))), text) for plan, text in examples]


def orders(data: Path, split: str, attention: bool) -> None:
    """The share of texts whose whole order is found, and whose sentence breaks are too."""
    print("| Labels | Texts | Order | Order and breaks |\n|---|--:|--:|--:|")
    corpus = e2e_refined.read(str(data / "e2e_refined"))
    train, test = _unlabelled(corpus["train"]), _unlabelled(corpus[split])
    _agreement("E2E refined", corpus[split], Aligner(train).annotate(test))
    if attention:
        from mrctl_jax.refinement.attention import AttentionAligner

        _agreement("E2E refined, attention", corpus[split], AttentionAligner(train).annotate(test))
    folder = data / "webnlg" / "enriched_v1.6" / "en" / {"validation": "dev"}.get(split, split)
    labelled = [
        Example(plan, text)
        for path in sorted(folder.rglob("*.xml"))
        for _, pairs in webnlg.entries(path.read_bytes(), path)
        for plan, text in pairs
        if plan.breaks and len(plan.facts) > 1
    ]
    found = annotate(_unlabelled(labelled))
    _agreement("WebNLG, 2 or more triples", labelled, found)
    sure = [i for i, labels in enumerate(found) if labels.confidence > 0.9]
    _agreement(
        "Those with confidence above 0.9", [labelled[i] for i in sure], [found[i] for i in sure]
    )


def _facts(plan: Plan) -> set[tuple[str, str]]:
    return {(name, _RESPELT.get((name, value), value).casefold()) for name, value in plan.facts}


def _paired(original: list[Example], refined: list[Example]) -> dict[int, Plan]:
    """E2E refined keeps the order of the original's texts, but corrects some and drops others."""
    keys = (
        [re.sub(r"\W", "", text.casefold()) for _, text in some] for some in (original, refined)
    )
    plans = {}
    for kind, first, last, start, stop in difflib.SequenceMatcher(None, *keys, False).get_opcodes():
        if kind == "equal" or last - first == stop - start:
            plans |= {first + i: refined[start + i].plan for i in range(last - first)}
    return plans


def refinement(data: Path) -> None:
    """What refining the original training set does to the MRs that differ from E2E refined's."""
    original = read_corpus(str(data / "e2e_original"))["train"]
    truth = _paired(original, e2e_refined.read(str(data / "e2e_refined"))["train"])
    began = time.perf_counter()
    refined = refine(original)
    print(
        f"\nRefined in {time.perf_counter() - began:.0f} s:",
        collections.Counter(c.action for c in refined.changes),
    )
    flagged = {
        change.index for change in refined.changes if change.action in ("corrected", "dropped")
    }
    differ = {i for i, plan in truth.items() if _facts(plan) != _facts(original[i].plan)}
    kept = refined.examples.keys() & truth.keys()
    still = {i for i in kept if _facts(truth[i]) != _facts(refined.examples[i].plan)}
    for what, part, whole in (
        ("Pairs kept", len(refined.examples), len(original)),
        ("MRs that differ, before", len(differ), len(truth)),
        ("MRs that differ, among those kept", len(still), len(kept)),
        ("Differing MRs that are flagged", len(differ & flagged), len(differ)),
        ("Right MRs that are wrongly changed", len(still - differ), len(truth) - len(differ)),
    ):
        print(f"| {what} | {part:,} of {whole:,} | {part / whole:.1%} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="a folder with e2e_refined/, e2e_original/, webnlg/"
    )
    parser.add_argument("--split", default="test", choices=("validation", "test"))
    parser.add_argument("--attention", action="store_true", help="add the dissertation's method")
    arguments = parser.parse_args()
    orders(arguments.data, arguments.split, arguments.attention)
    refinement(arguments.data)
