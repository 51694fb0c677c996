import pytest

from mrctl_jax import Plan
from mrctl_jax.verification import check
from mrctl_jax.verification.e2e_judge import RuleVerifier

PUB = "name[Ash], eatType[pub]"


@pytest.mark.parametrize(
    ("mr", "text", "finding"),
    [
        ("name[The Thai Pub], food[French]", "the thai pub cooks French dishes.", "OK"),
        (
            f"{PUB}, priceRange[high], customer rating[low]",
            "Ash, a pub: high prices, poor reviews.",
            "OK",
        ),
        (
            f"{PUB}, customer rating[high], priceRange[cheap]",
            "Ash pub's rating is high, cost low.",
            "OK",
        ),
        (f"{PUB}, priceRange[£20-25]", "Ash is a pub with an average price of £20 to £25.", "OK"),
        (f"{PUB}, priceRange[cheap]", "Ash is a pub that isn't very expensive.", "OK"),
        (f"{PUB}, familyFriendly[no]", "Ash is a pub that doesn't cater for kids.", "OK"),
        (f"{PUB}, food[Ethiopian]", "Ash is a pub. The restaurant has Ethiopian food.", "OK"),
        (f"{PUB}. area[riverside]", "Ash is a pub. It is by the river.", "OK"),
        (f"{PUB}. area[riverside]", "Ash is a pub by the river.", "other sentence breaks"),
        ("eatType[pub], name[Ash]", "Ash is a pub.", "out of order"),
        (PUB, "Elm is a pub.", "missing name[Ash]"),
        (PUB, "Ash is a pub near The Elm.", "added near[?]"),
        (PUB, "Ash is a pub with Korean food.", "added food[?]"),
        (PUB, "Ash is a pub. It is a coffee shop.", "added eatType[coffee shop]"),
        (PUB, "Ash is not a pub.", "wrong eatType[not pub] for [pub]"),
        ("name[Ash], priceRange[cheap]", "Ash costs under £20.", "wrong priceRange[less than £20]"),
        ("name[Ash], customer rating[5 out of 5]", "Ash has 1 out of 5 stars.", "wrong customer"),
        ("near[Elm], name[Ash]", "Elm is near Ash.", "wrong near[Ash] for [Elm]"),
    ],
)
def test_the_judge_reads(mr, text, finding):
    [verdict] = check(RuleVerifier(), [mr], [text])
    assert str(verdict).startswith(finding)


def test_the_command_needs_no_model(mrctl, write):
    path = write("texts.tsv", f"mr\toutput\n{PUB}\tA pub called Ash.\nname[A], area[moon]\tA.\n")
    outcome = mrctl(
        "check", "--verifier=rules", "--input", path, "--ignore-order", "--format=jsonl"
    )
    first, second = outcome.rows
    assert (outcome.status, first["ok"], first["order_ok"]) == (1, True, None)
    assert "unknown area value 'moon'" in second["error"]


@pytest.mark.corpus
def test_the_judge_agrees_with_most_refined_labels(e2e):
    examples = e2e["train"][::20]
    verdicts = check(
        RuleVerifier(), [Plan(e.plan.facts) for e in examples], [e.text for e in examples]
    )
    assert sum(map(bool, verdicts)) > 0.92 * len(verdicts)
