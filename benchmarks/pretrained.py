"""The speed of NLI beside `transformers`, and of a fusion model's T5 beside CTranslate2.

Each contestant has a fresh process, the same distinct inputs, and the best of a few settings.
`transformers` needs an older tokenizers than we do, so install it apart:

    pip install --target build/transformers transformers
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import Timing, isolated, measure

_TRANSFORMERS = "build/transformers"
_CORES = len(os.sched_getaffinity(0))


def _pairs(data: Path, count: int) -> list[tuple[str, str]]:
    from benchmarks.entailment import webnlg_ratings
    from mrctl_jax.plan.statements import Statements

    examples = webnlg_ratings(data).examples[::7]
    pairs = ((text, said) for plan, text in examples for said in Statements().each(plan).values())
    return list(dict.fromkeys(pairs))[:count]


def _our_nli(name: str, pairs: list[tuple[str, str]]) -> Timing:
    from mrctl_jax.verification.entailment import Entailment

    model = Entailment(name)
    return measure(lambda: model(pairs[:64]), lambda: model(pairs), len(pairs), runs=1)


def _their_nli(name: str, pairs: list[tuple[str, str]], kind: str) -> Timing:
    sys.path.insert(0, _TRANSFORMERS)
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    dtype = torch.bfloat16 if kind == "bfloat16" else torch.float32
    model = transformers.AutoModelForSequenceClassification.from_pretrained(name, dtype=dtype)
    label = {text.lower(): i for i, text in model.config.id2label.items()}["entailment"]
    if kind == "int8":
        model = torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear}, inplace=True)

    @torch.inference_mode()
    def run(some: list[tuple[str, str]], batch: int) -> np.ndarray:
        ids, found = (
            tokenizer(*map(list, zip(*some, strict=True)))["input_ids"],
            np.zeros(len(some)),
        )
        order = np.argsort([len(row) for row in ids])
        for rows in np.split(order, range(batch, len(some), batch)):
            inputs = tokenizer.pad({"input_ids": [ids[i] for i in rows]}, return_tensors="pt")
            found[rows] = model(**inputs).logits.float().softmax(-1)[:, label].numpy()
        return found

    timings = [
        measure(lambda: run(pairs[:8], 8), lambda b=batch: run(pairs, b), len(pairs), runs=1)
        for batch in ((16,) if kind == "float32" else (8, 32))
    ]
    return max(timings, key=lambda timing: timing.rate)


def _sources(directory: Path, inputs: Path, count: int) -> list[str]:
    from benchmarks.realizers import read_inputs
    from mrctl_jax.generation.open_model import OpenModel

    model, plans = OpenModel(directory), read_inputs(inputs)[0]
    fuser = model.realizers["fusion"]
    sources = list(dict.fromkeys(fuser.source(model.plan(p, order="natural")) for p in plans))
    return sources[:: max(1, len(sources) // count)]


def _our_t5(directory: Path, sources: list[str], beams: int) -> Timing:
    from mrctl_jax.generation.open_model import OpenModel

    rewrite = OpenModel(directory).realizers["fusion"].rewrite

    def run() -> list[str]:
        return ["".join(texts[:1]) for texts in rewrite(sources, beams)]

    return measure(run, run, len(sources), runs=1)


def _export(directory: Path, folder: str) -> None:
    """Writes the directory's weights for CTranslate2, with its shortlist as a vocabulary map."""
    from ctranslate2.specs import TransformerSpec
    from ctranslate2.specs.common_spec import Activation

    from mrctl_jax.storage.realizers import RealizerDirectory

    stored = RealizerDirectory(directory)
    (model, weights), tokenizer = stored.network(), stored.tokenizer()
    params, frozen, sizes = weights["params"], weights["frozen"], model.sizes
    spec = TransformerSpec.from_config(
        (sizes.encoder_layers, sizes.decoder_layers),
        sizes.heads,
        activation=Activation.GELUTanh if model.style.gated else Activation.RELU,
        ffn_glu=model.style.gated,
        relative_attention_bias=True,
        rms_norm=True,
    )

    def joined(part: dict, *names: str) -> np.ndarray:
        return np.ascontiguousarray(np.hstack([part[name]["kernel"] for name in names]).T)

    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        (stack.embeddings[0] if side == "encoder" else stack.embeddings).weight = frozen["inputs"][
            1:
        ]
        stack.scale_embeddings, stack.layer_norm.gamma = False, params[f"{side}_norm"]["scale"]
        for i, layer in enumerate(stack.layer):
            block, own = params[f"{side}_{i}"], layer.self_attention
            own.relative_attention_bias = params[f"{side}_offsets"]
            own.relative_attention_max_distance = np.int32(model.farthest)
            attentions = [(own, "self", [("query", "key", "value"), ("output",)])]
            if side == "decoder":
                attentions.append(
                    (layer.attention, "cross", [("query",), ("key", "value"), ("output",)])
                )
            for attention, kind, groups in attentions:
                attention.queries_scale, attention.layer_norm.gamma = (
                    1.0,
                    block[f"{kind}_norm"]["scale"],
                )
                for linear, names in zip(attention.linear, groups, strict=True):
                    linear.weight = joined(block[f"{kind}_attention"], *names)
            layer.ffn.layer_norm.gamma = block["mlp_norm"]["scale"]
            layer.ffn.linear_0.weight = joined(block, "expand")
            layer.ffn.linear_1.weight = joined(block, "contract")
            if model.style.gated:
                layer.ffn.linear_0_noact.weight = joined(block, "gated")
    outputs = frozen.get("outputs", frozen["inputs"]).copy()
    outputs[frozen["shortlist"]] = params["listed"]["kernel"].T
    spec.decoder.projection.weight = outputs[1:] * np.float32(
        sizes.width**-0.5 if model.tied else 1
    )
    tokens = [tokenizer.id_to_token(i) or f"<spare_{i}>" for i in range(len(outputs) - 1)]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.bos_token = spec.config.decoder_start_token = "<pad>"
    spec.validate()
    spec.optimize()
    spec.save(folder)
    listed = " ".join(tokens[i - 1] for i in frozen["shortlist"][2:])
    lines = [f"\t{listed}", *(f"{token}\t{token}" for token in tokens)]
    Path(folder, "vmap.txt").write_text("\n".join(lines), "utf-8")
    Path(folder, "tokenizer.json").write_text(tokenizer.json, "utf-8")


