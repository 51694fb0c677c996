import collections
import json
import math
import signal
import sys

import numpy as np
import portalocker
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrctl_jax import Plan
from mrctl_jax.data.corpus import load_corpus
from mrctl_jax.data.vocabulary import learn_codec
from mrctl_jax.pipeline import data_of, load_settings
from mrctl_jax.synthesis import PlanSet, PlanSpace, development_plans, plan_rows
from mrctl_jax.synthesis.shuffle import shuffled
from mrctl_jax.synthesis.tally import Tally


def pairs(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@given(st.integers(1, 3000), st.integers(0, 2**60))
def test_shuffling_is_a_permutation(size, key):
    assert sorted(shuffled(np.arange(size), size, key)) == list(range(size))


@pytest.mark.parametrize("orders", [1, 16, 720])
def test_each_combination_comes_in_its_number_of_different_orders(model, orders):
    space = PlanSpace(model.codec)
    rows = np.concatenate(list(space.sample(orders, seed=3)))
    assert len(np.unique(rows, axis=0)) == len(rows) == space.size(orders)
    combinations, counts = np.unique(np.sort(rows), axis=0, return_counts=True)
    assert len(combinations) == space.combinations == 5 * 4 * 4 * 3 * 2
    assert list(counts) == [min(orders, math.factorial(n)) for n in (combinations > 2).sum(axis=1)]


def test_a_pass_writes_new_verified_pairs_and_balances_them(mrctl, workdir, model, tmp_path):
    assert mrctl("augment", "--model", workdir, "--output", tmp_path, "--orders=30").status == 0
    report = json.loads((tmp_path / "report.json").read_text())
    accepted, balanced = pairs(tmp_path / "accepted.jsonl"), pairs(tmp_path / "balanced.jsonl")
    plans = [Plan.parse(pair["mr"]) for pair in accepted]
    assert len(set(plans)) == len(plans) == report["accepted"] > 0.9 * report["tried"]
    assert all(model.check_many(plans, [pair["text"] for pair in accepted]))

    corpus = load_corpus(data_of(model))
    known = [e.plan for split in corpus.values() for e in split]
    known += development_plans(model.codec, corpus)
    assert {model.schema.anonymous(plan) for plan in known}.isdisjoint(plan.facts for plan in plans)

    original = collections.Counter(len(e.plan.facts) for e in corpus["train"])
    offered = collections.Counter(len(plan.facts) for plan in plans)
    kept = collections.Counter(pair["mr"].count("[") for pair in balanced)
    assert kept == offered & collections.Counter(
        {n: max(original.values()) - original[n] for n in offered}
    )
    assert report["by_value"]["dogs[no]"]["accepted"] == sum(
        "dogs[no]" in p["mr"] for p in accepted
    )

    assert mrctl("augment", "--model", workdir, "--output", tmp_path).refused("already holds")


def test_ranges_of_the_whole_space_cover_each_plan_once(model):
    space = PlanSpace(model.codec)
    walks = [space.walk_all(span, seed=1) for span in (slice(777), slice(777, None))]
    rows = np.concatenate([walk.plans(walk.indices) for walk in walks])
    every = np.concatenate(list(space.sample(720, seed=0)))
    assert sorted(rows.tolist()) == sorted(every.tolist())


def test_a_pass_can_keep_just_the_counts_and_the_failures(mrctl, workdir, tmp_path):
    command = ("augment", "--model", workdir, "--output", tmp_path, "--failures-only")
    assert mrctl(*command, "--range=5:999999999").refused("must lie within")
    assert mrctl(*command, "--range=5").refused("START:STOP")
    assert mrctl(*command, "--range=1,000:4,000").status == 0
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["tried"] == 3000 == report["accepted"] + len(pairs(tmp_path / "failures.jsonl"))
    assert not (tmp_path / "accepted.jsonl").exists()


def test_an_interrupted_pass_looks_unfinished_and_goes_on(mrctl, workdir, tmp_path, monkeypatch):
    command = ("augment", "--model", workdir, "--range=:2500", "--output")
    assert mrctl(*command, tmp_path / "whole").status == 0
    broken, add = tmp_path / "broken", Tally.add

    def interrupting(*arguments):
        signal.raise_signal(signal.SIGINT)
        add(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(sys.modules["mrctl_jax.synthesis.augment"], "_LEAST_BLOCK", 1000)
        patch.setattr(sys.modules["mrctl_jax.synthesis.augment"], "_CALLS_PER_BLOCK", 0)
        patch.setattr(Tally, "add", interrupting)
        assert mrctl(*command, broken).status == 130
    assert not [*broken.glob("*.jsonl"), *broken.glob("report.json")]
    assert 0 < len(pairs(broken / "accepted.jsonl.partial")) <= 1000
    with (broken / "accepted.jsonl.partial").open("a") as file:
        file.write('{"mr": "cut off by a ki')
    assert mrctl(*command, broken, "--seed=5").refused("seed is 5, not 0")
    assert mrctl(*command, broken).status == 0
    for name in ("accepted.jsonl", "balanced.jsonl"):
        assert pairs(broken / name) == pairs(tmp_path / "whole" / name)


def test_a_pass_leaves_other_files_and_other_runs_alone(mrctl, workdir, write, tmp_path):
    command, mine = (
        ("augment", "--model", workdir, "--output", tmp_path),
        write("accepted.jsonl", "x"),
    )
    with portalocker.Lock(tmp_path / "lock"):
        assert mrctl(*command).refused("another run")
    assert mrctl(*command).refused("already holds accepted.jsonl")
    assert mine.read_text() == "x"


def test_the_kernel_agrees_with_reading_its_texts_back(model):
    rows = next(PlanSpace(model.codec).sample(16, seed=0))[:300]
    rows[::3, 1] = model.codec.fact_ids["terrain", "moor"]  # a second terrain gets some rejected
    rows = rows[(rows[:, 2:] != rows[:, 1:2]).all(axis=1)]
    texts, accepted = model.kernel(rows)
    plans = [model.codec.decode_plan(row) for row in rows]
    read = model.verifier.read(plans, [model.codec.decode_words(row) for row in texts])
    assert 0 < accepted.sum() < len(rows)
    same = np.array([a == b for a, b in zip(plans, read, strict=True)])
    assert accepted.tolist() == (same & model.codec.is_usable(rows, texts)).tolist()


@pytest.mark.corpus
def test_the_e2e_space_has_its_published_size(e2e):
    data = load_settings("paper").data
    codec = learn_codec(e2e["train"], data, (), "encoder", data.shipped_templates())
    space = PlanSpace(codec)
    assert (space.combinations, space.size()) == (38_808, 244_622_239)
    known = PlanSet(*(plan_rows(codec, (e.plan for e in split)) for split in e2e.values()))
    unseen = sum(known.lacks(block).sum() for block in space.sample(16, seed=0))
    assert unseen == pytest.approx(610_955, rel=0.001)
