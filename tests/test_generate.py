import itertools
import json
import shutil

import pytest

import mrctl_jax
from mrctl_jax import Fact, InputError, Plan, Verdict

MR = "name[Ash Way], terrain[coast], dogs[no]"
TEXT = "Ash Way follows the coast and doesn't allow dogs."


class Scripted:
    name = "scripted"

    def __init__(self, *texts):
        self.texts = texts

    def realize(self, plans):
        return [self.texts for _ in plans]


class Picky:
    """Rejects any text with a given word."""

    def __init__(self, word):
        self.word = word

    def verify(self, plans, texts):
        return [Verdict(added=(Fact("word", self.word),) * (self.word in text)) for text in texts]


def test_every_order_is_said_in_that_order(model):
    cues = {"name": ["Ash Way"], "terrain": ["coast", "shore"], "dogs": ["dogs"], "start": ["Elm"]}
    orders = itertools.permutations(Plan.parse(f"{MR}, start[Elm]").facts)
    for result in model.generate_many(map(Plan, orders)):
        places = [max(map(result.text.find, cues[name])) for name, _ in result.plan.facts]
        assert result.verified and min(places) >= 0 and places == sorted(places), result
        assert model.check(result.plan, result.text).ok


@pytest.mark.parametrize("name", ["café & co.", "東京の道", "<start>", r"A\1 {x}", "The  Dogs"])
def test_names_come_back_as_typed(model, name):
    result = model.generate(f"name[{name}], start[St. Anne's]")
    assert result.verified
    assert result.text in (f"{name} starts at St. Anne's.", f"{name} sets off from St. Anne's.")


def test_a_plan_has_the_same_text_alone_in_a_batch_and_through_strings(model):
    plans = [Plan(facts) for facts in itertools.permutations(Plan.parse(f"{MR}, start[Elm]").facts)]
    texts = [result.text for result in model.generate_many(plans, realizer="greedy")]
    assert texts == [model.generate(plan, realizer="greedy").text for plan in plans]
    assert texts[:3] == [text for [text] in model.realizers["greedy"].realize(plans[:3])]
    assert model.generate_many([]) == []


def test_sentence_breaks_and_length_are_met_or_reported(model):
    result = model.generate("name[Ash Way], terrain[coast]. dogs[no], duration[an hour]")
    assert result.verified and result.text.count(".") == 2
    assert model.check("name[Ash Way], terrain[coast]. dogs[no]", TEXT).sentences_ok is False
    impossible = model.generate(Plan(Plan.parse("name[Ash Way], dogs[no]").facts, length="long"))
    assert not impossible.verified and impossible.verdict.length_ok is False


def test_beam_search_takes_over_where_greedy_search_is_rejected(model):
    greedy = model.generate(MR)
    word = "coast" if "coast" in greedy.text else "shore"
    result = model.generate(MR, verifier=Picky(word))
    assert (greedy.method, result.method, result.verified) == ("greedy", "beam", True)
    assert result.text == next(
        t for t in model.realizers["beam"].realize([result.plan])[0] if word not in t
    )


def test_a_text_that_failed_is_never_verified(model):
    result = model.generate(MR, verifier=Picky("Ash"))
    assert (result.verified, result.text) == (False, model.generate(MR).text)
    assert not model.generate(MR, realizer=Scripted()).verified


def test_a_realizer_of_ones_own_is_held_to_the_verifier(model):
    result = model.generate(MR, realizer=Scripted("Ash Way follows the coast.", TEXT))
    assert (result.text, result.method, result.verified) == (TEXT, "scripted", True)


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        (TEXT, "OK"),
        (TEXT.upper(), "OK"),
        ("Ash Way follows the coast.", "missing dogs[no]"),
        (TEXT.replace("Ash", "Elm"), "missing name[Ash Way]"),
        (f"{TEXT} It takes half a day.", "added duration[half a day]"),
        ("Ash Way follows the coast and welcomes dogs.", "wrong dogs[yes] for [no]"),
        ("Ash Way doesn't allow dogs and follows the coast.", "out of order"),
        ("", "missing name[Ash Way]; missing terrain[coast]; missing dogs[no]"),
    ],
)
def test_check_says_what_is_wrong(model, text, finding):
    assert finding in str(model.check(MR, text))
    assert model.check(MR, text, ignore_order=True).ok == (finding in ("OK", "out of order"))


