"""A PyTorch Transformer of the same size, trained on the same length-bucketed batches."""

from typing import Any

import torch
from torch import nn

from benchmarks.timing import Timing, measure
from mrctl_jax.data.batches import Pairs
from mrctl_jax.special_tokens import PAD

_DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class _Model(nn.Module):
    def __init__(self, sizes: dict[str, Any], plan_tokens: int, words: int) -> None:
        super().__init__()
        width = sizes["width"]
        self.source, self.target = nn.Embedding(plan_tokens, width), nn.Embedding(words, width)
        self.positions, self.dropout = nn.Embedding(512, width), nn.Dropout(sizes["dropout"])
        layers = sizes["encoder_layers"], sizes["decoder_layers"]
        self.body = nn.Transformer(
            width,
            sizes["heads"],
            *layers,
            sizes["hidden"],
            sizes["dropout"],
            batch_first=True,
            norm_first=True,
            bias=False,
        )
        # The product drops out only embeddings and residuals, so the peer is spared the rest too.
        for layer in (*self.body.encoder.layers, *self.body.decoder.layers):
            layer.dropout = nn.Identity()
        for module in self.body.modules():
            if isinstance(module, nn.MultiheadAttention):
                module.dropout = 0.0
        self.logits = nn.Linear(width, words)

    def forward(self, source: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
        def embed(table: nn.Embedding, tokens: torch.Tensor) -> torch.Tensor:
            return self.dropout(table(tokens) + self.positions.weight[: tokens.shape[1]])

        padding = source == PAD
        hidden = self.body(
            embed(self.source, source),
            embed(self.target, target[:, :-1]),
            tgt_mask=self.body.generate_square_subsequent_mask(target.shape[1] - 1, _DEVICE),
            tgt_is_causal=True,
            src_key_padding_mask=padding,
            memory_key_padding_mask=padding,
        )
        logits = self.logits(hidden).flatten(0, 1)
        return nn.functional.cross_entropy(logits, target[:, 1:].flatten(), ignore_index=PAD)


def train(
    sizes: dict[str, Any],
    vocabularies: tuple[int, int],
    setup: str,
    batches: list[Pairs],
    runs: int,
) -> Timing:
    """Times forward, backward, clipping and fused Adam, as `setup` such as `bfloat16+compile`."""
    model = _Model(sizes, *vocabularies).to(_DEVICE)
    optimizer = torch.optim.Adam(model.parameters(), 5e-4, fused=True)
    loss_of = torch.compile(model, dynamic=True) if "compile" in setup else model
    tensors = [
        [torch.tensor(side[batch.target[:, 0] != PAD], device=_DEVICE).long() for side in batch]
        for batch in batches
    ]

    def work() -> float:
        for source, target in tensors:
            with torch.autocast(_DEVICE, torch.bfloat16, enabled="bfloat16" in setup):
                loss = loss_of(source, target)
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
        return loss.item()

    return measure(work, work, sum(len(source) for source, _ in tensors), runs)
