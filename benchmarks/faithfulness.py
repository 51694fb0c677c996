"""How right a model's texts are for random plans, and how well it judges others' texts."""

import argparse
import csv
import itertools
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import mrctl_jax
from benchmarks.judge_agreement import agreement, read_systems
from mrctl_jax import Fact, Plan
from mrctl_jax.evaluation.suite import trained_plans
from mrctl_jax.generation.model import Model
from mrctl_jax.synthesis import PlanSet, PlanSpace, plan_rows
from mrctl_jax.verification.e2e_judge import RuleVerifier

_NAMES = (
    *("Juniper", "The Italian Pub", "NEAR", "café été", "St. Anne's", "Smith & Co.", "東京亭"),
    *("Ψαρού", "Cheap Eats", "Old Mill", "Five Stars", "Not For Kids", "O'Neill's", "No. 1"),
    *("Åsa's", "<name>", "A Good Place"),
)
_CUISINES = (
    *("Ethiopian", "Ukrainian", "Irish", "European", "Mexican", "Korean", "Middle Eastern"),
    *("Afghan", "Greek", "Uzbek", "Hawaiian"),
)


def _random_plans(model: Model, each: int, seed: int) -> dict[str, list[Plan]]:
    """Untrained plans first. Where there are too few, trained ones follow, and then repeats."""
    codec, rng, space = model.codec, random.Random(seed), PlanSpace(model.codec)
    everything = space.sample_evenly(each, seed, PlanSet(plan_rows(codec, [])))
    rows = np.concatenate([space.sample_evenly(each, seed, trained_plans(model)), everything])
    plans = list(dict.fromkeys(codec.decode_plan(row) for row in rows.tolist()))
    sets = {}
    for count in range(2, len(codec.schema.attributes) + 1):
        some = [plan for plan in plans if len(plan.facts) == count]
        sets[f"{count} facts"] = list(itertools.islice(itertools.cycle(some), each))

    def renamed(plan: Plan) -> Plan:
        new = dict(zip(("name", "near"), rng.sample(_NAMES, 2), strict=True))
        new["food"] = rng.choice(_CUISINES)
        return Plan(tuple(Fact(name, new.get(name, value)) for name, value in plan.facts))

    def broken(plan: Plan) -> Plan:
        inner = (said for said in range(1, len(plan.facts)) if rng.random() < 1 / 3)
        return Plan(plan.facts, (*inner, len(plan.facts)))

    pool = [plan for some in sets.values() for plan in some]
    with_food = [plan for plan in pool if "food" in dict(plan.facts)]
    return sets | {
        "Unseen names and cuisines": [renamed(plan) for plan in rng.sample(with_food, each)],
        "Random sentence breaks": [broken(plan) for plan in rng.sample(pool, each)],
    }


def _generation(model: Model, each: int, seed: int, shown: int) -> None:
    print("| Plans | Distinct | Untrained | First try | Templates | Verified | Judge |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    trained, texts = trained_plans(model), []
    for name, plans in _random_plans(model, each, seed).items():
        results = model.generate_many(plans)
        judged = RuleVerifier().verify(plans, [result.text for result in results])
        shares = (
            trained.lacks(plan_rows(model.codec, plans)),
            [result.verified and result.method == "greedy" for result in results],
            [result.method == "templates" for result in results],
            [result.verified for result in results],
            [verdict.ok for verdict in judged],
        )
        cells = " | ".join(f"{np.mean(share):.2%}" for share in shares)
        print(f"| {name} | {len(set(plans)):,} | {cells} |")
        texts += [result.text for result in results] * name.endswith("facts")
    print("", *random.Random(seed).sample(texts, shown), sep="\n")


def _free_texts(model: Model) -> None:
    lines = Path(__file__).with_name("free_texts.tsv").read_text("utf-8").splitlines()
    rows: Sequence[dict[str, str]] = list(csv.DictReader(lines, delimiter="\t"))
    verdicts = model.check_many([row["mr"] for row in rows], [row["text"] for row in rows])
    print("\n| Free texts | Right | Texts | Judged rightly |\n|---|---|--:|--:|")
    for split, right in itertools.product(("development", "test"), ("yes", "no")):
        pairs = zip(rows, verdicts, strict=True)
        oks = [v.ok for row, v in pairs if (row["split"], row["right"]) == (split, right)]
        print(f"| {split} | {right} | {len(oks)} | {oks.count(right == 'yes')} |")


def main() -> None:
    """Prints the tables as Markdown."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faithfulness", description=__doc__)
    add = parser.add_argument
    add("--model", metavar="DIR", help="a model of E2E, in place of the shipped one")
    add("--plans", type=int, default=3000, help="for each row of the table")
    add("--seed", type=int, default=2027)
    add("--show", type=int, default=0, metavar="N", help="print so many texts, to be read")
    add("--systems", type=Path, metavar="DIR", help="as for benchmarks.judge_agreement")
    arguments = parser.parse_args()
    model = mrctl_jax.load(arguments.model)
    _generation(model, arguments.plans, arguments.seed, arguments.show)
    _free_texts(model)
    if arguments.systems:
        agreement(model.verifier, *read_systems(arguments.systems))


if __name__ == "__main__":
    main()