def test_a_text_that_is_too_long_is_refused_and_not_cut(model):
    with pytest.raises(InputError, match="longer than this model's 126 tokens"):
        model.check(MR, TEXT + " so" * 200)


def test_the_command_generates_one_text(mrctl, workdir, model):
    assert mrctl("generate", "--model", workdir, MR) == (0, model.generate(MR).text + "\n", "")
    assert mrctl("generate", "--model", workdir, "name[A], dog[no]").refused("did you mean 'dogs'")
    assert mrctl("generate", "--model", workdir, "--realizer=bean", MR).refused("'beam'")


def test_a_bad_row_harms_no_other(mrctl, workdir, write):
    lines = [json.dumps({"mr": MR}), "{broken", json.dumps({"mr": "name[A], dogs[x]"})] * 2
    path = write("plans.jsonl", "\n".join(lines))
    outcome = mrctl("generate", "--model", workdir, "--input", path, "--format", "jsonl")
    good, bad = {"mr", "text", "verified", "method"}, {"mr", "error"}
    assert (outcome.status, [row.keys() for row in outcome.rows]) == (1, [good, bad, bad] * 2)
    assert f"{path}, line 3: unknown dogs value" in outcome.err
    plain = mrctl("generate", "--model", workdir, "--input", path).out
    assert plain.splitlines() == [outcome.rows[0]["text"], "", ""] * 2


def test_the_command_checks_a_table(mrctl, workdir, write):
    swapped = "name[Ash Way], dogs[no], terrain[coast]"
    path = write("texts.tsv", f"mr\ttext\n{MR}\t{TEXT}\n{swapped}\t{TEXT}\n")
    check = ("check", "--model", workdir, "--input")
    assert mrctl(*check, path) == (1, "OK\nout of order\n", "")
    assert mrctl(*check, path, "--ignore-order") == (0, "OK\nOK\n", "")
    long = write("long.tsv", f"mr\ttext\n{MR}\t{'so ' * 200}\n{MR}\t{TEXT}\n")
    first, second = mrctl(*check, long, "--format=jsonl").rows
    assert "longer than" in first["error"]
    assert {
        "ok": True,
        "missing": [],
        "added": [],
        "wrong": [],
        "order_ok": True,
    }.items() <= second.items()
    assert mrctl(*check, write("empty.csv", "")).refused("empty.csv has no rows")


def _edit(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def _weights(folder):
    return next(folder.glob("generator-*"))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda d: (d / "manifest.json").unlink(), "not a model directory"),
        (lambda d: (d / "manifest.json").write_text("{"), "manifest.json is damaged"),
        (lambda d: _weights(d).unlink(), "is missing"),
        (lambda d: _weights(d).write_bytes(_weights(d).read_bytes()[:-4]), "is damaged"),
        (lambda d: shutil.copy(next(d.glob("verifier-*")), _weights(d)), "another model"),
        (lambda d: _edit(d, lambda m: m.update(format=9)), "its format is 9"),
        (lambda d: _edit(d, lambda m: m["schema"]["attributes"].reverse()), "another schema"),
        (lambda d: _edit(d, lambda m: m["parts"].pop("generator")), "no generator yet"),
        (
            lambda d: _edit(d, lambda m: m["parts"]["generator"]["sizes"].update(decoder_layers=1)),
            "but the model needs None",
        ),
    ],
)
def test_a_damaged_model_directory_never_loads(mrctl, workdir, tmp_path, damage, message):
    folder = shutil.copytree(workdir, tmp_path / "model", ignore=shutil.ignore_patterns("check*"))
    damage(folder)
    assert mrctl("generate", "--model", folder, MR).refused(message)


def test_a_model_directory_stands_alone(workdir, model, tmp_path):
    for path in [workdir / "manifest.json", *workdir.glob("*-*")]:
        shutil.copy(path, tmp_path)
    assert mrctl_jax.load(tmp_path).generate(MR) == model.generate(MR)
