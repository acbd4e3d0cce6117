"""Qestrel's word predictor and translator, of PyTorch's stock layers with fused attention.

Dropout acts on embeddings and residual branches only, as in Qestrel.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bench.peers.runtime import IGNORED, Runtime, mirrored, within
from bench.peers.text import Pieces

Sizes = dict[str, int]  # dim, ff, heads and layers


def table_rows(pieces: int) -> int:
    return (pieces + 64) // 64 * 64


def stack(sizes: Sizes, decoder: bool) -> nn.Module:
    shape: dict[str, Any] = dict(
        d_model=sizes["dim"],
        nhead=sizes["heads"],
        dim_feedforward=sizes["ff"],
        batch_first=True,
        norm_first=True,
    )
    layer: Any = (nn.TransformerDecoderLayer if decoder else nn.TransformerEncoderLayer)(**shape)
    layer.dropout.p = layer.self_attn.dropout = 0.0
    norm = nn.LayerNorm(sizes["dim"])
    if not decoder:
        return nn.TransformerEncoder(layer, sizes["layers"], norm, enable_nested_tensor=False)
    layer.multihead_attn.dropout = 0.0
    return nn.TransformerDecoder(layer, sizes["layers"], norm)


def causal(target: Tensor, hidden: Tensor) -> dict[str, Any]:
    """A decoder's masks. With the causal hint, attention does not read the first."""
    later = torch.ones(target.size(1), target.size(1), dtype=torch.bool, device=target.device).triu(1)
    return dict(tgt_mask=later, tgt_is_causal=True, memory_key_padding_mask=hidden)


def sinusoids(dim: int) -> Tensor:
    angle = torch.arange(1024)[:, None] * 10000 ** (-torch.arange(0, dim, 2) / dim)
    return torch.cat([angle.sin(), angle.cos()], 1)


class PieceLoss(nn.Module):
    def forward(self, states: Tensor, output: Tensor, gold: Tensor) -> Tensor:
        return F.cross_entropy(F.linear(states.flatten(0, 1), output), gold.flatten(), ignore_index=IGNORED)


class Embedder(nn.Module):
    positions: Tensor

    def __init__(self, pieces: int, dim: int) -> None:
        super().__init__()
        self.boundary = pieces
        self.embedding = nn.Parameter(torch.randn(table_rows(pieces), dim) / math.sqrt(dim))
        self.register_buffer("positions", sinusoids(dim), persistent=False)
        self.loss = PieceLoss()

    def embed(self, pieces: Tensor) -> Tensor:
        scaled = F.embedding(pieces, self.embedding) * math.sqrt(self.embedding.size(1))
        return F.dropout(scaled + self.positions[: pieces.size(1)], 0.1, self.training)


class Predictor(Embedder):
    """Predicts each piece from the whole other side, and from the pieces before and after it."""

    def __init__(self, pieces: int, sizes: Sizes) -> None:
        super().__init__(pieces, sizes["dim"])
        self.encoder = stack(sizes, decoder=False)
        self.forward_decoder = stack(sizes, decoder=True)
        self.backward_decoder = stack(sizes, decoder=True)
        self.output = nn.Parameter(
            torch.randn(table_rows(pieces), 2 * sizes["dim"]) / math.sqrt(6 * sizes["dim"])
        )

    def inputs(self, runtime: Runtime, given: list[Pieces], predicted: list[Pieces]) -> list[Tensor]:
        before = runtime.padded([[self.boundary, *row[:-1]] for row in predicted])
        after = runtime.padded([[*row[1:], self.boundary] for row in predicted])
        lengths = [runtime.lengths(given), runtime.lengths(predicted)]
        return [runtime.padded(predicted, IGNORED), runtime.padded(given), before, after, *lengths]

    def states(
        self, given: Tensor, before: Tensor, after: Tensor, given_lengths: Tensor, lengths: Tensor
    ) -> Tensor:
        hidden = ~within(given_lengths, given.size(1))
        memory = self.encoder(self.embed(given), src_key_padding_mask=hidden, is_causal=False)
        left = self.forward_decoder(self.embed(before), memory, **causal(before, hidden))
        right = self.backward_decoder(mirrored(self.embed(after), lengths), memory, **causal(after, hidden))
        return torch.cat([left, mirrored(right, lengths)], -1)

    def quality_vectors(self, gold: Tensor, *inputs: Tensor) -> Tensor:
        states = self.states(*inputs)
        return F.embedding(gold.clamp(min=0), self.output).to(states.dtype) * states

    def forward(self, gold: Tensor, *inputs: Tensor) -> Tensor:
        return self.loss(self.states(*inputs), self.output, gold)


class Translator(Embedder):
    def __init__(self, pieces: int, sizes: Sizes) -> None:
        super().__init__(pieces, sizes["dim"])
        stacks: dict[str, Any] = dict(custom_encoder=stack(sizes, False), custom_decoder=stack(sizes, True))
        self.transformer = nn.Transformer(sizes["dim"], sizes["heads"], batch_first=True, **stacks)

    def inputs(self, runtime: Runtime, sources: list[Pieces], targets: list[Pieces]) -> list[Tensor]:
        gold = runtime.padded([[*row, self.boundary] for row in targets], IGNORED)
        before = runtime.padded([[self.boundary, *row] for row in targets])
        return [gold, runtime.padded(sources), before, runtime.lengths(sources)]

    def forward(self, gold: Tensor, source: Tensor, before: Tensor, lengths: Tensor) -> Tensor:
        hidden = ~within(lengths, source.size(1))
        masks = dict(src_key_padding_mask=hidden, src_is_causal=False, **causal(before, hidden))
        return self.loss(
            self.transformer(self.embed(source), self.embed(before), **masks), self.embedding, gold
        )
