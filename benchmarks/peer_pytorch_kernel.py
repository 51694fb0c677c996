"""The kernel in PyTorch, on the product's own weights: greedy search, then one pass to verify.

Plans are batched by length, and ended rows leave a batch. Unlike the product, it does not test
that a text is usable, which only saves it time.
"""

import pickle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from benchmarks.timing import Timing, measure
from mrctl_jax.data.codec import Codec, Rows
from mrctl_jax.special_tokens import END, PAD, START, UNKNOWN

_DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_MOST_ENDED = 0.25  # of a batch's rows, before it is worth copying the others

type KeyValues = tuple[Tensor, Tensor]  # each [rows, kv_heads, seen, depth]


class Setup(NamedTuple):
    """How PyTorch is run."""

    compute_type: str
    batch: int

    def __str__(self) -> str:
        return f"PyTorch, {self.compute_type}, batch {self.batch}"


def setups() -> list[Setup]:
    """All that is worth trying on this machine."""
    if _DEVICE == "cuda":
        return [Setup("bfloat16", batch) for batch in (8192, 32768)]
    return [Setup("float32", batch) for batch in (64, 256)]


def convert(directory: str, folder: Path) -> tuple[Codec, int]:
    """Writes both networks as plain arrays. Returns the codec and the verifier's context."""
    from flax.traverse_util import flatten_dict  # the timed process must not import JAX

    from mrctl_jax.generation.model import Model

    stored = Model(directory)
    for role in ("generator", "verifier"):
        model, variables = stored.network(role)
        weights = {k: np.array(v) for k, v in flatten_dict(variables["params"], sep="/").items()}
        (folder / role).write_bytes(pickle.dumps((vars(model.sizes), weights)))
    return stored.codec, stored.network("verifier").model.sizes.context


