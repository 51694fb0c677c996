"""Our models beside what `transformers` computes, which record_references.py has recorded."""

import json
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
import safetensors.numpy

from mrctl_jax import InputError
from mrctl_jax.decoding.packing import PackedReader, Query
from mrctl_jax.models.encoder import CLASSES, MASKED, NEXT
from mrctl_jax.storage.hub import Published
from mrctl_jax.storage.pretrained import load_encoder, load_t5, with_shortlist

REFERENCES = Path(__file__).with_name("references")
TOKENS = np.random.RandomState(0).randint(3, 50, 200)  # a stream that NumPy never changes
SOURCE, TARGET, LENGTHS = TOKENS[:160], TOKENS[10:160], (5, 200, 60, 61, 3, 128)
TEXT = "The pub by the river serves cheap food."
STRIDE = 97  # of a published vocabulary, only every so many logits are recorded
PUBLISHED = {
    "FacebookAI/roberta-large-mnli": CLASSES,
    "google-bert/bert-base-uncased": MASKED,
    "distilbert/distilgpt2": NEXT,
    "google-t5/t5-small": None,
    "google/flan-t5-small": None,
}


@pytest.fixture(scope="module")
def recorded():
    return safetensors.numpy.load_file(REFERENCES / "outputs.safetensors")


def tiny(name):
    return Published(str(REFERENCES / name))


def query(head, length):
    place, kinds = 0 if head == CLASSES else length - 2, [0] * 2 + [head != NEXT] * (length - 2)
    return Query(TOKENS[-length:].tolist(), [place], [7], kinds)


@pytest.mark.parametrize(
    ("name", "head"),
    [
        ("bert-classes", CLASSES),
        ("roberta-classes", CLASSES),
        ("bert-masked", MASKED),
        ("roberta-masked", MASKED),
        ("gpt2", NEXT),
    ],
)
def test_packed_sequences_have_the_logits_of_transformers(recorded, name, head):
    found = PackedReader(*load_encoder(tiny(name), head))([query(head, n) for n in LENGTHS])
    np.testing.assert_allclose(np.concatenate(found), recorded[name], atol=2e-4)


@pytest.mark.parametrize("name", ["t5-relu", "t5-gated-gelu"])
def test_t5_has_the_logits_of_transformers_with_any_shortlist(recorded, name):
    source, target, expected = SOURCE, TARGET, recorded[name]
    t5 = load_t5(tiny(name))
    whole = t5.model.apply(t5.params, source + 1, np.r_[1, target + 1])
    np.testing.assert_allclose(whole[:, 1:51], expected, atol=2e-4)

    short, places = with_shortlist(t5, np.arange(4)), {t: 4 + list(source).index(t) for t in source}
    copied = short.model.apply(short.params, source + 1, np.array([1, *map(places.get, target)]))
    np.testing.assert_allclose(
        copied[:, list(places.values())], expected[:, list(places)], atol=2e-4
    )


def test_a_model_that_does_not_suit_gets_a_clear_message(tmp_path, monkeypatch):
    ours = tiny("bert-masked")
    with pytest.raises(InputError, match="not the kind of model"):
        load_encoder(ours, CLASSES)
    with pytest.raises(InputError, match=r"no tokenizer\.json"):
        ours.tokenizer()
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "bart"}))
    with pytest.raises(InputError, match=r"architecture bart.*bert or roberta"):
        load_encoder(Published(str(tmp_path)), CLASSES)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="cannot be downloaded"):
        load_t5(Published("nobody/nothing"))


@pytest.mark.pretrained
@pytest.mark.parametrize(("name", "head"), PUBLISHED.items())
def test_published_models_have_the_tokens_and_logits_of_transformers(recorded, name, head):
    ids = np.array(Published(name).tokenizer().encode(TEXT))
    np.testing.assert_array_equal(ids, recorded[f"{name}:tokens"])
    if head:
        model, params = load_encoder(Published(name), head)
        found = model.apply(params, ids, np.arange(len(ids)), 0 * ids, method="read")
    else:
        model, params = load_t5(Published(name))
        found = model.apply(params, ids + 1, np.r_[1, ids + 1])[:, 1:]
    kept = found[0] if head == CLASSES else found[:, ::STRIDE][:, : recorded[name].shape[1]]
    np.testing.assert_allclose(kept, recorded[name], atol=2e-3)


@pytest.mark.pretrained
@pytest.mark.parametrize("name", ["google-bert/bert-base-uncased", "FacebookAI/roberta-large-mnli"])
def test_a_tokenizer_never_cuts_a_text_or_obeys_its_special_tokens(name):
    tokenizer = Published(name).tokenizer()
    *_, end = tokenizer.encode("")
    tokens = tokenizer.encode("a </s> [SEP] " * 600)
    assert len(tokens) > 1800 and tokens.count(end) == 1


@pytest.mark.pretrained
def test_score_adds_fluency_as_transformers_computes_it(mrctl, write, recorded):
    def fluency(text):
        path = write("texts.txt", f"{text}\n")
        options = ["--references", path, "--outputs", path, "--no-meteor", "--format=json"]
        return json.loads(mrctl("score", *options, "--fluency").out)["fluency"]

    good, bad = fluency(TEXT), fluency("food The river cheap by serves the pub.")
    assert good["perplexity"] < bad["perplexity"] and good["PLL"] > bad["PLL"]
    [expected] = recorded[f"{good['models'][0]}:perplexity"]
    assert good["perplexity"] == pytest.approx(expected, rel=0.1)


@pytest.mark.pretrained
@pytest.mark.parametrize("setting", ["HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"])
def test_a_model_downloads_under_an_endless_timeout(monkeypatch, tmp_path, setting):
    monkeypatch.setattr(f"huggingface_hub.constants.{setting}", 10**9)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    huggingface_hub.close_session()  # only a new connection overflows
    assert Published("distilbert/distilgpt2").config["model_type"] == "gpt2"
