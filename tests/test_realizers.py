import functools
import http.server
import itertools
import json
import random
import threading

import hypothesis
import hypothesis.strategies as st
import pytest
import requests
from conftest import serving

import mrctl_jax
from mrctl_jax import InputError, Plan, Triple, Verdict, cli
from mrctl_jax.data import wikisplit
from mrctl_jax.data.edits import apply_edits, edits_between, split_words
from mrctl_jax.generation.open_model import NO_VERIFIER, OpenModel
from mrctl_jax.plan import Example
from mrctl_jax.plan.anchors import Anchors
from mrctl_jax.plan.arranger import Arranger
from mrctl_jax.synthesis.renaming import as_said, renamed

MOON = Plan.parse(
    "[Io_(moon)] finder[Galileo], [Io_(moon)] meanRadius[1821.0]. [Galileo] born[1564-02-15]"
)


@pytest.mark.parametrize(
    ("mr", "text"),
    [
        ("[Port_Vale] runwayLength[2100]", "The runway length of Port Vale is 2100."),
        (
            "[iPod] isPartOf[Acme_Inc.], [iPod] madeBy[Jo]. [Jo] founded[1999]",
            "iPod is part of Acme Inc. and iPod is made by Jo. Jo was founded in 1999.",
        ),
        (
            "[Io] numberOfCraters[400], [Io] width_(in_km)[3643], [Io] lastMapped[2007-02-28]",
            "Io has 400 craters. The width of Io is 3643 km. Io was last mapped on 2007-02-28.",
        ),
        ("[Ann] likes[tea], [Ann] likes[120]", "Ann likes tea. The likes of Ann are 120."),
        (
            "[Elm] townsServed[Ash], [Elm] hasOnItsLeft[Oak], [Elm] numberOfGates[1]",
            "The towns served by Elm are Ash. Elm has Oak on its left. "
            "The number of gates of Elm is 1.",
        ),
        (
            "colour[red], name[<b>{}], has_roof[no], near[{subject}]",
            "Its colour is red. It is called <b>{}. <b>{} does not have roof. "
            "<b>{} is near {subject}.",
        ),
    ],
)
def test_templates_say_any_facts_in_the_order_given(mrctl, mr, text):
    [row] = mrctl("generate", "--realizer=templates", mr, "--format=jsonl").rows
    assert row == {"mr": mr, "text": text, "verified": True, "method": "templates"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Subject;Predicate;Object\nAnn_Lee;homeTown;Kraków\n"),
        ("a.jsonl", '{"triples": ["Ann_Lee | homeTown | Kraków"]}'),
        ("a.jsonl", '{"triples": [["ex:Ann_Lee", "ex:homeTown", "ex:Kraków"]]}'),
        (
            "a.jsonl",
            '{"triples": [{"subject": "<http://x.org/Ann_Lee>", "property": '
            '"http://x.org/terms#homeTown", "object": "<http://x.org/Krak%C3%B3w>"}]}',
        ),
    ],
)
def test_a_triple_is_read_however_it_is_written(mrctl, write, name, content):
    said = mrctl("generate", "--realizer=templates", "--input", write(name, content)).out
    assert said == "The home town of Ann Lee is Kraków.\n"


def test_a_users_templates_come_before_learned_ones_and_those_before_generic(mrctl, write):
    rows = [
        {"triples": [["Io", "orbits", "Jupiter"]], "text": "Io circles Jupiter."},
        {"triples": [["Io", "finder", "Galileo"]], "text": "Galileo found Io."},
    ]
    options = ["--examples", write("pairs.jsonl", "\n".join(map(json.dumps, rows)))]
    options += ["--templates", write("own.toml", '[facts."orbits[*]"]\nclause = "goes round {}"')]
    mr = "[Titan] orbits[Saturn], [Titan] finder[Huygens], [Titan] mass[3]"
    said = mrctl("generate", "--realizer=templates", mr, *options).out
    assert said == "Titan goes round Saturn. Huygens found Titan. The mass of Titan is 3.\n"
    faulty = write("bad.toml", '[facts."a[*]"]\nclause = "x"\nsentense = "y"')
    assert mrctl("generate", "--realizer=templates", mr, "--templates", faulty).refused(
        "'sentence'"
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("The small volcanic moon Io is in the care of Zeus.", "The owner of Ash is Elm Trust."),
        ("Io is the owner of Zeus.", "The owner of Ash is Elm Trust."),
        ("Ios keeper is Zeus.", "The owner of Ash is Elm Trust."),
        ("Io belongs to the Zeus trust.", "Ash belongs to the Elm Trust."),
    ],
)
def test_a_sentence_that_would_mislead_elsewhere_is_no_template(mrctl, write, text, said):
    examples = write("a.jsonl", json.dumps({"triples": [["Io", "owner", "Zeus"]], "text": text}))
    mr = "[Ash] owner[Elm_Trust]"
    assert mrctl("generate", "--realizer=templates", mr, "--examples", examples).out == f"{said}\n"