class _Transformer:
    def __init__(self, file: Path, dtype: torch.dtype) -> None:
        self.sizes, arrays = pickle.loads(file.read_bytes())
        arrays["logits/bias"][[PAD, START, UNKNOWN]] = -1e4
        for key in [name for name in arrays if name.endswith("key/kernel")]:
            parts = ("query", "key", "value")["cross" in key :]
            fused = np.hstack([arrays[key.replace("key/", f"{part}/")] for part in parts])
            arrays[key.replace("key/", "fused/")] = fused
        self.weights = {k: torch.tensor(v, dtype=dtype, device=_DEVICE) for k, v in arrays.items()}
        self.depth = self.sizes["width"] // self.sizes["heads"]

    def _norm(self, x: Tensor, name: str) -> Tensor:
        return functional.rms_norm(x, x.shape[-1:], self.weights[f"{name}/scale"], 1e-6)

    def _heads(self, x: Tensor, name: str) -> Tensor:
        return (x @ self.weights[f"{name}/kernel"]).unflatten(-1, (-1, self.depth)).transpose(1, 2)

    def _embed(self, tokens: Tensor, side: str, start: int = 0) -> Tensor:
        length, name = tokens.shape[1], f"{side}_embedding"
        x = self.weights[f"{name}/tokens/embedding"][tokens] * self.sizes["width"] ** 0.5
        if (scales := self.weights.get(f"{name}/neighbours")) is not None:
            x = functional.pad(x * (tokens != PAD)[..., None], (0, 0, *[len(scales) // 2] * 2))
            x = sum(scale * x[:, i : i + length] for i, scale in enumerate(scales))
        return x + self.weights[f"{name}/positions"][start : start + length]

    def _attend(self, queries: Tensor, seen: KeyValues, name: str, **mask: Any) -> Tensor:
        rows, heads, length, depth = queries.shape
        keys, values = seen
        if mask.get("is_causal"):
            keys, values = (x.repeat_interleave(heads // x.shape[1], dim=1) for x in seen)
        # Heads that share keys go in as further queries, so the cache is read once.
        grouped = queries.reshape(rows, keys.shape[1], -1, depth)
        mixed = functional.scaled_dot_product_attention(grouped, keys, values, **mask)
        joined = mixed.reshape(queries.shape).transpose(1, 2).reshape(rows, length, -1)
        return joined @ self.weights[f"{name}/output/kernel"]

    def _project(self, x: Tensor, block: str) -> tuple[Tensor, ...]:
        fused = self._heads(self._norm(x, f"{block}/self_norm"), f"{block}/self_attention/fused")
        return fused.split([self.sizes["heads"], *[self.sizes["kv_heads"]] * 2], dim=1)

    def _feed_forward(self, x: Tensor, block: str) -> Tensor:
        hidden = self._norm(x, f"{block}/mlp_norm") @ self.weights[f"{block}/expand/kernel"]
        return x + hidden.relu_() @ self.weights[f"{block}/contract/kernel"]

    def encode(self, source: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The mask of a source, and its keys and values for each decoder layer."""
        source = source[:, : (source != PAD).sum(dim=1).max()]
        x, mask = self._embed(source, "source"), (source != PAD)[:, None, None]
        for block in (f"encoder_{i}" for i in range(self.sizes["encoder_layers"])):
            queries, keys, values = self._project(x, block)
            x = x + self._attend(queries, (keys, values), f"{block}/self_attention", attn_mask=mask)
            x = self._feed_forward(x, block)
        x, layers = self._norm(x, "encoder_norm"), range(self.sizes["decoder_layers"])
        return mask, [self._heads(x, f"decoder_{i}/cross_attention/fused") for i in layers]

    def decode(
        self, tokens: Tensor, mask: Tensor, memory: list[Tensor], cache: Any = None, start: int = 0
    ) -> Tensor:
        """The likeliest token after each of `tokens`. With a cache, a row has one."""
        x = self._embed(tokens, "target", start)
        for i, source in enumerate(memory):
            queries, keys, values = self._project(x, block := f"decoder_{i}")
            if cache is not None:
                cache[i][:, :, start : start + 1] = torch.cat([keys, values], dim=1)
                keys, values = cache[i][:, :, : start + 1].chunk(2, dim=1)
            name = f"{block}/self_attention"
            x = x + self._attend(queries, (keys, values), name, is_causal=cache is None)
            name = f"{block}/cross_attention"
            queries = self._heads(self._norm(x, f"{block}/cross_norm"), f"{name}/query")
            x = x + self._attend(queries, source.chunk(2, dim=1), name, attn_mask=mask)
            x = self._feed_forward(x, block)
        weight, bias = self.weights["logits/kernel"].T, self.weights["logits/bias"]
        return functional.linear(self._norm(x, "decoder_norm"), weight, bias).argmax(dim=-1)


def _search(model: _Transformer, sources: Tensor, steps: int) -> Tensor:
    mask, memory = model.encode(sources)
    cache = [x.new_empty(*x.shape[:2], steps, model.depth) for x in memory]
    tokens, rows = (
        sources.new_zeros(len(sources), steps),
        torch.arange(len(sources), device=_DEVICE),
    )
    tokens[:, 0], last = START, torch.full_like(sources[:, :1], START)
    for step in range(1, steps):
        ended = (last == END) | (last == PAD)
        last = model.decode(last, mask, memory, cache, step - 1).masked_fill_(ended, PAD)
        tokens[rows, step] = last[:, 0]
        going = (last[:, 0] > END).nonzero()[:, 0]
        if not len(going):
            break
        if len(going) < (1 - _MOST_ENDED) * len(rows):
            rows, last, mask = rows[going], last[going], mask[going]
            memory = [x[going] for x in memory]
            for x in cache:
                x[: len(going), :, :step] = x[going, :, :step]
            cache = [x[: len(going)] for x in cache]
    return tokens


def synthesize(
    folder: Path, codec: Codec, _context: int, setup: Setup, plans: Rows, runs: int
) -> Timing:
    """Times generating and verifying, from plans on the host to texts and verdicts there."""
    dtype = getattr(torch, setup.compute_type)
    generator, verifier = (_Transformer(folder / role, dtype) for role in ("generator", "verifier"))
    spellings, folded = (
        torch.tensor(x, device=_DEVICE).long() for x in (codec.phrasebook.spellings, codec.folded)
    )

    @torch.inference_mode()
    def work(some: Rows = plans) -> tuple[np.ndarray, np.ndarray]:
        asked = torch.tensor(some, device=_DEVICE).long()
        texts = asked.new_zeros(len(asked), codec.writing_length, dtype=torch.int32)
        accepted = asked.new_zeros(len(asked), dtype=torch.bool)
        for rows in (asked != PAD).sum(dim=1).argsort().split(setup.batch):
            words = spellings[_search(generator, asked[rows, 1:], codec.writing_steps)].flatten(1)
            if spellings.shape[1] > 1:  # phrases leave gaps
                words = words.gather(1, (words == PAD).byte().argsort(dim=1, stable=True))
            texts[rows, : words.shape[1]] = words[:, : texts.shape[1]].int()
        for rows in (texts != PAD).sum(dim=1).argsort().split(setup.batch):
            plan = asked[rows, : (asked[rows] != PAD).sum(dim=1).max()]
            read = verifier.decode(plan[:, :-1], *verifier.encode(folded[texts[rows, 1:]]))
            accepted[rows] = ((read == plan[:, 1:]) | (plan[:, 1:] == PAD)).all(dim=1)
        return texts.cpu().numpy(), accepted.cpu().numpy()

    return measure(work if _DEVICE == "cuda" else lambda: work(plans[:256]), work, len(plans), runs)