def _their_t5(folder: str, sources: list[str], beams: int, kind: str) -> Timing:
    import ctranslate2

    from mrctl_jax.data.pieces import Pieces
    from mrctl_jax.storage.hub import Published

    pieces = Pieces(tokenizer := Published(folder).tokenizer())
    translator = ctranslate2.Translator(
        folder, compute_type=kind, inter_threads=_CORES, intra_threads=1
    )

    def run(batch: int, some: list[str] = sources) -> list[str]:
        stand_ins = [pieces.stand_ins(source) for source in some]
        rows = [
            [tokenizer.id_to_token(i - 1) for i in row] for row in pieces.encode(some, stand_ins)
        ]
        options = {"beam_size": beams, "num_hypotheses": beams, "length_penalty": 0}
        found = translator.translate_batch(rows, max_batch_size=batch, use_vmap=True, **options)
        ids = ([tokenizer.token_to_id(token) + 1 for token in one.hypotheses[0]] for one in found)
        return list(map(pieces.decode, ids, stand_ins))

    timings = [
        measure(lambda: run(8, sources[:8]), lambda b=batch: run(b), len(sources), runs=1)
        for batch in (16, 48)
    ]
    return max(timings, key=lambda timing: timing.rate)


def _row(name: str, timing: Timing, same: float) -> None:
    cells = f"{timing.rate:.1f} | {same:.1%} | {timing.warm_up:.1f} | {timing.megabytes:,.0f}"
    print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with webnlg/")
    parser.add_argument("--nli-model", help="time this NLI model")
    parser.add_argument("--fusion", type=Path, help="time this model directory")
    parser.add_argument("--count", type=int, default=400, help="of inputs (400)")
    parser.add_argument("--beams", type=int, choices=(1, 4), default=1, help="of T5 (1)")
    arguments = parser.parse_args()
    print("| Contestant | Inputs/s | Same result as ours | Warm-up, s | Peak MB |")
    print("|---|--:|--:|--:|--:|")
    if nli := arguments.nli_model:
        asked = isolated(_pairs, arguments.data, arguments.count)
        _row("mrctl_jax", ours := isolated(_our_nli, nli, asked), 1)
        for number_type in ("float32", "bfloat16", "int8"):
            theirs = isolated(_their_nli, nli, asked, number_type)
            _row(
                f"PyTorch, {number_type}",
                theirs,
                np.mean((ours.output > 0.5) == (theirs.output > 0.5)),
            )
    if fusion := arguments.fusion:
        test = arguments.data / "webnlg" / "enriched_v1.6" / "en" / "test"
        texts = isolated(_sources, fusion, test, arguments.count)
        _row("mrctl_jax", ours := isolated(_our_t5, fusion, texts, arguments.beams), 1)
        with tempfile.TemporaryDirectory() as exported:
            isolated(_export, fusion, exported)
            for number_type in ("float32", "int8"):
                theirs = isolated(_their_t5, exported, texts, arguments.beams, number_type)
                _row(
                    f"CTranslate2, {number_type}",
                    theirs,
                    np.mean(np.equal(ours.output, theirs.output)),
                )
