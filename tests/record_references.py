"""Records in tests/references what `transformers` computes, for test_pretrained.py.

`transformers` holds tokenizers below the release that users get, so it is installed apart:

    pip install ".[bench]" && pip install --target build/transformers transformers
    PYTHONPATH=build/transformers python tests/record_references.py
"""

import shutil

import numpy as np
import safetensors.numpy
import torch
import transformers as hf
from test_pretrained import LENGTHS, PUBLISHED, REFERENCES, SOURCE, STRIDE, TARGET, TEXT, query

from mrctl_jax.models.encoder import CLASSES, MASKED, NEXT

BERT = {"vocab_size": 50, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
BERT |= {"intermediate_size": 24, "max_position_embeddings": 300}
GPT2 = {"vocab_size": 50, "n_embd": 16, "n_layer": 2, "n_head": 2, "n_positions": 300}
T5 = {"vocab_size": 50, "d_model": 16, "d_kv": 6, "d_ff": 24, "num_layers": 2, "num_heads": 3}
KINDS = {
    CLASSES: hf.AutoModelForSequenceClassification,
    MASKED: hf.AutoModelForMaskedLM,
    NEXT: hf.AutoModelForCausalLM,
    None: hf.AutoModelForSeq2SeqLM,
}
ENCODERS = {
    "bert-classes": (CLASSES, hf.BertConfig(**BERT)),
    "roberta-classes": (CLASSES, hf.RobertaConfig(**BERT)),
    "bert-masked": (MASKED, hf.BertConfig(**BERT)),
    "roberta-masked": (MASKED, hf.RobertaConfig(**BERT)),
    "gpt2": (NEXT, hf.GPT2Config(**GPT2)),
}


def tiny(name, head, config):
    torch.manual_seed(0)
    model = KINDS[head].from_config(config).eval()
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    model.save_pretrained(REFERENCES / name)
    (REFERENCES / name / "generation_config.json").unlink(missing_ok=True)
    return model


def logits(model, tokens, **more):
    inputs = {name: torch.tensor(np.array([ids], int)) for name, ids in more.items()}
    return model(torch.tensor(np.array([tokens])), **inputs).logits[0]


def record():
    for name, (head, config) in ENCODERS.items():
        model, rows = tiny(name, head, config), []
        for tokens, places, targets, kinds in (query(head, length) for length in LENGTHS):
            more = {} if head == NEXT else {"token_type_ids": kinds}
            logs = logits(model, tokens, **more).log_softmax(-1)
            rows.append(logs if head == CLASSES else logs[places, targets])
        yield name, torch.stack(rows)
    for kind in ("relu", "gated-gelu"):
        model = tiny(f"t5-{kind}", None, hf.T5Config(**T5, feed_forward_proj=kind))
        yield f"t5-{kind}", logits(model, SOURCE, decoder_input_ids=[0, *TARGET])
    for name, head in PUBLISHED.items():
        ids = hf.AutoTokenizer.from_pretrained(name)(TEXT).input_ids
        more = {} if head else {"decoder_input_ids": [0, *ids]}
        found = logits(KINDS[head].from_pretrained(name), ids, **more)
        yield f"{name}:tokens", torch.tensor(ids)
        yield name, found if head == CLASSES else found[:, ::STRIDE]
    name = "openai-community/gpt2"
    ids = torch.tensor([[50256, *hf.AutoTokenizer.from_pretrained(name)(TEXT).input_ids]])
    yield f"{name}:perplexity", KINDS[NEXT].from_pretrained(name)(ids, labels=ids).loss.exp()


if __name__ == "__main__":
    shutil.rmtree(REFERENCES, ignore_errors=True)
    with torch.no_grad():
        arrays = {name: np.ascontiguousarray(value) for name, value in record()}
    versions = {"transformers": hf.__version__, "torch": torch.__version__}
    safetensors.numpy.save_file(arrays, REFERENCES / "outputs.safetensors", versions)
