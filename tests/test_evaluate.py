import json

import pytest

from mrctl_jax import Plan, Schema
from mrctl_jax.data import synthetic
from mrctl_jax.data.corpus import load_corpus
from mrctl_jax.evaluation.corrupter import Corrupter
from mrctl_jax.pipeline import data_of, load_at
from mrctl_jax.verification import check
from mrctl_jax.verification.e2e_judge import RuleVerifier


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture(scope="module")
def corpus(model):
    return load_corpus(data_of(model))


def test_a_run_ends_with_a_full_report(workdir, corpus):
    report = json.loads((workdir / "evaluation" / "report.json").read_text())
    own, count = report["sets"]["development"], len(corpus["development"])
    assert own["count"] == len(lines(workdir / "evaluation/outputs/development.jsonl")) == count
    assert sum(row["texts"] for row in own["by_verifier"]["errors_by_facts"].values()) == count
    assert own["verified"] >= own["first_try"] > 0.9
    assert own["judged"] is None  # this domain has no judge
    assert all(share > 0.8 for share in report["mrcheck"].values())
    assert (
        report["scores"]["order_independent"]["BLEU"]
        >= report["scores"]["order_dependent"]["BLEU"]
        > 0.4
    )
    assert report["verifier"]["right_texts"]["values_and_order"] > 0.95
    assert report["verifier"]["wrong_texts"]["changed"]["rejected"] > 0.9
    assert "no independent judge" in (workdir / "evaluation" / "report.html").read_text()


def test_reordered_plans_are_new_to_the_model(workdir, model, corpus):
    synthesized = [Plan.parse(pair["mr"]) for pair in lines(workdir / "augment" / "balanced.jsonl")]
    trained = set(map(model.schema.anonymous, [*synthesized, *(e.plan for e in corpus["train"])]))
    sets = [lines(workdir / f"evaluation/outputs/reordered_{seed}.jsonl") for seed in range(4)]
    assert len({tuple(row["mr"] for row in rows) for rows in sets}) == 4
    assert trained.isdisjoint(model.schema.anonymous(Plan.parse(r["mr"])) for s in sets for r in s)


def test_any_checkpoint_can_be_evaluated(mrctl, workdir, model, tmp_path):
    checkpoint = min((workdir / "checkpoints" / "generator").iterdir())
    earlier = load_at(workdir, [checkpoint])
    assert earlier.network("generator").to_bytes() != model.network("generator").to_bytes()
    assert earlier.network("verifier").to_bytes() == model.network("verifier").to_bytes()

    evaluate = ("evaluate", "--model", workdir, "--report", tmp_path, "--no-meteor", "--seeds=0")
    assert mrctl(*evaluate, "--checkpoint", workdir).refused("not a checkpoint")
    assert mrctl(*evaluate, "--split=tset").refused("did you mean 'test'")
    report = json.loads(
        mrctl(*evaluate, "--checkpoint", checkpoint, "--split=test", "--format=json").out
    )
    assert report == json.loads((tmp_path / "report.json").read_text())
    assert (report["checkpoints"], report["sets"]["test"]["count"]) == ([str(checkpoint)], 400)
    assert mrctl(*evaluate).refused("already holds a report")


def test_another_systems_texts_are_judged_and_stay_text(mrctl, workdir, corpus, write, tmp_path):
    texts = ["<script>alert(1)</script>", *(example.text for example in corpus["test"][1:])]
    outputs = write("outputs.txt", "\n".join(texts))
    where = "--model", workdir, "--outputs", outputs, "--report", tmp_path / "report"
    outcome = mrctl("evaluate", *where, "--split=test", "--no-meteor", "--format=json")
    report, page = json.loads(outcome.out), (tmp_path / "report" / "report.html").read_text()
    assert report["scores"]["order_dependent"]["BLEU"] > 0.99
    assert report["sets"]["test"]["failures"][0]["text"] == texts[0]
    assert "&lt;script&gt;" in page and "<script" not in page
    assert "<svg" in page and "http" not in page


def test_the_corrupter_is_seeded_and_makes_every_kind_in_any_domain():
    examples = synthetic.make(1000, seed=0)["train"]
    corrupter, right = Corrupter(Schema.learn(examples), examples), examples[:100]
    for kind in corrupter.kinds:
        wrong = corrupter.corrupt(kind, right, seed=0)
        assert wrong == corrupter.corrupt(kind, right, seed=0)
        assert len(wrong) > 5, kind
        assert {e.text for e in right}.isdisjoint(e.text for e in wrong)


@pytest.mark.corpus
def test_the_judge_finds_corrupted_e2e_texts_wrong(e2e):
    corrupter = Corrupter(Schema.learn(e2e["train"]), e2e["train"])
    for kind in corrupter.kinds:
        verdicts = check(
            RuleVerifier(), *zip(*corrupter.corrupt(kind, e2e["train"][::150], 0), strict=True)
        )
        assert sum(map(bool, verdicts)) < 0.15 * len(verdicts), kind


@pytest.mark.corpus
def test_e2e_outputs_are_judged_without_a_model(mrctl, corpora, tfds_dir, tmp_path):
    outputs = corpora / "e2e_systems" / "tuda.tsv"
    where = "--outputs", outputs, "--data-dir", tfds_dir, "--report", tmp_path
    report = json.loads(mrctl("evaluate", *where, "--no-meteor", "--format=json").out)
    assert report["sets"]["test"]["count"] == 630
    assert report["sets"]["test"]["by_judge"]["values"] > 0.98