@pytest.mark.parametrize("realizer", ["fusion", "editing"])
def test_a_realizer_that_is_not_built_names_its_command(mrctl, tmp_path, realizer):
    for more in ([], ["--model", tmp_path]):
        outcome = mrctl("generate", f"--realizer={realizer}", "a[b]", *more)
        assert outcome.refused(f"mrctl train --config {realizer}")


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Io, found by Galileo, spans 1,821 km. He was born on February 15th, 1564.", "OK"),
        (
            "Io, found by Galileo, spans 1821.5 km. He was born on 1564-02-15.",
            "missing [Io_(moon)] meanRadius[1821.0]",
        ),
        (
            "Io is the finder of Galileo, and spans 1821 km. He was born on 1564-02-15.",
            "missing [Io_(moon)] finder[Galileo]",
        ),
        ("Io spans 1821 km, as Galileo found. He was born on 1564-02-15.", "out of order"),
        (
            "Io was found by Galileo. It spans 1821 km, and he was born on 1564-02-15.",
            "other sentence breaks",
        ),
        (
            "Io, found by Galileo in 1610, spans 1821 km. He was born on 1564-02-15.",
            "added unsupported[1610]",
        ),
    ],
)
def test_names_and_numbers_are_held_to_the_plan(text, verdict):
    assert str(Anchors().verdict(MOON, text)) == verdict


class Listed:
    name = "listed"

    def realize(self, plans):
        return [["Io was found.", "Galileo found Io."] for _ in plans]


class Saying:
    def __init__(self, verdict):
        self.verdict = verdict

    def verify(self, plans, texts):
        return [self.verdict] * len(plans)


def test_only_a_verifier_or_the_templates_vouch_for_a_text():
    def generate(verifier):
        ladder = [Listed(), "templates"]
        result = OpenModel().generate("[Io] finder[Galileo]", realizer=ladder, verifier=verifier)
        return result.text, result.method, result.verified

    assert generate(Saying(Verdict())) == ("Galileo found Io.", "listed", True)
    assert generate(NO_VERIFIER) == ("Galileo found Io.", "listed", False)
    assert generate(Saying(Verdict(garbled=True))) == (
        "The finder of Io is Galileo.",
        "templates",
        True,
    )


NAMES = st.sampled_from(
    ["Io", "Ægir_(moon)", "St._Ives", "3.5", "Old_Mill", '"1564-02-15"', "東京"]
)
PLANS = st.lists(
    st.builds(Triple, NAMES, st.sampled_from(["near", "size"]), NAMES),
    min_size=1,
    max_size=5,
    unique=True,
)


@hypothesis.given(PLANS)
def test_the_planner_keeps_the_facts_and_the_templates_keep_the_names(facts):
    plan = Arranger().with_breaks(Arranger().arrange(Plan(tuple(facts))))
    assert sorted(map(str, plan.facts)) == sorted(map(str, facts))
    assert Anchors().verdict(plan, OpenModel().generate(plan).text).facts_ok


def test_the_planner_learns_an_order_and_its_breaks():
    planner = Arranger.learn([Plan.parse("c[1]. b[1], a[1]")] * 30)
    assert (
        str(planner.with_breaks(planner.arrange(Plan.parse("a[2], b[2], c[2]"))))
        == "c[2]. b[2], a[2]"
    )


@hypothesis.given(
    *[st.lists(st.sampled_from(["is", "big", "and", "it"]), min_size=1, max_size=6)] * 2
)
def test_edits_turn_one_text_into_the_other(before, after):
    source, target = (f"Old Mill {' '.join(words)}." for words in (before, after))
    words = split_words(source, ["Old_Mill"])
    assert apply_edits(words, edits_between(words, split_words(target, ["Old_Mill"]))) == target


LINE = "Ann Lee is a poet and lives in Hull .\tAnn Lee is a poet . <::::> She lives in Hull .\n"


def test_wikisplit_is_reversed(write):
    lessons = " ".join(map(str, wikisplit.read(str(write("tune.tsv", LINE)), seed=0)))
    assert "Ann Lee is a poet. Ann Lee lives in Hull." in lessons
    assert "Ann Lee is a poet and lives in Hull." in lessons


