"""The model that ships, as users meet it."""

import json
import random
import shutil

import numpy as np
import pytest

import mrctl_jax
from mrctl_jax import Fact, InputError, Plan, Verdict
from mrctl_jax.pipeline import Settings, load_settings
from mrctl_jax.synthesis import PlanSet, PlanSpace
from mrctl_jax.verification.e2e_judge import RuleVerifier

MR = "name[Juniper], eatType[pub], food[French], priceRange[cheap], near[The Old Mill]"
TEXT = "Juniper is a pub that serves French food at low prices near The Old Mill."


@pytest.fixture(scope="module")
def plans(shipped):
    nothing = PlanSet(shipped.codec.encode_plans([]))
    rows = PlanSpace(shipped.codec).sample_evenly(50, 7, nothing)
    return [shipped.codec.decode_plan(row) for row in rows.tolist()]


def judged(results):
    plans = [Plan(result.plan.facts, result.plan.breaks) for result in results]
    return RuleVerifier().verify(plans, [result.text for result in results])


class Refusing:
    """Rejects all but the texts that it is given."""

    def __init__(self, *allowed):
        self.allowed = allowed

    def verify(self, plans, texts):
        return [Verdict(garbled=text not in self.allowed) for text in texts]


def test_it_is_small_and_its_config_rebuilds_it(shipped):
    assert sum(path.stat().st_size for path in mrctl_jax.SHIPPED.iterdir()) <= 12e6
    assert Settings.from_config(shipped.directory.config) == load_settings("compact")
    assert PlanSpace(shipped.codec).size() == 244_622_239


def test_the_command_needs_no_model(mrctl):
    status, out, err = mrctl("generate", "area[riverside], name[Juniper], eatType[pub]")
    assert (status, err) == (0, "")
    assert out.index("riverside") < out.index("Juniper") < out.index("pub")


def test_random_plans_are_right_by_the_judge(shipped, plans):
    results = shipped.generate_many(plans)
    assert all(result.verified for result in results) and all(judged(results))
    assert sum(result.method == "greedy" for result in results) >= 0.98 * len(plans)


@pytest.mark.parametrize("food", ["Thai", "Canadian", "Ethiopian", "Ukrainian", "Middle Eastern"])
def test_rare_and_unseen_cuisines_are_said_with_their_article(shipped, food):
    result = shipped.generate(f"name[Juniper], food[{food}], eatType[restaurant]")
    assert result.verified and shipped.check(result.plan, result.text)
    assert f" {'an' if food == 'Ethiopian' else 'a'} {food} restaurant" in result.text
    assert not shipped.check(result.plan, result.text.replace(food, "Peruvian"))


def test_other_spellings_are_understood_and_other_values_refused(shipped):
    loose = shipped.generate("NAME[Ash], Price Range[HIGH], food[Fast Food]")
    assert loose == shipped.generate("name[Ash], priceRange[expensive], food[fast food]")
    with pytest.raises(InputError, match="valid: no, yes"):
        shipped.generate("name[Ash], familyFriendly[maybe]")


@pytest.mark.parametrize("name", ["The Italian Pub", "NEAR", "café & co.", "東京亭", "French"])
def test_any_name_comes_back_and_checks(shipped, name):
    result = shipped.generate(f"name[{name}], food[French], near[NAME]")
    assert result.verified and result.text.startswith(name) and "NAME" in result.text
    assert shipped.check(result.plan, result.text)


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        (TEXT, "OK"),
        (TEXT.lower(), "OK"),
        (TEXT.upper(), "OK"),
        (TEXT.removesuffix("."), "OK"),
        (TEXT.replace("serves", "does not serve"), "wrong food[not French] for [French]"),
        (TEXT.replace("French", "Peruvian"), "wrong food[?] for [French]"),
        (f"{TEXT} It is expensive.", "added priceRange[expensive]"),
        (f"{TEXT} Coffee shop fare.", "added eatType[coffee shop]"),
        (f"{TEXT} It is near The Old Mill", "garbled"),
        (f"{TEXT} It has a rooftop cinema.", "added ?[?]"),
        (f"The Old Mill{TEXT[7:-13]}Juniper.", "wrong name[The Old Mill] for [Juniper]"),
        (f"{TEXT[:-1]} and is a", "garbled"),
    ],
)
def test_the_verifier_says_what_is_wrong(shipped, text, finding):
    verdict = shipped.check(MR, text)
    assert finding in str(verdict) and verdict.ok == (finding == "OK")


