import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrctl_jax import Fact, InputError, Plan, Schema, Verdict
from mrctl_jax.data import synthetic

NAMES = st.text("abcXYZ _", min_size=1, max_size=8).map(str.strip).filter(bool)
VALUES = st.text(st.characters(exclude_characters="[]"), max_size=12).map(str.strip)
SCHEMA = Schema.learn(synthetic.make(500, seed=0)["train"])


@st.composite
def plans(draw):
    facts = draw(st.lists(st.builds(Fact, NAMES, VALUES), min_size=1, max_size=6))
    breaks = [i for i in range(1, len(facts)) if draw(st.booleans())]
    return Plan(tuple(facts), (*breaks, len(facts)) if breaks else ())


@given(plans())
def test_notation_round_trips(plan):
    assert Plan.parse(str(plan)) == plan


@given(st.text("ab[],. \n"))
def test_any_string_is_a_plan_or_a_clear_error(mr):
    try:
        plan = Plan.parse(mr)
    except InputError as error:
        assert "MR" in str(error)
    else:
        assert Plan.parse(str(plan)) == plan


@pytest.mark.parametrize(
    "mr", ["", "name", "name[A", "name[A] food[B]", "[A]", "name[A],,food[B]", "a[" * 100_000]
)
def test_malformed_mrs_are_refused(mr):
    with pytest.raises(InputError):
        Plan.parse(mr)


def test_values_keep_their_punctuation_and_a_last_full_stop_asks_for_nothing():
    plan = Plan.parse(" name [St. Ives, [Old] Inn] ,food[Thai].")
    assert plan == Plan((Fact("name", "St. Ives, [Old] Inn"), Fact("food", "Thai")))


def test_the_schema_is_learned():
    assert {a.name for a in SCHEMA.attributes if a.copied} == {"name", "start"}
    assert {a.name for a in SCHEMA.attributes if a.required} == {"name"}
    assert SCHEMA["dogs"].values == ("no", "yes")


def test_letter_case_and_aliases_resolve_but_names_stay_as_typed():
    schema = SCHEMA.with_aliases(["terrain[woods] = forest"])
    plan = schema.resolve(Plan.parse("NAME[oTTer], Terrain[Woods], duration[An  Hour]"))
    assert str(plan) == "name[oTTer], terrain[forest], duration[an hour]"


@pytest.mark.parametrize(
    ("mr", "message"),
    [
        ("name[A], terain[moor]", "did you mean 'terrain'"),
        ("name[A], terrain[moors]", "did you mean 'moor'"),
        ("name[A], dogs[maybe]", "valid: no, yes"),
        ("name[A], dogs[no], Dogs[yes]", "dogs is repeated"),
        ("name[]", "empty value"),
        ("dogs[no]", "lacks name"),
    ],
)
def test_plans_outside_the_schema_are_explained(mr, message):
    with pytest.raises(InputError, match=message):
        SCHEMA.resolve(Plan.parse(mr))


@given(plans(), plans())
def test_a_verdict_is_ok_only_for_the_same_facts_in_the_same_order(plan, other):
    assert Verdict.compare(plan, plan)
    assert Verdict.compare(Plan(plan.facts), other).ok == (plan.facts == other.facts)


def test_a_verdict_names_each_fault():
    verdict = Verdict.compare(Plan.parse("a[1], b[2], c[3]"), Plan.parse("c[9], a[1], a[2], d[4]"))
    assert not verdict
    assert verdict.to_json() == {
        "ok": False,
        "missing": ["b[2]"],
        "added": ["a[2]", "d[4]"],
        "wrong": [{"attribute": "c", "expected": "3", "found": "9"}],
        "order_ok": False,
        "garbled": False,
        "mentions": [],
    }


@pytest.mark.parametrize("module", ["mrctl_jax", "mrctl_jax.cli", "mrctl_jax.evaluation.scores"])
def test_importing_does_not_import_jax(module):
    code = f"import sys, {module}; sys.exit('jax' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
