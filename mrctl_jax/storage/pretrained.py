"""Published BERT, RoBERTa, GPT-2 and T5 weights, as those of the project's own layers."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from flax import traverse_util
from jaxtyping import Int

from mrctl_jax.errors import InputError
from mrctl_jax.models.encoder import CLASSES, MASKED, NEXT, TAGS, Encoder
from mrctl_jax.models.layers import ACTIVATIONS
from mrctl_jax.models.sizes import Side, Sizes, Style
from mrctl_jax.models.t5 import T5
from mrctl_jax.storage.hub import Published
from mrctl_jax.storage.network import Network

type Weights = dict[str, np.ndarray]

_FAMILIES = {CLASSES: ("bert", "roberta"), MASKED: ("bert", "roberta"), NEXT: ("gpt2",)}
_FAMILIES[TAGS] = _FAMILIES[CLASSES]

# Each pattern rewrites a part of a published name. They are applied in turn.
_BERT = (
    (r"^(bert\.|roberta\.(?!pooler))", ""),  # RoBERTa's classifier has a dense layer of its own
    (r"^embeddings\.word_embeddings\.weight", "tokens"),
    (r"^embeddings\.position_embeddings\.weight", "positions"),
    (r"^embeddings\.token_type_embeddings\.weight", "kinds"),
    (r"^embeddings\.LayerNorm", "outer_norm"),
    (r"^encoder\.layer\.", "block_"),
    (r"attention\.self", "self_attention"),
    (r"attention\.output\.dense", "self_attention.output"),
    (r"attention\.output\.LayerNorm", "self_norm"),
    (r"intermediate\.dense", "expand"),
    (r"output\.dense", "contract"),
    (r"output\.LayerNorm", "mlp_norm"),
)
_HEADS = {
    CLASSES: (
        (r"^classifier\.(out_proj\.)?(?=weight|bias)", "logits."),
        (r"^(classifier|pooler)\.dense", "dense"),
    ),
    MASKED: (
        (r"^(cls\.predictions\.transform|lm_head)\.dense", "dense"),
        (r"^(cls\.predictions\.transform\.LayerNorm|lm_head\.layer_norm)", "head_norm"),
        (r"^(cls\.predictions|lm_head)\.bias", "logits.bias"),
    ),
    TAGS: (),
}
_GPT2 = (
    (r"^transformer\.", ""),
    (r"^wte\.weight", "tokens"),
    (r"^wpe\.weight", "positions"),
    (r"^ln_f", "outer_norm"),
    (r"^h\.", "block_"),
    (r"ln_1", "self_norm"),
    (r"ln_2", "mlp_norm"),
    (r"attn\.c_proj", "self_attention.output"),
    (r"mlp\.c_fc", "expand"),
    (r"mlp\.c_proj", "contract"),
)
_T5 = (
    (r"^shared\.weight", "inputs"),
    (r"^lm_head\.weight", "outputs"),
    (r"\.block\.0\.layer\.0\.SelfAttention\.relative_attention_bias\.weight", "_offsets"),
    (r"\.final_layer_norm", "_norm"),
    (r"\.block\.", "_"),
    (r"layer\.0\.layer_norm", "self_norm"),
    (r"^(decoder_\d+)\.layer\.1\.layer_norm", r"\1.cross_norm"),
    (r"layer\.\d\.layer_norm", "mlp_norm"),
    (r"layer\.0\.SelfAttention", "self_attention"),
    (r"layer\.1\.EncDecAttention", "cross_attention"),
    (r"layer\.\d\.DenseReluDense\.wi(_0)?\.", "expand."),
    (r"layer\.\d\.DenseReluDense\.wi_1", "gated"),
    (r"layer\.\d\.DenseReluDense\.wo", "contract"),
    *((rf"\.{name[0]}\.", f".{name}.") for name in ("query", "key", "value", "output")),
)
_LEAVES = (
    (r"norm\.(weight|gamma)$", "norm.scale"),
    (r"\.beta$", ".bias"),
    (r"\.weight$", ".kernel"),
)


def _renamed(published: Published, rules: Sequence[tuple[str, str]], transpose: bool) -> Weights:
    weights = {}
    for name, weight in published.weights().items():
        for pattern, replacement in (*rules, *_LEAVES):
            name = re.sub(pattern, replacement, name)
        weight = weight.astype(np.float32, copy=False)
        weights[name] = weight.T if transpose and name.endswith(".kernel") else weight
    return weights


def _network(published: Published, model: Encoder | T5, weights: Weights) -> Network:
    """The weights that `model` needs, each checked against its shape."""
    params = {}
    for path, needed in traverse_util.flatten_dict(model.param_shapes()).items():
        name = ".".join(path[1:])
        if name not in weights or weights[name].shape != needed.shape:
            raise InputError(
                f"{published.name} has no weight for {name} of shape {needed.shape}: "
                "it is not the kind of model that this task needs"
            )
        params[path] = weights[name]
    return Network(model, traverse_util.unflatten_dict(params))


@contextlib.contextmanager
def _config(published: Published, families: Sequence[str]) -> Iterator[dict[str, Any]]:
    config = published.config
    if (family := config.get("model_type")) not in families:
        raise InputError(
            f"{published.name} has the architecture {family}, which is not supported here: "
            f"use a model of type {' or '.join(families)}"
        )
    try:
        yield config
    except KeyError as error:
        raise InputError(
            f"{published.name} lacks {error}, or has one that is not supported"
        ) from error


def _activation(name: str) -> str:
    return {known: known for known in ACTIVATIONS}[name]


def load_encoder(published: Published, head: str, tags: int = 0, dropout: float = 0) -> Network:
    """BERT or RoBERTa, or for the head `NEXT`, GPT-2. The head `TAGS` starts from zero."""
    with _config(published, _FAMILIES[head]) as config:
        if head == NEXT:
            return _gpt2(published, config)
        if config.get("position_embedding_type", "absolute") != "absolute":
            raise KeyError("position_embedding_type")
        width, heads = config["hidden_size"], config["num_attention_heads"]
        layers, hidden = config["num_hidden_layers"], config["intermediate_size"]
        activation = _activation(config["hidden_act"])
        style = Style(True, config["layer_norm_eps"], norm_last=True, activation=activation)
        weights = _renamed(published, (*_BERT, *_HEADS[head]), transpose=True)
        if config["model_type"] == "roberta":  # which counts positions from after its padding id
            weights["positions"] = weights["positions"][config["pad_token_id"] + 1 :]
        if head == MASKED:
            weights["logits.kernel"] = weights["tokens"].T
        if head == TAGS:
            weights["logits.kernel"] = np.zeros((width, tags), np.float32)
            weights["logits.bias"] = np.zeros(tags, np.float32)
        sizes = Sizes(width, hidden, heads, heads, layers, 1, dropout)
        side = Side(len(weights["tokens"]), len(weights["positions"]))
        outputs = len(weights.get("logits.bias", "?"))
        model = Encoder(sizes, style, side, head, outputs, len(weights["kinds"]))
    return _network(published, model, weights)


def _gpt2(published: Published, config: dict[str, Any]) -> Network:
    if config.get("scale_attn_by_inverse_layer_idx"):
        raise KeyError("scale_attn_by_inverse_layer_idx")
    weights = _renamed(published, _GPT2, transpose=False)
    for name in [name for name in weights if "attn.c_attn" in name]:
        for role, part in zip(
            ("query", "key", "value"), np.split(weights[name], 3, -1), strict=True
        ):
            weights[name.replace("attn.c_attn", f"self_attention.{role}")] = part
    weights["logits.kernel"] = weights["tokens"].T
    weights["logits.bias"] = np.zeros(len(weights["tokens"]), np.float32)
    width, heads = config["n_embd"], config["n_head"]
    sizes = Sizes(width, config.get("n_inner") or 4 * width, heads, heads, config["n_layer"], 1, 0)
    style = Style(
        True,
        config["layer_norm_epsilon"],
        activation=_activation(config["activation_function"]),
        scaled=config.get("scale_attn_weights", True),
    )
    side = Side(len(weights["tokens"]), len(weights["positions"]))
    return _network(published, Encoder(sizes, style, side, NEXT, side.vocabulary, 0), weights)


def load_t5(published: Published) -> Network:
    """T5 with every token on its shortlist.

    Each id is one more than the published one, but for padding. That makes room for `START`, and
    puts T5's end and unknown tokens where the project has them.
    """
    with _config(published, ("t5", "mt5")) as config:
        weights = _renamed(published, _T5, transpose=True)
        tied = np.array_equal(weights.setdefault("outputs", weights["inputs"]), weights["inputs"])
        for name in ("inputs", "outputs"):
            weights[name] = np.concatenate([weights[name][:1], weights[name]])
        weights["listed.kernel"] = weights["outputs"].T
        weights["shortlist"] = np.arange(len(weights["inputs"]), dtype=np.int32)
        kind, heads = config.get("feed_forward_proj", "relu"), config["num_heads"]
        style = Style(
            epsilon=config["layer_norm_epsilon"],
            activation="gelu_new" if kind == "gated-gelu" else _activation(kind.split("-")[-1]),
            gated=kind.startswith("gated-"),
            depth=config["d_kv"],
            scaled=False,
        )
        layers = config["num_layers"], config.get("num_decoder_layers") or config["num_layers"]
        sizes = Sizes(config["d_model"], config["d_ff"], heads, heads, *layers, 0.0)
        side = Side(len(weights["inputs"]), 0)
        buckets = config["relative_attention_num_buckets"]
        farthest = config.get("relative_attention_max_distance", 128)
        model = T5(sizes, side, side, style, tied=tied, buckets=buckets, farthest=farthest)
    return _network(published, model, weights)


def with_shortlist(t5: Network, shortlist: Int[np.ndarray, " listed"]) -> Network:
    """T5 with another shortlist. A token that was on the old one keeps what it has learned."""
    frozen, params = t5.params["frozen"], t5.params["params"]
    rows = frozen.get("outputs", frozen["inputs"]).copy()
    rows[frozen["shortlist"]] = params["listed"]["kernel"].T
    return Network(
        t5.model.clone(target=Side(len(shortlist), 0)),
        {
            "frozen": frozen | {"shortlist": shortlist.astype(np.int32)},
            "params": params | {"listed": {"kernel": np.ascontiguousarray(rows[shortlist].T)}},
        },
    )
