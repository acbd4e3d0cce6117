"""Makes a CTranslate2 model of a Qestrel translator's weights."""

import shutil
from pathlib import Path
from typing import Any

import torch
from ctranslate2.specs import TransformerSpec
from safetensors.torch import load_file
from sentencepiece import SentencePieceProcessor

from bench.peers.cli import parse, read_config, report
from bench.peers.estimator import Weights, under
from bench.peers.names import sublayers
from bench.peers.transformer import sinusoids

BOUNDARY = "<boundary>"


def fill_stack(spec: Any, stored: Weights, decoder: bool) -> None:
    for layer, kind, norm in sublayers(len(spec.layer), decoder):
        products: dict[str, Any] = {}
        if kind == "end":
            part = spec
        elif kind == "feed":
            part = spec.layer[layer].ffn
            products = {"up": part.linear_0, "down": part.linear_1}
        else:
            part = spec.layer[layer].self_attention if kind == "self" else spec.layer[layer].attention
            names = ("qkv", "output") if kind == "self" else ("queries", "keys_values", "output")
            products = dict(zip(names, part.linear, strict=True))
        part.layer_norm.gamma, part.layer_norm.beta = stored[f"{norm}.gain"], stored[f"{norm}.bias"]
        for name, product in products.items():
            product.weight, product.bias = (
                stored[f"{layer}.{kind}.{name}.{end}"] for end in ("weight", "bias")
            )


def main() -> None:
    args = parse(model=Path, out=Path)
    sizes = read_config(args.model)["sizes"]
    stored = under(load_file(args.model / "model.safetensors"), "translator.")
    vocabulary = SentencePieceProcessor(str(args.model / "vocab.model"))
    pieces = [*map(vocabulary.id_to_piece, range(len(vocabulary))), BOUNDARY]

    spec = TransformerSpec.from_config(sizes["layers"], sizes["heads"], pre_norm=True)
    for table in (spec.encoder.embeddings[0], spec.decoder.embeddings, spec.decoder.projection):
        table.weight = torch.clone(stored["embedding"][: len(pieces)])
    for stack, name in ((spec.encoder, "encoder"), (spec.decoder, "decoder")):
        stack.position_encodings.encodings = sinusoids(sizes["dim"])
        fill_stack(stack, under(stored, f"{name}."), name == "decoder")
    spec.register_source_vocabulary(pieces)
    spec.register_target_vocabulary(pieces)
    spec.config.unk_token = pieces[vocabulary.unk_id()]
    spec.config.bos_token = spec.config.eos_token = spec.config.decoder_start_token = BOUNDARY
    spec.validate()
    spec.optimize()
    spec.save(str(args.out))
    shutil.copy(args.model / "vocab.model", args.out)
    report()


if __name__ == "__main__":
    main()
