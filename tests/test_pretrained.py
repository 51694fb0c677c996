import json

import numpy as np
import pytest
import torch
import transformers as hf

from mrctl_jax import InputError
from mrctl_jax.decoding.packing import PackedReader, Query
from mrctl_jax.models.encoder import CLASSES, MASKED, NEXT
from mrctl_jax.storage.hub import Published
from mrctl_jax.storage.pretrained import load_encoder, load_t5, with_shortlist

BERT = {"vocab_size": 50, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
BERT |= {"intermediate_size": 24, "max_position_embeddings": 300}
T5 = {"vocab_size": 50, "d_model": 16, "d_kv": 6, "d_ff": 24, "num_layers": 2, "num_heads": 3}
TOKENS = np.random.default_rng(0).integers(3, 50, 200)


def published(path, kind, config):
    torch.manual_seed(0)
    model = kind(config).eval()
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    model.save_pretrained(path)
    return Published(str(path)), model


def logits_of(model, tokens, **more):
    with torch.no_grad():
        inputs = {name: torch.tensor(np.array([ids])) for name, ids in more.items()}
        return model(torch.tensor(np.array([tokens])), **inputs).logits[0].numpy()


@pytest.mark.parametrize(
    ("head", "kind", "config"),
    [
        (CLASSES, hf.BertForSequenceClassification, hf.BertConfig(**BERT)),
        (CLASSES, hf.RobertaForSequenceClassification, hf.RobertaConfig(**BERT)),
        (MASKED, hf.BertForMaskedLM, hf.BertConfig(**BERT)),
        (MASKED, hf.RobertaForMaskedLM, hf.RobertaConfig(**BERT)),
        (NEXT, hf.GPT2LMHeadModel, hf.GPT2Config(vocab_size=50, n_embd=16, n_layer=2, n_head=2)),
    ],
)
def test_packed_sequences_have_the_logits_of_transformers(tmp_path, head, kind, config):
    ours, theirs = published(tmp_path, kind, config)
    queries, expected = [], []
    for length in (5, 200, 60, 61, 3, 128):
        tokens, place = TOKENS[-length:].tolist(), 0 if head == CLASSES else length - 2
        kinds = [0] * 2 + [head != NEXT] * (length - 2)
        more = {} if head == NEXT else {"token_type_ids": np.array(kinds, int)}
        logs = torch.tensor(logits_of(theirs, tokens, **more)).log_softmax(-1).numpy()
        queries.append(Query(tokens, [place], [7], kinds))
        expected.append(logs if head == CLASSES else logs[place, 7:8])
    found = PackedReader(*load_encoder(ours, head))(queries)
    np.testing.assert_allclose(np.concatenate(found), expected, atol=2e-4)


@pytest.mark.parametrize("feed_forward", ["relu", "gated-gelu"])
def test_t5_has_the_logits_of_transformers_with_any_shortlist(tmp_path, feed_forward):
    config = hf.T5Config(**T5, feed_forward_proj=feed_forward)
    ours, theirs = published(tmp_path, hf.T5ForConditionalGeneration, config)
    source, target = TOKENS[:160], TOKENS[10:160]
    expected = logits_of(theirs, source, decoder_input_ids=[0, *target])
    t5 = load_t5(ours)
    whole = t5.model.apply(t5.params, source + 1, np.r_[1, target + 1])
    np.testing.assert_allclose(whole[:, 1:51], expected, atol=2e-4)

    short, places = with_shortlist(t5, np.arange(4)), {t: 4 + list(source).index(t) for t in source}
    copied = short.model.apply(short.params, source + 1, np.array([1, *map(places.get, target)]))
    np.testing.assert_allclose(
        copied[:, list(places.values())], expected[:, list(places)], atol=2e-4
    )


def test_a_model_that_does_not_suit_gets_a_clear_message(tmp_path, monkeypatch):
    ours, _ = published(tmp_path / "mlm", hf.BertForMaskedLM, hf.BertConfig(**BERT))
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
@pytest.mark.parametrize(
    ("name", "head", "kind"),
    [
        ("FacebookAI/roberta-large-mnli", CLASSES, hf.AutoModelForSequenceClassification),
        ("google-bert/bert-base-uncased", MASKED, hf.AutoModelForMaskedLM),
        ("distilbert/distilgpt2", NEXT, hf.AutoModelForCausalLM),
        ("google-t5/t5-small", None, hf.AutoModelForSeq2SeqLM),
        ("google/flan-t5-small", None, hf.AutoModelForSeq2SeqLM),
    ],
)
def test_published_weights_have_the_logits_of_transformers(name, head, kind):
    ours, theirs = Published(name), kind.from_pretrained(name)
    ids = np.array(ours.tokenizer().encode("The pub is near the river, and it is cheap.").ids)
    if head:
        model, params = load_encoder(ours, head)
        found = model.apply(params, ids, np.arange(len(ids)), 0 * ids, method="read")
        found, expected = found[0] if head == CLASSES else found, logits_of(theirs, ids)
    else:
        model, params = load_t5(ours)
        expected = logits_of(theirs, ids, decoder_input_ids=[0, *ids])
        found = model.apply(params, ids + 1, np.r_[1, ids + 1])[:, 1 : 1 + expected.shape[1]]
    np.testing.assert_allclose(found, expected, atol=2e-3)


@pytest.mark.pretrained
def test_score_adds_fluency_as_transformers_computes_it(mrctl, write):
    def fluency(text):
        path = write("texts.txt", f"{text}\n")
        options = ["--references", path, "--outputs", path, "--no-meteor", "--format=json"]
        return json.loads(mrctl("score", *options, "--fluency").out)["fluency"]

    text = "The pub by the river serves cheap food."
    good, bad = fluency(text), fluency("food The river cheap by serves the pub.")
    assert good["perplexity"] < bad["perplexity"] and good["PLL"] > bad["PLL"]
    ids = torch.tensor([[50256, *Published(good["models"][0]).tokenizer().encode(text).ids]])
    loss = hf.AutoModelForCausalLM.from_pretrained(good["models"][0])(ids, labels=ids).loss
    assert good["perplexity"] == pytest.approx(loss.exp().item(), rel=0.1)
