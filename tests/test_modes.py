"""The dissertation's control modes, and the command that trains and scores them."""

import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrctl_jax
from mrctl_jax import cli
from mrctl_jax.data import e2e_original
from mrctl_jax.data.ordering import Ordering
from mrctl_jax.pipeline import reproduction
from mrctl_jax.special_tokens import END, PAD, START

TINY = {"data.corpus": "synthetic", "data.aliases": "", "data.size": 1500, "data.min_count": 1}
TINY |= {"data.max_words": 62, "orders": 2}
for role in ("verifier", "generator"):
    sizes = {"width": 48, "hidden": 64, "heads": 2, "kv_heads": 1, "dropout": 0}
    recipe = {"learning_rate": 6e-3, "batch_size": 32, "average": 0.9, "epochs": 8, "shapes": 1}
    TINY |= {f"{role}.model.{k}": v for k, v in (sizes | {"encoder_layers": 1}).items()}
    TINY |= {f"{role}.train.{k}": v for k, v in recipe.items()}
    TINY |= {f"{role}.model.decoder_layers": 1, f"{role}.retrain_epochs": 0}
REPRODUCE = ["reproduce", "--no-meteor", *(f"--config.{k}={v}" for k, v in TINY.items())]
SOME = ("order", "paper", "no_order", "decoder_order")
MR = "name[Curlew Round], dogs[no], terrain[coast]"


@given(st.lists(st.integers(4, 40), min_size=1, max_size=6, unique=True))
def test_the_decoder_is_told_the_order_that_the_encoder_is_not(facts):
    row = np.array([[START, *facts, END] + [PAD] * (6 - len(facts))])
    ordering = Ordering("decoder", 6, first_place=100)
    [source], [start] = ordering.sources(row).tolist(), ordering.starts(row).tolist()
    assert source[: len(facts) + 1] == [*sorted(facts), END]
    assert [facts[place - 100] for place in start[: start.index(START)]] == sorted(facts)


@pytest.fixture(scope="module")
def experiments(tmp_path_factory):
    path = tmp_path_factory.mktemp("reproduction")
    with pytest.MonkeyPatch.context() as patch:  # the shared model has the other two controls
        patch.setattr(reproduction, "EXPERIMENTS", SOME)
        assert cli.main([*REPRODUCE, f"--workdir={path}"]) == 0
    return path


def test_order_is_followed_only_by_the_models_that_are_told_it(experiments):
    figures = json.loads((experiments / "reproduction.json").read_text())
    met = {name: found["test"]["mrcheck"] for name, found in figures.items()}
    assert min(met["order"], met["decoder_order"]) > met["no_order"] + 0.3
    assert figures["no_order"]["verifier"]["values"] > 0.9
    assert figures["no_order"]["verifier"]["order"] is None
    scores = figures["order"]["scores"]["order_dependent"]
    assert scores["intervals"]["BLEU"][0] < scores["BLEU"] < scores["intervals"]["BLEU"][1]


def test_a_finished_reproduction_only_prints(mrctl, experiments, monkeypatch):
    monkeypatch.setattr(reproduction, "EXPERIMENTS", SOME)
    outcome = mrctl(*REPRODUCE, "--workdir", experiments)
    assert "decoder_order, reordered" in outcome.out
    assert not any(word in outcome.err for word in ("epoch", "Scoring"))


def test_a_model_without_order_never_claims_one(mrctl, experiments, tmp_path):
    model = mrctl_jax.load(experiments / "no_order")
    result = model.generate(MR)
    assert result.verified
    assert result.verdict.order_ok is model.check(MR, result.text).order_ok is None
    option = f"--model={experiments / 'no_order'}"
    assert mrctl("generate", option, "--focus=dogs", MR).refused("control order")
    assert mrctl("augment", option, "--output", tmp_path).refused("control order")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--config=no_order", "--config.controls=length"], "order in the encoder"),
        (["--config=original", "--config.order=encoder"], "no order labels"),
        (["--config=original"], "name a local copy"),
        (["--config=order", "--config.order=decodr"], "did you mean 'decoder'"),
    ],
)
def test_modes_that_cannot_work_are_refused(mrctl, tmp_path, arguments, message):
    assert mrctl("train", *arguments, "--workdir", tmp_path).refused(message)


def test_the_original_corpus_is_read_in_the_refined_spelling(mrctl, tmp_path):
    with zipfile.ZipFile(tmp_path / "release.zip", "w") as archive:
        for name in ("trainset", "devset", "testset_w_refs"):
            archive.writestr(f"e2e/{name}.csv", 'mr,ref\n"name[Io], priceRange[high]",Io is dear.')
    for source in (tmp_path, tmp_path / "release.zip"):
        [(plan, text)] = e2e_original.read(str(source))["test"]
        assert (str(plan), text) == ("name[Io], priceRange[expensive]", "Io is dear.")
    (empty := tmp_path / "empty").mkdir()
    assert mrctl("reproduce", "--workdir", empty, "--original", empty).refused("trainset.csv")
