"""What users stored with a release opens whole.

Release 0.1.0 wrote `format_1` and its text, and 0.3.0 the tiny fusion model `format_3`.
"""

import itertools
import json
import shutil
from pathlib import Path

import mrctl_jax
from mrctl_jax import Plan
from mrctl_jax.generation.open_model import NO_VERIFIER

FORMAT_1 = Path(__file__).with_name("format_1")
MR = "dogs[no], terrain[coast], name[Curlew Round], duration[half a day]"
TEXT = (
    "The trail doesn't allow dogs, follows the coast and is called Curlew Round. "
    "It takes half a day."
)
TRAINING = [
    *("--config=quickstart", "--config.controls=sentences,length", "--config.example="),
    *(
        "--config.stages=verifier,generator",
        "--config.data.size=2000",
        "--config.data.max_words=62",
    ),
    *(
        f"--config.{role}.{setting}"
        for role in ("verifier", "generator")
        for setting in (
            "model.width=32",
            "model.hidden=32",
            "model.decoder_layers=1",
            "train.epochs=10",
        )
    ),
]


def test_a_format_1_model_writes_and_checks_as_it_did():
    model = mrctl_jax.load(FORMAT_1)
    result = model.generate(MR)
    assert (result.text, result.verified, result.method) == (TEXT, True, "greedy")
    assert model.check(Plan(result.plan.facts, (3, 4), "middle"), TEXT)
    assert model.plan(MR, order="natural").facts[0].attribute == "name"
    assert "lists its dogs as no" in model.generate(MR, realizer="templates").text


def test_a_format_1_workdir_goes_on(mrctl, tmp_path):
    workdir = shutil.copytree(FORMAT_1, tmp_path / "run")
    assert mrctl("train", *TRAINING, "--workdir", workdir) == (0, "", "")
    assert mrctl_jax.load(workdir).generate(MR).text == TEXT


def test_the_shipped_model_is_as_release_0_2_0_stored_it():
    """So every test of the shipped model is a test of format 2."""
    assert json.loads((mrctl_jax.SHIPPED / "manifest.json").read_bytes())["format"] == 2
    assert mrctl_jax.load().generate("name[Juniper], eatType[pub]").verified


def test_a_format_3_fusion_model_writes_alike_alone_in_bulk_and_by_beam():
    model = mrctl_jax.load(FORMAT_1.with_name("format_3"))
    cases = list(itertools.product(["Ann", "Cy", "Di"], ["Ely", "Hull"], ["Nova", "Zeta"]))
    mrs = [f"[{who}] home[{town}], [{who}] employer[{work}]" for who, town, work in cases]
    texts = [f"{who} lives in {town} and works for {work}." for who, town, work in cases]
    for count, realizer in ((1, "fusion"), (len(mrs), "fusion"), (len(mrs), "beam")):
        results = model.generate_many(mrs[:count], realizer=realizer, verifier=NO_VERIFIER)
        assert [(r.text, r.method) for r in results] == [(t, realizer) for t in texts[:count]]
