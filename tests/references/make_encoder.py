"""Writes a tiny BERT or XLM-RoBERTa with random weights, laid out as Hugging Face stores one.

usage: make_encoder.py bert|xlm-roberta FOLDER [WEIGHT_TO_LEAVE_OUT]
"""

import json
import os
import string
import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

DIM = int(os.environ.get("DIM", "32"))
FF, LAYERS = 2 * DIM, 3
kind, folder = sys.argv[1], Path(sys.argv[2])
random = np.random.default_rng(1)
letters = list(string.ascii_lowercase + string.digits + ".,-中文")
syllables = [consonant + vowel for consonant in "bcdfghklmnpr" for vowel in "aeiou"]


def template(parts):
    return [
        {"Sequence" if name in ("A", "B") else "SpecialToken": {"id": name, "type_id": t}}
        for name, t in parts
    ]


if kind == "bert":
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    pieces = special + letters + syllables + ["##" + piece for piece in letters + syllables]
    pair = [("[CLS]", 0), ("A", 0), ("[SEP]", 0), ("B", 1), ("[SEP]", 1)]
    tokeniser = {
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": True,
            "strip_accents": None,
            "lowercase": True,
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {piece: i for i, piece in enumerate(pieces)},
        },
    }
else:
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    pieces = special + ["▁"] + letters + syllables + ["▁" + piece for piece in syllables]
    pair = [("<s>", 0), ("A", 0), ("</s>", 0), ("</s>", 0), ("B", 0), ("</s>", 0)]
    tokeniser = {
        "normalizer": None,
        "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"},
        "model": {
            "type": "Unigram",
            "unk_id": 3,
            "vocab": [[piece, random.uniform(-9, -5)] for piece in pieces],
        },
    }
tokeniser["added_tokens"] = []
tokeniser["post_processor"] = {
    "type": "TemplateProcessing",
    "single": template(pair[:3]),
    "pair": template(pair),
    "special_tokens": {name: {"id": name, "ids": [i], "tokens": [name]} for i, name in enumerate(special)},
}
config = {
    "model_type": kind,
    "hidden_size": DIM,
    "intermediate_size": FF,
    "num_attention_heads": 2,
    "num_hidden_layers": LAYERS,
    "vocab_size": len(pieces),
    "max_position_embeddings": 512 if kind == "bert" else 514,
    "type_vocab_size": pair[-1][1] + 1,
    "pad_token_id": 0 if kind == "bert" else 1,
    "layer_norm_eps": 1e-2,  # So large that a layer with another epsilon shows
}

weights = {}
for table, rows in [
    ("word", "vocab_size"),
    ("position", "max_position_embeddings"),
    ("token_type", "type_vocab_size"),
]:
    weights[f"embeddings.{table}_embeddings.weight"] = random.normal(0, 0.3, (config[rows], DIM))
norms = ["embeddings"]
for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
    norms += [f"{layer}.attention.output", f"{layer}.output"]
    shapes = {
        f"attention.{name}": (DIM, DIM) for name in ["self.query", "self.key", "self.value", "output.dense"]
    }
    for name, shape in (shapes | {"intermediate.dense": (FF, DIM), "output.dense": (DIM, FF)}).items():
        weights[f"{layer}.{name}.weight"] = random.normal(0, 0.15, shape)
        weights[f"{layer}.{name}.bias"] = random.normal(0, 0.1, shape[0])
# Multilingual BERT has the Greek names, and both have the prefix of a model with a head.
gain, bias, prefix = ("gamma", "beta", "bert.") if kind == "bert" else ("weight", "bias", "roberta.")
for name in norms:
    weights[f"{name}.LayerNorm.{gain}"] = random.normal(1, 0.1, DIM)
    weights[f"{name}.LayerNorm.{bias}"] = random.normal(0, 0.1, DIM)

folder.mkdir(parents=True)
(folder / "config.json").write_text(json.dumps(config))
(folder / "tokenizer.json").write_text(json.dumps(tokeniser))
(folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "PreTrainedTokenizerFast"}))
precision = np.float32 if kind == "bert" else np.float16
kept = {prefix + name: value.astype(precision) for name, value in weights.items() if name not in sys.argv[3:]}
save_file(kept, folder / "model.safetensors", {"format": "pt"})
