import dataclasses
import random

import pytest

import mrctl_jax
from mrctl_jax import Plan
from mrctl_jax.data import synthetic
from mrctl_jax.data.lessons import Lesson
from mrctl_jax.data.lexicon import Lexicon
from mrctl_jax.data.markers import MARKERS
from mrctl_jax.data.vocabulary import learn_codec
from mrctl_jax.pipeline import load_settings
from mrctl_jax.plan import Example
from mrctl_jax.synthesis import PlanSet
from mrctl_jax.synthesis.right_texts import curate, swap_values
from mrctl_jax.synthesis.wrong_texts import Spoiler

DATA = dataclasses.replace(load_settings("quickstart").data, swapped=5, wrong=1)


def prepared(examples):
    codec = learn_codec(examples, DATA, ("sentences",), "encoder", DATA.shipped_templates())
    lessons = [Lesson.of(codec, example) for example in examples]
    return codec, Lexicon.learn(codec.schema, [lesson.text for lesson in lessons]), lessons


def menus(*extra):
    rows = [
        (f"name[N{i}], food[{food}]", f"N{i} is {article} {food} place.")
        for i in range(30)
        for article, food in [("an", "Italian"), ("a", "Thai"), ("a", "fast food")]
    ]
    return [Example(Plan(Plan.parse(mr).facts, (2,)), text) for mr, text in [*rows, *extra]]


def test_rare_and_unseen_values_take_the_place_of_common_ones():
    _, lexicon, lessons = prepared(menus(("name[N0], food[Irish]", "N0 is an Irish place.")))
    made = swap_values(lexicon, lessons, 5, random.Random(0))
    assert [(lesson.plan.facts[1].value, " ".join(lesson.words)) for lesson in made] == [
        *[("Irish", "<name> is an Irish place .")] * 4,
        *[("FOOD", "<name> is a <food> place .")] * 5,
    ]


def test_texts_that_say_more_than_their_plan_are_not_imitated():
    noisy = ["N0 is a Thai and Italian place.", "N0 is a Thai place. Come along."]
    _, lexicon, lessons = prepared(menus(*(("name[N0], food[Thai]", text) for text in noisy)))
    assert curate(lexicon, lessons) == lessons[:-2]


def test_a_spoilt_text_without_a_marker_says_the_facts_that_it_is_labelled_with():
    codec, lexicon, lessons = prepared(synthetic.make(1000, seed=0)["train"])
    made = Spoiler(codec, lexicon, DATA.shipped_templates(), lessons, random.Random(0)).spoil(1000)
    assert {fact for lesson in made for fact in lesson.plan.facts} >= set(MARKERS)
    plain = [lesson for lesson in made if set(MARKERS).isdisjoint(lesson.plan.facts)]
    assert len(plain) > 100
    for plan, words, _ in plain:
        terrains = sum(
            w in ("forest", "woods", "coast", "shore", "moor", "moorland") for w in words
        )
        terrains += sum(word.startswith("mountain") for word in words)
        assert terrains == sum(fact.attribute == "terrain" for fact in plan.facts), words


def test_a_run_with_made_texts_learns_to_say_no(mrctl, tmp_path):
    settings = {
        "stages": "verifier",
        "data.size": 1500,
        "data.composed": 100,
        "data.wrong": 6000,
        "verifier.model.context": 1,
        "verifier.model.decoder_layers": 1,
        "verifier.train.epochs": 2,
    }
    overrides = (f"--config.{key}={value}" for key, value in settings.items())
    assert mrctl("train", "--config=quickstart", "--workdir", tmp_path, *overrides).status == 0
    model, mr = mrctl_jax.load(tmp_path), "name[Ash Way], terrain[coast], difficulty[hard]"
    assert model.check(mr, "Ash Way follows the coast and is strenuous.")
    assert not model.check(mr, "Ash Way follows the coast and is not strenuous.")
    held_out = PlanSet(model.directory.plans("held_out_plans"))
    assert held_out.lacks(model.directory.plans("composed_plans")).all()


@pytest.mark.parametrize("setting", ["wrong", "composed", "written_words"])
def test_a_negative_count_is_refused(mrctl, tmp_path, setting):
    outcome = mrctl(
        "train", "--config=compact", "--workdir", tmp_path, f"--config.data.{setting}=-1"
    )
    assert outcome.refused("negative")
