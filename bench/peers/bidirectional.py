"""The bi-directional estimator, with the weights of a Qestrel model."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from sentencepiece import SentencePieceProcessor
from torch import Tensor, nn

from bench.peers.cli import read_config
from bench.peers.estimator import BiLstm, Estimator, Weights, under
from bench.peers.names import sublayers
from bench.peers.runtime import Runtime
from bench.peers.text import Encoder, Pieces
from bench.peers.transformer import Predictor

SIDES = ("source", "target")
PRODUCTS = {
    "self": {"self_attn.in_proj_": ["qkv"], "self_attn.out_proj.": ["output"]},
    "cross": {"multihead_attn.in_proj_": ["queries", "keys_values"], "multihead_attn.out_proj.": ["output"]},
    "feed": {"linear1.": ["up"], "linear2.": ["down"]},
    "end": {},
}


def stack_weights(stored: Weights, layers: int, decoder: bool) -> Weights:
    weights: Weights = {}
    for layer, kind, norm in sublayers(layers, decoder):
        number = {"self": 1, "cross": 2}.get(kind, 2 + decoder)
        theirs = "norm" if kind == "end" else f"layers.{layer}.norm{number}"
        weights |= {f"{theirs}.weight": stored[f"{norm}.gain"], f"{theirs}.bias": stored[f"{norm}.bias"]}
        for theirs, parts in PRODUCTS[kind].items():
            for end in ("weight", "bias"):
                joined = torch.cat([stored[f"{layer}.{kind}.{part}.{end}"] for part in parts])
                weights[f"layers.{layer}.{theirs}{end}"] = joined
    return weights


class Bidirectional(Estimator):
    body: nn.ModuleDict
    body_rate = 0.3
    score_tokens = 3000

    def __init__(self, folder: Path) -> None:
        config, stored = read_config(folder), load_file(folder / "model.safetensors")
        sizes, dim = config["sizes"], config["sizes"]["dim"]
        super().__init__(
            Encoder(SentencePieceProcessor(str(folder / "vocab.model")).encode), 4 * dim, 2 * dim
        )
        self.rate = 2e-3 * min(1, 128 / dim)
        self.predictors = {side: Predictor(config["vocabulary_size"], sizes) for side in SIDES}
        self.lstms = {side: BiLstm(2 * dim, dim) for side in SIDES}
        self.body, self.readers = nn.ModuleDict(self.predictors), nn.ModuleDict(self.lstms)
        for side, predictor in self.predictors.items():
            own = under(stored, f"predictor.{side}.")
            weights = {name: own[name] for name in ("embedding", "output")}
            for stack in ("encoder", "forward_decoder", "backward_decoder"):
                renamed = stack_weights(under(own, f"{stack}."), sizes["layers"], stack != "encoder")
                weights |= {f"{stack}.{name}": value for name, value in renamed.items()}
            predictor.load_state_dict(weights)
        if config["estimator"]:
            self.load_head(stored)
            for side, lstm in self.lstms.items():
                lstm.load(under(stored, f"estimator.{side}."))

    def read(
        self, runtime: Runtime, sources: list[Pieces], mts: list[Pieces]
    ) -> tuple[Tensor, list[Tensor], Tensor]:
        means = []
        for side, given, predicted in (("source", mts, sources), ("target", sources, mts)):
            inputs = self.predictors[side].inputs(runtime, given, predicted)
            mean, states = self.lstms[side](self.predictors[side].quality_vectors(*inputs), inputs[-1])
            means.append(mean)
        return torch.cat(means, 1), states, inputs[-1]