def test_wikisplit_is_downloaded_once_and_only_whole(write, tmp_path, monkeypatch):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")
        monkeypatch.setattr(wikisplit, "URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(wikisplit, "LINES", 2)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for lines in (1, 2):  # first there is no file, and then a short one
            with pytest.raises(InputError, match=r"tune\.tsv could not be downloaded"):
                wikisplit.read("", seed=0)
            for name in wikisplit.FILES:
                write(name, LINE * lines)
        lessons = wikisplit.read("", seed=0)
        server.shutdown()
    assert lessons and wikisplit.read("", seed=0) == lessons


@pytest.mark.parametrize(
    ("name", "said", "taken"),
    [
        ("Łódź_Fabryczna", "Lodz Fabryczna", True),
        ("Salem,_Ohio", "Salem", True),
        ("New_South_Wales", "N.S.W", True),
        ("Paris", "Rome", False),
    ],
)
def test_a_lesson_takes_its_texts_spelling_of_a_name(name, said, taken):
    example = as_said(Example(Plan((Triple("Ann", "home", name),)), f"Ann lives in {said} now."))
    assert example.plan.facts[0].value == (said if taken else name)


def test_repeated_examples_swap_names_only_within_their_parts():
    people = [("Ann", "Hull", "1950"), ("Bo_Li", "St_Ives", "1961"), ("Cy", "Bath", "1972")]
    examples = [
        Example(
            Plan((Triple(who, "home", town), Triple(who, "born", year)), (1, 2)),
            f"{who} lives in {town}. {who} was born in {year}.".replace("_", " "),
        )
        for who, town, year in people
    ]
    copies = list(itertools.islice(renamed(examples, random.Random(0)), 60))
    assert len({text for _, text in copies}) > 15
    assert all(Anchors().verdict(*copy) for copy in copies)
    assert {plan.facts[0].value for plan, _ in copies} == {town for _, town, _ in people}


def test_the_service_takes_triples_for_a_model_without_a_schema():
    rows = [{"triples": [["Io", "finder", "Galileo"]]}, {"triples": [["Io"]]}]
    with serving(OpenModel()) as url:
        good, bad = requests.post(f"{url}/generate", json=rows, timeout=60).json()
        assert requests.get(f"{url}/schema", timeout=60).status_code == 404
    assert (good["text"], good["verified"]) == ("The finder of Io is Galileo.", True)
    assert "[subject, predicate, object]" in bad["error"]


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    rng, rows = random.Random(0), []

    def name(end):  # of any length, or a tagger could learn its edits by their positions
        syllables = (rng.choice("bdklmt") + rng.choice("aeiou") for _ in range(rng.randint(1, 4)))
        return "".join([*syllables, end]).capitalize()

    for _ in range(120):
        who, town, work = map(name, ("na", "ford", "tech"))
        triples = [[who, "home", town], [who, "employer", work]]
        rows += [{"triples": triples[:1], "text": f"{who} lives in {town}."}]
        rows += [{"triples": triples[1:], "text": f"{who} works for {work}."}]
        rows += [{"triples": triples, "text": f"{who} lives in {town} and works for {work}."}]
    path = tmp_path_factory.mktemp("pairs") / "pairs.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.mark.pretrained
@pytest.mark.parametrize(
    ("realizer", "settings"),
    [
        (
            "fusion",
            [
                "--config=fusion_tuned",
                "--config.start=google-t5/t5-small",
                "--config.train.epochs=1",
            ],
        ),
        ("editing", ["--config=editing", "--config.train.epochs=6", "--config.train.batch_size=8"]),
    ],
)
def test_a_realizer_is_built_by_one_command_and_keeps_any_name(
    mrctl, pairs, tmp_path, realizer, settings
):
    train = ["train", *settings, "--config.train.shapes=1", f"--config.data.source={pairs}"]
    assert cli.main([*train, f"--workdir={tmp_path}"]) == 0
    mr = "[Łukasz_Żak] employer[Ørsted], [Łukasz_Żak] home[Kraków]"
    options = [f"--realizer={realizer}", "--model", tmp_path, "--order=natural", "--format=jsonl"]
    [row] = mrctl("generate", mr, *options, "--verifier=none").rows
    assert row["text"] == "Łukasz Żak lives in Kraków and works for Ørsted."
    assert (row["method"], row["verified"]) == (realizer, False)
    [row] = mrctl("generate", mr, *options, "--nli-model=cross-encoder/nli-MiniLM2-L6-H768").rows
    assert (row["method"], row["verified"]) == (realizer, True)
    assert mrctl("augment", "--model", tmp_path, "--output", tmp_path / "a").refused(realizer)
    assert mrctl(*train, "--config.seed=1", f"--workdir={tmp_path}").refused("another config")
    assert mrctl_jax.load(tmp_path).generate(mr, realizer="templates").verified
