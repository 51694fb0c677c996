import collections
import itertools
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrctl_jax import Fact, Plan, Schema
from mrctl_jax.pipeline import load_settings
from mrctl_jax.plan import Attribute, Templates
from mrctl_jax.plan.composer import Composer
from mrctl_jax.plan.english import fill
from mrctl_jax.verification.e2e_judge import RuleVerifier
from mrctl_jax.verification.e2e_rules import VALUES

SCHEMA = Schema(
    tuple(Attribute(name, values, not values, name == "name") for name, values in VALUES.items())
)
COMPOSER = Composer(SCHEMA, load_settings("paper").data.shipped_templates())


@st.composite
def plans(draw):
    rng = random.Random(draw(st.integers(0, 2**32)))
    names = ["name", *rng.sample(list(VALUES)[1:], rng.randint(0, 7))]
    values = VALUES | {"name": ["Juniper"], "near": ["The Old Mill"]}
    facts = [Fact(name, rng.choice(values[name])) for name in rng.sample(names, len(names))]
    breaks = (*(n for n in range(1, len(facts)) if rng.random() < 0.4), len(facts))
    return Plan(tuple(facts), breaks * draw(st.booleans()))


@given(plans())
def test_every_wording_has_the_facts_order_and_breaks_of_its_plan(plan):
    [texts] = COMPOSER.realize([plan])
    assert [str(v) for v in RuleVerifier().verify([plan] * len(texts), texts)] == ["OK"] * len(
        texts
    )
    assert not any(text.startswith(("It ", "This ")) for text in texts)


@given(plans(), plans())
def test_wordings_depend_on_their_plan_alone(plan, other):
    assert COMPOSER.realize([other, plan])[1] == COMPOSER.realize([plan])[0]


def test_facts_are_joined_and_not_listed():
    facts = Plan.parse("name[Ash], food[Thai], area[riverside], priceRange[cheap], near[Elm]").facts
    found = COMPOSER.realize([Plan(order) for order in itertools.permutations(facts)])
    sentences = collections.Counter(text.count(".") for texts in found for text in texts)
    assert sentences.keys() == {1, 2}


def test_a_domain_without_templates_gets_plain_clauses():
    schema = Schema((Attribute("title", copied=True, required=True), Attribute("genre", ("jazz",))))
    [[text]] = Composer(schema, Templates()).realize([Plan.parse("title[Blue], genre[jazz]")])
    assert text == "Blue lists its genre as jazz."


def test_a_name_takes_no_word_from_the_text_after_it():
    assert fill("<name> pub is here.", {"name": "The Pub"}) == "The Pub pub is here."


@pytest.mark.parametrize(
    "phrase",
    ["an Ethiopian", "a Ukrainian", "an Uzbek", "a European", "an éclair", "an hour", "a Hawaiian"],
)
def test_the_article_goes_with_the_sound(phrase):
    assert fill("a <food> pub", {"food": phrase.split()[1]}) == f"{phrase} pub"
