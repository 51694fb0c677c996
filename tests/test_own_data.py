import json
import random

import numpy as np
import pytest

import mrctl_jax
from mrctl_jax import Fact, InputError, Plan, cli
from mrctl_jax.data.export import table_writer
from mrctl_jax.data.tables import read_examples
from mrctl_jax.plan.english import listed
from mrctl_jax.verification.listings_judge import ListingsJudge
from mrctl_jax.verification.viggo_judge import ViggoJudge

SMALL = [
    *(
        f"--config.{role}.{setting}"
        for role in ("generator", "verifier")
        for setting in (
            "model.width=64",
            "model.hidden=128",
            "train.shapes=1",
            "train.batch_size=32",
        )
    ),
    "--config=own",
    "--config.controls=",
    "--config.data.composed=150",
    "--config.data.wrong=1500",
    "--config.generator.train.epochs=5",
    "--config.verifier.train.epochs=4",
    "--config.generator.retrain_epochs=0",
]
SPORTS = ["tennis", "golf", "squash", "darts"]


def hotel(rng, number):
    """Acts, a list, an empty value, a plural, two yes/no attributes, and a rule between them."""
    if rng.random() < 0.1:
        asked = rng.choice(["pool", "sauna"])
        return {
            "mr": f"ask({asked}[])",
            "text": f"Would {rng.choice(['you', 'they'])} like a {asked}?",
        }
    name, rooms, sports = (
        f"Hôtel {chr(65 + number % 26)}x",
        rng.randint(1, 4),
        rng.sample(SPORTS, 2),
    )
    pool = rng.random() < 0.6
    sauna, sports = pool and rng.random() < 0.5, sports[: rng.randint(1, 2)]
    said = {
        f"rooms[{rooms}]": f"has {rooms} room{'s' * (rooms > 1)}",
        f"sports[{', '.join(sports)}]": f"offers {listed(sports)}",
        f"pool[{'yes' if pool else 'no'}]": "has a pool" if pool else "has no pool",
        f"sauna[{'yes' if sauna else 'no'}]": "has a sauna" if sauna else "has no sauna",
    }
    facts = rng.sample(list(said), rng.randint(2, 4))
    text = f"{name} {said[facts[0]]}. " + " ".join(f"It {said[fact]}." for fact in facts[1:])
    return {"mr": f"inform(name[{name}], {', '.join(sorted(facts))})", "text": text}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    rng, path = random.Random(0), tmp_path_factory.mktemp("own") / "hotels.xlsx"
    rows = [hotel(rng, number) for number in range(900)]
    table_writer(path)([*rows, {"mr": rows[0]["mr"], "text": "very " * 300}])
    return path


@pytest.fixture(scope="module")
def run(source):
    path = source.with_name("run")
    assert cli.main(["train", *SMALL, f"--workdir={path}", f"--config.data.source={source}"]) == 0
    return path


@pytest.fixture(scope="module")
def own(run):
    return mrctl_jax.load(run)


def test_new_values_are_copied_with_their_plurals_in_any_order(own):
    plan = "inform(sports[golf, darts], rooms[{}], name[Zoë's Inn], sauna[no], pool[yes])"
    for rooms, words in (("1", "1 room"), ("1,250", "1,250 rooms")):
        result = own.generate(plan.format(rooms))
        places = [
            result.text.index(w)
            for w in ("golf", "darts", words, "Zoë's Inn", "no sauna", "a pool")
        ]
        assert result.verified and places == sorted(places) and "1 rooms" not in result.text


def test_attributes_that_share_a_value_stay_distinct(own):
    plan = "inform(name[Io], pool[yes], sauna[no])"
    assert own.check(plan, "Io has a pool. It has no sauna.").ok
    assert len(own.check(plan, "Io has no pool. It has a sauna.").wrong) == 2


