"""CTranslate2 on the product's own weights: `translate_batch`, then `score_batch` to verify."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import ctranslate2
import numpy as np
from ctranslate2.specs import TransformerSpec

from benchmarks.timing import Timing, measure
from mrctl_jax.data.codec import Codec, Rows, pad
from mrctl_jax.special_tokens import END, PAD, START, UNKNOWN


class Setup(NamedTuple):
    """How CTranslate2 is run."""

    compute_type: str
    batch: int
    workers: int
    threads: int


def setups(cores: int) -> list[Setup]:
    """All that is worth trying on this machine."""
    if ctranslate2.get_cuda_device_count():
        kinds = ("float32", "float16", "int8_float16")
        return [Setup(kind, batch, 2, 1) for kind in kinds for batch in (512, 4096)]
    layouts = [(16, cores, 1), (32, cores, 1), (64, cores, 1), (128, cores, 1), (128, 1, cores)]
    return [Setup(kind, *layout) for kind in ("float32", "int8") for layout in layouts]


def _fill_attention(spec: Any, norm: Any, weights: Any, groups: list[list[str]]) -> None:
    spec.layer_norm.gamma = norm["scale"]
    for linear, names in zip(spec.linear, groups, strict=True):
        linear.weight = np.concatenate([weights[name]["kernel"].T for name in names])


def _fill_stack(spec: Any, embeddings: Any, params: Any, name: str, side: str) -> None:
    embeddings.weight = params[f"{side}_embedding"]["tokens"]["embedding"]
    spec.position_encodings.encodings = params[f"{side}_embedding"]["positions"]
    spec.layer_norm.gamma = params[f"{name}_norm"]["scale"]
    for i, layer in enumerate(spec.layer):
        block = params[f"{name}_{i}"]
        fused = [["query", "key", "value"], ["output"]]
        _fill_attention(layer.self_attention, block["self_norm"], block["self_attention"], fused)
        if name == "decoder":
            split = [["query"], ["key", "value"], ["output"]]
            _fill_attention(layer.attention, block["cross_norm"], block["cross_attention"], split)
        layer.ffn.layer_norm.gamma = block["mlp_norm"]["scale"]
        layer.ffn.linear_0.weight = block["expand"]["kernel"].T
        layer.ffn.linear_1.weight = block["contract"]["kernel"].T


def convert(directory: str, folder: Path) -> Codec:
    """Writes the generator and the verifier in CTranslate2's format. A token is its id, as text."""
    from mrctl_jax.storage import ModelDirectory  # the timed process must not import JAX

    stored = ModelDirectory(directory)
    for role in ("generator", "verifier"):
        model, variables = stored.network(role)
        sizes, params = model.sizes, variables["params"]
        spec = TransformerSpec.from_config(
            (sizes.encoder_layers, sizes.decoder_layers),
            sizes.heads,
            rms_norm=True,
            multi_query_attention=sizes.kv_heads == 1 < sizes.heads,
        )
        _fill_stack(spec.encoder, spec.encoder.embeddings[0], params, "encoder", "source")
        _fill_stack(spec.decoder, spec.decoder.embeddings, params, "decoder", "target")
        spec.decoder.projection.weight = params["logits"]["kernel"].T
        spec.decoder.projection.bias = params["logits"]["bias"].copy()
        spec.decoder.projection.bias[[PAD, START, UNKNOWN]] = -1e4
        spec.register_source_vocabulary([str(i) for i in range(model.source.vocabulary)])
        spec.register_target_vocabulary([str(i) for i in range(model.target.vocabulary)])
        spec.config.bos_token = spec.config.decoder_start_token = str(START)
        spec.config.eos_token, spec.config.unk_token = str(END), str(UNKNOWN)
        spec.config.layer_norm_epsilon = 1e-6
        spec.validate()
        spec.optimize()
        (folder / role).mkdir(parents=True)
        spec.save(str(folder / role))
    return stored.codec


def synthesize(folder: Path, codec: Codec, setup: Setup, plans: Rows, runs: int) -> Timing:
    """Times generating and verifying. A plan passes if each of its tokens has most of the mass."""
    generator, verifier = (
        ctranslate2.Translator(
            str(folder / role),
            "auto",
            compute_type=setup.compute_type,
            inter_threads=setup.workers,
            intra_threads=setup.threads,
        )
        for role in ("generator", "verifier")
    )
    spelt = {str(i): row[row != PAD] for i, row in enumerate(codec.phrasebook.spellings)}
    folded = {token: [str(word) for word in codec.folded[words]] for token, words in spelt.items()}
    tokens = [[str(token) for token in plan[1:] if token != PAD] for plan in plans.tolist()]

    def work(sources: list[list[str]] = tokens) -> tuple[list[list[str]], list[bool]]:
        found = generator.translate_batch(
            sources,
            max_batch_size=setup.batch,
            beam_size=1,
            max_decoding_length=codec.writing_steps - 1,
            return_end_token=True,
        )
        texts = [result.hypotheses[0] for result in found]
        read = [[word for token in text for word in folded[token]] for text in texts]
        scores = verifier.score_batch(read, [s[:-1] for s in sources], max_batch_size=setup.batch)
        return texts, [min(score.log_probs) > -math.log(2) for score in scores]

    timing = measure(lambda: work(tokens[:64]), work, len(plans), runs)
    texts, accepted = timing.output
    words = ([START, *(word for token in text for word in spelt[token])] for text in texts)
    rows = pad([row[: codec.writing_length] for row in words], codec.writing_length)
    return timing._replace(output=(rows, np.array(accepted)))
