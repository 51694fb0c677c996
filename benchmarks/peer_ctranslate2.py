"""CTranslate2 on the product's own weights: `translate_batch`, then `score_batch` to verify."""

import math
import os
from pathlib import Path
from typing import Any, NamedTuple

import ctranslate2
import numpy as np
from ctranslate2.specs import TransformerSpec
from ctranslate2.specs.common_spec import EmbeddingsMerge

from benchmarks.timing import Timing, measure
from mrctl_jax.data.codec import Codec, Rows, pad
from mrctl_jax.special_tokens import END, PAD, START, UNKNOWN


class Setup(NamedTuple):
    """How CTranslate2 is run."""

    compute_type: str
    batch: int
    workers: int
    threads: int

    def __str__(self) -> str:
        return f"CTranslate2, {self.compute_type}, batch {self.batch}, {self.workers} workers"


def setups() -> list[Setup]:
    """All that is worth trying on this machine."""
    if ctranslate2.get_cuda_device_count():
        kinds = ("float32", "float16", "int8_float16")
        return [Setup(kind, batch, 2, 1) for kind in kinds for batch in (512, 4096)]
    cores = len(os.sched_getaffinity(0))
    layouts = [(8, cores, 1), (16, cores, 1), (32, cores, 1), (64, cores, 1), (128, 1, cores)]
    return [Setup(kind, *layout) for kind in ("float32", "int8") for layout in layouts]


def _fill_attention(spec: Any, norm: Any, weights: Any, groups: list[list[str]]) -> None:
    spec.layer_norm.gamma = norm["scale"]
    for linear, names in zip(spec.linear, groups, strict=True):
        linear.weight = np.concatenate([weights[name]["kernel"].T for name in names])


def _fill_stack(spec: Any, embeddings: Any, params: Any, name: str, side: str) -> None:
    # A source token's neighbours are features, each with its own scaled copy of the embeddings.
    table = params[f"{side}_embedding"]["tokens"]["embedding"].copy()
    table[PAD] *= len(embeddings) == 1
    scales = params[f"{side}_embedding"].get("neighbours", [1])
    for feature, scale in zip(embeddings, scales, strict=True):
        feature.weight = table * scale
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


def convert(directory: str, folder: Path) -> tuple[Codec, int]:
    """Writes the generator and the verifier in CTranslate2's format. A token is its id, as text.

    Returns the codec, and how many neighbours on each side the verifier embeds with a word.
    """
    from mrctl_jax.generation.model import Model  # the timed process must not import JAX

    stored = Model(directory)
    for role in ("generator", "verifier"):
        model, variables = stored.network(role)
        sizes, params = model.sizes, variables["params"]
        spec = TransformerSpec.from_config(
            (sizes.encoder_layers, sizes.decoder_layers),
            sizes.heads,
            rms_norm=True,
            multi_query_attention=sizes.kv_heads == 1 < sizes.heads,
            num_source_embeddings=2 * sizes.context + 1,
            embeddings_merge=EmbeddingsMerge.ADD,
        )
        _fill_stack(spec.encoder, spec.encoder.embeddings, params, "encoder", "source")
        _fill_stack(spec.decoder, [spec.decoder.embeddings], params, "decoder", "target")
        spec.decoder.projection.weight = params["logits"]["kernel"].T
        spec.decoder.projection.bias = params["logits"]["bias"].copy()
        spec.decoder.projection.bias[[PAD, START, UNKNOWN]] = -1e4
        for _ in spec.encoder.embeddings:
            spec.register_source_vocabulary([str(i) for i in range(model.source.vocabulary)])
        spec.register_target_vocabulary([str(i) for i in range(model.target.vocabulary)])
        spec.config.bos_token = spec.config.decoder_start_token = str(START)
        spec.config.eos_token, spec.config.unk_token = str(END), str(UNKNOWN)
        spec.config.layer_norm_epsilon = 1e-6
        spec.validate()
        spec.optimize()
        (folder / role).mkdir(parents=True)
        spec.save(str(folder / role))
    return stored.codec, stored.network("verifier").model.sizes.context


def _with_neighbours(words: list[str], context: int) -> list[str]:
    padded = [str(PAD)] * context + words + [str(PAD)] * context
    windows = zip(*(padded[i:] for i in range(2 * context + 1)), strict=False)
    return list(map("\uffe8".join, windows))


def synthesize(
    folder: Path, codec: Codec, context: int, setup: Setup, plans: Rows, runs: int
) -> Timing:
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
        read = [_with_neighbours(words, context) for words in read] if context else read
        scores = verifier.score_batch(read, [s[:-1] for s in sources], max_batch_size=setup.batch)
        return texts, [min(score.log_probs) > -math.log(2) for score in scores]

    timing = measure(lambda: work(tokens[:256]), work, len(plans), runs)
    texts, accepted = timing.output
    words = ([START, *(word for token in text for word in spelt[token])] for text in texts)
    rows = pad([row[: codec.writing_length] for row in words], codec.writing_length)
    return timing._replace(output=(rows, np.array(accepted)))