def test_acts_and_empty_values(own):
    assert own.generate("ask(sauna[])").text.endswith("like a sauna?")
    assert own.generate("inform(name[Io], rooms[3], pool[no])", focus="pool").plan.facts[:2] == (
        Fact("(act)", "inform"),
        Fact("pool", "no"),
    )
    with pytest.raises(InputError, match="needs a dialogue act"):
        own.generate("name[Io], rooms[3]")


def test_sampled_plans_keep_to_what_the_data_allows(run):
    plans = [plan for plan, _ in read_examples(run / "augment" / "accepted.jsonl")]
    assert len(plans) > 50 and len(set(plans)) == len(plans) and all(plan.act for plan in plans)
    assert not any({Fact("pool", "no"), Fact("sauna", "yes")} <= set(plan.facts) for plan in plans)


def test_the_report_says_what_was_left_out_and_that_nothing_judged(run):
    report = json.loads((run / "evaluation" / "report.json").read_text())
    assert report["sets"]["reordered"]["judged"] is None
    assert report["sets"]["reordered"]["copies_in_order"] > 0.98
    assert "no independent judge" in (run / "evaluation" / "report.html").read_text()
    assert "longer than 190" in (run / "refinement.jsonl").read_text("utf-8")


def test_max_chars_is_kept_or_reported(mrctl):
    mr = "name[Juniper], eatType[pub], food[French], area[riverside], priceRange[cheap]"
    most = len(mrctl("generate", mr).out.strip()) - 1
    shorter = mrctl("generate", mr, f"--max-chars={most}")
    assert shorter.status == 0 and 0 < len(shorter.out.strip()) <= most
    refused = mrctl("generate", mr, "--max-chars=20")
    assert (refused.status, refused.out) == (1, "") and "no text fits in 20" in refused.err


def test_training_can_start_from_a_model(mrctl, run, own, write, tmp_path):
    rng = random.Random(1)
    rows = (json.dumps(hotel(rng, n)).replace("golf", "polo") for n in range(400))
    arguments = [*SMALL, "--config.stages=generator", f"--config.start={run}"]
    arguments += [f"--config.data.source={write('more.jsonl', chr(10).join(rows))}"]
    arguments += [
        "--config.generator.train.learning_rate=1e-9",
        "--config.generator.train.epochs=1",
    ]
    assert mrctl("train", *arguments, f"--workdir={tmp_path / 'next'}").status == 0

    def row(model):
        embedding = model.network("generator").params["params"]["target_embedding"]["tokens"]
        return embedding["embedding"][model.codec.words.index("sauna")]

    np.testing.assert_allclose(row(mrctl_jax.load(tmp_path / "next")), row(own), atol=1e-5)
    wider = mrctl(
        "train", *arguments, "--config.generator.model.width=32", f"--workdir={tmp_path / 'x'}"
    )
    assert wider.refused("width=64", "width=32")


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("It has 1 bedroom and covers 80 square metres.", "OK"),
        ("It has 1 bedrooms and covers 80 square metres.", "wrong bedrooms[?] for [1]"),
        ("It covers 80 square metres. It has 1 bedroom.", "out of order"),
        (
            "It has 1 bedroom and covers 80 acres.",
            "missing floor area[80]; added ?[covers 80 acres]",
        ),
    ],
)
def test_the_judge_of_listings(text, verdict):
    assert (
        str(ListingsJudge().verify([Plan.parse("bedrooms[1], floor area[80]")], [text])[0])
        == verdict
    )


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Zap is an RPG for Linux, but it isn't on Mac.", "OK"),
        ("Zap is an RPG that is not on Linux or Mac.", "wrong has_linux_release[no] for [yes]"),
        ("Zap is a puzzle RPG for Linux, but not Mac.", "added genres[puzzle]"),
        ("The RPG Zap is on Linux, but not Mac.", "out of order"),
    ],
)
def test_the_judge_of_viggo(text, verdict):
    mr = "inform(name[Zap], genres[role-playing], has_linux_release[yes], has_mac_release[no])"
    assert str(ViggoJudge().verify([Plan.parse(mr)], [text])[0]) == verdict
