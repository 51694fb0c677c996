import json

import pytest

from mrctl_jax import InputError, Plan
from mrctl_jax.verification.entailment import Entailment, NliVerifier

pytestmark = pytest.mark.pretrained

SMALL = "cross-encoder/nli-MiniLM2-L6-H768"
TRIPLES = [
    ["Port_Vale_Airport", "runwayLength", "2100 metres"],
    ["Port_Vale_Airport", "operatedBy", "Skyco"],
]
RIGHT = "Port Vale Airport is operated by Skyco. Its runway length is 2100 metres."


@pytest.fixture(scope="module")
def entailment():
    return Entailment(SMALL)


def test_check_finds_omissions_and_points_at_additions(mrctl, write):
    texts = [
        RIGHT,
        RIGHT.partition(" Its")[0],
        f"{RIGHT[:-1]}, and it closed after a fire.",
        "",
        "a " * 600,
    ]
    rows = [{"triples": TRIPLES, "text": text} for text in texts]
    rows.append({"mr": "name[Zoë], colour[red]", "text": "The colour of Max is red."})
    source = write("in.jsonl", "\n".join(map(json.dumps, rows)))
    outcome = mrctl(
        "check", "--verifier=nli", f"--nli-model={SMALL}", "--input", source, "--format=jsonl"
    )
    right, short, padded, empty, long, misnamed = outcome.rows
    assert outcome.status == 1 and "not their order" in outcome.err
    assert right["ok"] and right["order_ok"] is None and min(right["confidence"].values()) > 0.5
    assert (short["missing"], short["added"]) == (
        ["[Port_Vale_Airport] runwayLength[2100 metres]"],
        [],
    )
    assert (padded["missing"], padded["added"]) == (
        [],
        ["unsupported[and it closed after a fire.]"],
    )
    assert len(empty["missing"]) == 2 and "512 tokens" in long["error"]
    assert "name[Zoë]" in misnamed["missing"]


def test_a_users_template_decides_what_is_asked(mrctl, write):
    source = write("in.csv", 'mr,text\n"name[Io], k9[1]",Io welcomes dogs.\n')
    templates = write("own.toml", '[facts."k9[1]"]\nclause = "welcomes dogs"\n')
    options = ["check", "--verifier=nli", f"--nli-model={SMALL}", "--input", source]
    assert mrctl(*options).status == 1
    assert mrctl(*options, "--templates", templates).out == "OK\n"


def test_a_result_does_not_depend_on_its_neighbours(entailment):
    pairs = [(f"There are {n} cats{' here' * n}.", "There are cats.") for n in range(1, 40)]
    together = entailment(pairs * 2)
    assert together[:39].tolist() == together[39:].tolist()
    assert entailment(pairs[7:8])[0] == pytest.approx(together[7], abs=0.02)
    assert len(entailment.tokenizer.encode("a</s></s>b")) > 6  # a text cannot end its own sequence


def test_it_gates_and_judges_a_trained_model(mrctl, workdir, tmp_path):
    options = [f"--nli-model={SMALL}", "--model", workdir]
    mr = "name[Curlew Round], terrain[coast], dogs[no]"
    assert mrctl("generate", mr, "--verifier=nli", *options, "--threshold=0.01").status == 0
    assert mrctl("generate", mr, "--verifier=nli", *options, "--threshold=0.99999").status == 1
    gated = ["augment", "--range=0:40", "--verifier=nli", *options]
    assert mrctl(*gated, "--threshold=0.99999", "--output", tmp_path / "none").status == 0
    assert mrctl(*gated, "--threshold=0.01", "--output", tmp_path / "some").status == 0
    none, some = (json.loads((tmp_path / n / "report.json").read_text()) for n in ("none", "some"))
    assert none["accepted"] == 0 < some["accepted"]
    judged = ["evaluate", "--judge=nli", "--sample=20", "--seeds=0", "--no-meteor", "--format=json"]
    report = json.loads(mrctl(*judged, *options, "--report", tmp_path / "report").out)
    assert (
        report["sets"]["development"]["count"] == 20 and report["sets"]["development"]["judged"] > 0
    )


def test_bad_settings_are_refused(entailment):
    with pytest.raises(InputError, match="between 0 and 1"):
        NliVerifier(entailment, threshold=2)
    with pytest.raises(InputError, match="empty part"):
        NliVerifier(entailment).verify([Plan.parse("a[]")], ["Text."])
