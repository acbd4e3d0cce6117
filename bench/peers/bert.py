"""The BERT-based estimator on `transformers`. XLM-RoBERTa is a BERT whose positions start later."""

from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file
from torch import Tensor
from transformers import BertConfig, BertModel, PreTrainedModel
from transformers.utils import logging

from bench.peers.cli import read_config
from bench.peers.estimator import BiLstm, Estimator, Weights, under
from bench.peers.pair_tokeniser import PairTokeniser
from bench.peers.runtime import IGNORED, Runtime, within
from bench.peers.text import Pieces

logging.disable_progress_bar()

NAMES = {
    "self.output": "attention.output.dense",
    "self.norm": "attention.output.LayerNorm",
    "self.qkv": "attention.self.qkv",
    "feed.up": "intermediate.dense",
    "feed.down": "output.dense",
    "feed.norm": "output.LayerNorm",
    "gain": "weight",
}


def encoder_weights(stored: Weights, first_position: int) -> Weights:
    weights = {}
    for name, value in stored.items():
        for ours, theirs in NAMES.items():
            name = name.replace(ours, theirs)
        if name.endswith("_embeddings"):
            weights[f"embeddings.{name}.weight"] = value[first_position:] if "position" in name else value
        elif name.startswith("norm."):
            weights[name.replace("norm", "embeddings.LayerNorm")] = value
        elif "qkv" in name:
            for part, rows in zip(("query", "key", "value"), value.chunk(3), strict=True):
                weights[f"encoder.layer.{name.replace('qkv', part)}"] = rows
        else:
            weights[f"encoder.layer.{name}"] = value
    return weights


class Bert(Estimator):
    encoder: PairTokeniser
    rate = 8e-4
    body_rate = 0.1
    score_tokens = 1500

    def __init__(self, body: PreTrainedModel, tokeniser: str | Path) -> None:
        units = min(512, body.config.hidden_size)
        super().__init__(PairTokeniser(tokeniser), 2 * units, 2 * units)
        self.body, self.reader = body, BiLstm(body.config.hidden_size, units)

    @classmethod
    def of_qestrel(cls, folder: Path) -> Self:
        config, stored = read_config(folder), load_file(folder / "model.safetensors")
        if config.get("parts"):
            raise SystemExit("this peer makes no pseudo-references")
        sizes, encoder = config["sizes"], config["encoder"]
        shape = dict(
            vocab_size=config["vocabulary_size"],
            hidden_size=sizes["dim"],
            intermediate_size=sizes["ff"],
            num_attention_heads=sizes["heads"],
            num_hidden_layers=sizes["layers"],
            max_position_embeddings=encoder["positions"] - encoder["first_position"],
            type_vocab_size=encoder["types"],
            layer_norm_eps=encoder["epsilon"],
        )
        weights = encoder_weights(under(stored, "encoder."), encoder["first_position"])
        body = BertModel.from_pretrained(
            None,
            config=BertConfig(**shape),
            state_dict=weights,
            add_pooling_layer=False,
        )
        model = cls(body, folder / "tokenizer.json")
        model.load_head(stored)
        model.reader.load(under(stored, "estimator.pair."))
        return model

    def lengths(self, source: Pieces, mt: Pieces) -> tuple[int, ...]:
        return (len(source) + len(mt),)

    def tag_row(self, source: Pieces, tags: list[int]) -> list[int]:
        return [IGNORED] * self.encoder.start_of_mt(source) + tags

    def read(
        self, runtime: Runtime, sources: list[Pieces], mts: list[Pieces]
    ) -> tuple[Tensor, list[Tensor], Tensor]:
        rows, types = self.encoder.join(sources, mts)
        pieces, lengths = runtime.padded(rows), runtime.lengths(rows)
        mask = within(lengths, pieces.size(1)).to(torch.long)
        last = self.body(input_ids=pieces, attention_mask=mask, token_type_ids=runtime.padded(types))[0]
        return *self.reader(last, lengths), lengths
