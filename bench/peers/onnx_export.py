"""Makes fp32.onnx and int8.onnx of a BERT-based estimator, through ONNX Runtime's transformer optimiser."""

import math
import shutil
from functools import partial
from pathlib import Path
from typing import Any, cast

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from torch import Tensor, nn

from bench.peers.bert import Bert
from bench.peers.cli import parse, read_config, report


def attend(layer: Any, x: Tensor, attention_mask: Tensor, **_: object) -> tuple[Tensor, None]:
    """Self-attention in the form that the optimiser knows, which `transformers` 5 no longer has."""
    heads = (layer.num_attention_heads, layer.attention_head_size)
    projected = (product(x) for product in (layer.query, layer.key, layer.value))
    q, k, v = (each.view(each.size()[:-1] + heads).permute(0, 2, 1, 3) for each in projected)
    weights = (q @ k.transpose(-1, -2) / math.sqrt(heads[1]) + attention_mask).softmax(-1)
    mixed = (weights @ v).permute(0, 2, 1, 3)
    return mixed.reshape(mixed.size()[:-2] + (layer.all_head_size,)), None


class Graph(nn.Module):
    def __init__(self, model: Bert) -> None:
        super().__init__()
        self.model, self.body = model, cast(Any, model.body)
        for layer in self.body.encoder.layer:
            layer.attention.self.forward = partial(attend, layer.attention.self)

    def forward(self, pieces: Tensor, types: Tensor, mask: Tensor) -> Tensor:
        body = self.body
        hidden = (1.0 - mask[:, None, None, :].float()) * -10000.0
        last = body.encoder(body.embeddings(input_ids=pieces, token_type_ids=types), attention_mask=hidden)[0]
        return self.model.unit_scores(self.model.reader(last, mask.sum(1))[0])


def main() -> None:
    args = parse(model=Path, out=Path)
    sizes = read_config(args.model)["sizes"]
    plain, fp32, int8 = (args.out / f"{name}.onnx" for name in ("plain", "fp32", "int8"))
    names = ["pieces", "types", "mask"]
    torch.onnx.export(
        Graph(Bert.of_qestrel(args.model)).eval(),
        tuple(torch.ones(2, 8, dtype=torch.long) for _ in names),
        plain,
        input_names=names,
        dynamic_axes={name: {0: "pairs", 1: "width"} for name in names},
        opset_version=17,
        dynamo=False,
    )
    optimised = optimize_model(str(plain), "bert", sizes["heads"], sizes["dim"])
    fused = optimised.get_fused_operator_statistics()
    if fused["Attention"] + fused["MultiHeadAttention"] != sizes["layers"]:
        raise SystemExit(f"the optimiser did not fuse every layer's attention: {fused}")
    optimised.save_model_to_file(str(fp32))
    plain.unlink()
    quantize_dynamic(
        fp32, int8, per_channel=True, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT}
    )
    for name in ("config.json", "tokenizer.json"):
        shutil.copy(args.model / name, args.out)
    report(**fused)


if __name__ == "__main__":
    main()
