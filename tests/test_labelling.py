import json
import random
from xml.etree import ElementTree

import pytest

from mrctl_jax import Fact, Plan
from mrctl_jax.data import listings, synthetic
from mrctl_jax.data.export import table_writer
from mrctl_jax.data.tables import read_examples
from mrctl_jax.plan import Example
from mrctl_jax.refinement.clauses import learn_clauses
from mrctl_jax.verification.aligning import Aligner, annotate
from mrctl_jax.verification.listings_judge import ListingsJudge

TRAILS = synthetic.make(1200, seed=1)["train"]


def unlabelled(examples):
    return [Example(Plan(tuple(sorted(plan.facts))), text) for plan, text in examples]


def saved(path, examples):
    table_writer(path)([{"mr": str(plan), "text": text} for plan, text in examples])
    return path


def records(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def test_annotate_finds_order_sentences_and_words(mrctl, tmp_path):
    source, output = saved(tmp_path / "in.xlsx", unlabelled(TRAILS)), tmp_path / "out.jsonl"
    assert mrctl("annotate", "--input", source, "--output", output).status == 0
    found = records(output)
    right = [row["mr"] == str(plan) for row, (plan, _) in zip(found, TRAILS, strict=True)]
    assert sum(right) >= 0.98 * len(TRAILS)
    for row, (plan, text) in zip(found, TRAILS, strict=True):
        assert row["sentences"] == len(plan.breaks) and 0 <= row["confidence"] <= 1
        assert all(text[fact["start"] : fact["end"]] == fact["words"] for fact in row["facts"])


def test_the_attention_method_places_most_facts(mrctl, tmp_path):
    source, output = saved(tmp_path / "in.csv", unlabelled(TRAILS[:400])), tmp_path / "out.jsonl"
    assert (
        mrctl("annotate", "--method=attention", "--input", source, "--output", output).status == 0
    )
    found = zip(records(output), TRAILS, strict=False)
    assert sum(Plan.parse(row["mr"]).facts == plan.facts for row, (plan, _) in found) > 380


def test_equal_numbers_go_to_their_own_attributes():
    examples = listings.make(600, seed=1)["train"]
    assert any(len(set(dict(plan.facts).values())) < len(plan.facts) for plan, _ in examples)
    plans = [labels.plan for labels in annotate(examples)]
    assert all(ListingsJudge().verify(plans, [text for _, text in examples]))


def test_triples_are_placed_by_their_names():
    plan = Plan.parse("[Io] orbits[Jupiter], [Io] finder[Galileo_Galilei], [Io] mass[9]")
    [labels] = annotate([Example(plan, "Galileo found Io. It orbits Jupiter.")])
    assert str(labels.plan) == "[Io] finder[Galileo_Galilei]. [Io] orbits[Jupiter]"
    assert (labels.sentence, labels.missing, labels.confidence) == ((1, 2), plan.facts[2:], 0)


def test_a_drawing_keeps_text_as_text(mrctl, write, tmp_path):
    source = write("in.jsonl", '{"triples": [["<b>", "is", "A&B"]], "text": "<b> is A&B"}')
    assert (
        mrctl("annotate", "--input", source, "--output", tmp_path / "a.svg", "--draw=1").status == 0
    )
    assert {"<b>", "A&B"} <= {node.text for node in ElementTree.parse(tmp_path / "a.svg").iter()}


def test_refine_corrects_noise_and_reports_each_change(mrctl, tmp_path):
    rng, noisy = random.Random(0), []
    for plan, text in TRAILS:
        facts, chance = dict(plan.facts), rng.random()
        if chance < 0.08 and "terrain" in facts:
            del facts["terrain"]  # the text adds a fact
        elif chance < 0.14 and "duration" in facts:
            facts["duration"] = "an hour" if facts["duration"] != "an hour" else "a full day"
        elif chance < 0.3:
            facts.setdefault("difficulty", rng.choice(["easy", "moderate", "hard"]))  # omitted
        messy = text.replace(" an hour", " a  hour").replace(".", " .") if chance > 0.9 else text
        noisy.append(Example(Plan(tuple(Fact(*fact) for fact in sorted(facts.items()))), messy))
    source = saved(tmp_path / "in.csv", [*noisy, noisy[0], Example(noisy[0].plan, "")])
    before = source.read_bytes()
    assert mrctl("refine", "--input", source, "--output", tmp_path / "out.jsonl").status == 0
    kept, truth = read_examples(tmp_path / "out.jsonl"), {text: str(plan) for plan, text in TRAILS}
    assert len(kept) > 0.9 * len(TRAILS) and source.read_bytes() == before
    assert sum(truth[text] == str(plan) for plan, text in kept) > 0.97 * len(kept)
    changes = records(tmp_path / "out-changes.jsonl")
    assert {c["action"] for c in changes} == {"normalised", "corrected", "dropped", "duplicate"}
    gone = sum(change["action"] in ("dropped", "duplicate") for change in changes)
    assert len(kept) + gone == len(noisy) + 2


@pytest.mark.parametrize(("kinds", "noun"), [(["pub", "inn"], "one"), (["bar", "inn"], "pub")])
def test_templates_never_call_the_subject_by_a_value(kinds, noun):
    examples = [
        Example(Plan.parse(f"kind[{kind}], sauna[yes]"), f"This pub is a {kind}. It has a sauna.")
        for kind in kinds * 20
    ]
    labelled = list(zip((text for _, text in examples), annotate(examples), strict=True))
    templates = learn_clauses(labelled, frozenset())
    assert templates.nouns == (noun,)
    assert templates.wording(Fact("sauna", "yes")).clause == ("has a sauna",)


@pytest.mark.parametrize("command", ["annotate", "refine", "generate"])
def test_the_input_is_never_the_output(mrctl, tmp_path, command):
    source = saved(tmp_path / "in.csv", TRAILS[:3])
    assert mrctl(command, "--input", source, "--output", source).refused("name another file")
    assert mrctl(command, "--input", source, "--output", tmp_path / "a.doc").refused(".xlsx")


@pytest.mark.corpus
def test_the_order_of_e2e_is_found_without_its_labels(e2e):
    found = Aligner(unlabelled(e2e["train"][::3])).annotate(unlabelled(e2e["validation"]))
    right = [a.plan == e.plan for a, e in zip(found, e2e["validation"], strict=True)]
    assert sum(right) >= 0.98 * len(right)