def test_check_shows_the_words_of_each_fact(mrctl, write):
    path = write("texts.jsonl", json.dumps({"mr": MR, "text": TEXT}))
    [row] = mrctl("check", "--input", path, "--format=jsonl").rows
    words = ["Juniper", "pub", "French food", "low prices", "The Old Mill"]
    assert [mention["words"] for mention in row["mentions"]] == words
    assert [TEXT[mention["start"] : mention["end"]] for mention in row["mentions"]] == words
    assert "\n  priceRange[cheap]: low prices\n" in mrctl("check", "--input", path, "--explain").out


@pytest.mark.parametrize("method", ["consensus", "beam", "sample", "split", "templates"])
def test_each_rung_gives_right_text_alone_as_in_a_batch(shipped, plans, method):
    some = plans[60::45]
    results = shipped.generate_many(some, realizer=method)
    passed = [result for result in results if result.verified]
    assert passed and all(judged(passed)) and {result.method for result in passed} == {method}
    assert results[-1] == shipped.generate(some[-1], realizer=method)


def test_with_voters_the_ladder_starts_at_consensus(tmp_path):
    manifest = shutil.copytree(mrctl_jax.SHIPPED, tmp_path / "best") / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"consensus": 0', '"consensus": 16'))
    result = mrctl_jax.load(manifest.parent).generate(MR)
    assert result.method == "consensus" and result.verified and all(judged([result]))


def test_no_wording_embellishes_a_bare_plan(shipped):
    mrs = [f"name[Ash], eatType[{kind}]" for kind in ("coffee shop", "restaurant", "pub")]
    found = [result for results in shipped.wordings_many(mrs, 10) for result in results]
    assert all(result.verified for result in found)
    assert not any(word in r.text for r in found for word in ("wine", "value", "pric", "serves"))


def test_the_ladder_ends_in_templates(shipped):
    mr = "priceRange[cheap], near[Elm], food[Thai], customer rating[low], name[Ash], eatType[pub]"
    texts = [result.text for result in shipped.wordings(mr, 5, realizer="templates")]
    result = shipped.generate(mr, verifier=Refusing(*texts))
    assert result.verified and result.text in texts
    assert not shipped.generate(mr, verifier=Refusing()).verified


def test_sentence_breaks_are_met(shipped, plans):
    rng, asked = random.Random(0), []
    for facts in (plan.facts for plan in plans[50:]):
        asked.append(
            Plan(facts, (*(n for n in range(1, len(facts)) if rng.random() < 0.4), len(facts)))
        )
    results = shipped.generate_many(asked)
    assert all(result.verified for result in results)
    assert sum(map(bool, judged(results))) >= 0.99 * len(asked)


def test_length_is_met_or_reported(mrctl, shipped, plans):
    words = []
    for length in ("short", "middle", "long"):
        results = shipped.generate_many(plans[-20:], length=length)
        assert all(r.verdict.facts_ok and r.verified == r.verdict.length_ok for r in results)
        words.append(np.mean([len(result.text.split()) for result in results if result.verified]))
    assert words[0] + 2 < words[1] < words[2] - 2
    mr = "near[B]. priceRange[£20-25]. name[A]. customer rating[1 out of 5]"
    outcome = mrctl("generate", "--length=short", mr)
    assert (outcome.status, outcome.out) == (1, "") and "(another length)" in outcome.err


def test_the_planner_orders_what_it_is_left(mrctl, shipped):
    mr = "near[Elm], area[riverside], food[Thai], eatType[pub], name[Ash]"
    [natural] = mrctl("generate", "--order=natural", "--format=jsonl", mr).rows
    assert natural["plan"].startswith("name[Ash], eatType[pub], ")
    assert "area[riverside], near[Elm]" in natural["plan"]
    focused = shipped.generate(mr, focus="Area")
    assert focused.plan.facts[0] == Fact("area", "riverside") and all(judged([focused]))
    moved = shipped.plan("name[Ash], food[Thai]. near[Elm], area[riverside]", focus="area")
    assert str(moved).startswith("area[riverside], near[Elm]. ")
    assert mrctl("generate", "--focus=priceRange", mr).refused("focus", "priceRange")


def test_wordings_differ_and_repeat_with_their_seed(mrctl, shipped):
    first, again, other = (mrctl("generate", "-n5", f"--seed={seed}", MR) for seed in (1, 1, 2))
    texts = first.out.splitlines()
    assert first == again != other and first.status == 0 and len(set(texts)) == 5
    assert all(shipped.check_many([MR] * 5, texts))
    assert [
        r.text for r in shipped.wordings_many(["name[A], food[Thai]", MR], 5, seed=1)[1]
    ] == texts
    scarce = mrctl("generate", "-n60", "--realizer=templates", "name[A], food[Thai]")
    assert scarce.status == 1 and "of 60 wordings" in scarce.err
