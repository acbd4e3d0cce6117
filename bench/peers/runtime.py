"""PyTorch's settings, and the steps that its peers share."""

import sys
import time
from argparse import Namespace
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from bench.peers.text import pad

IGNORED = -100

# Training on a CPU compiles one layer of each kind, which is as fast to run and far faster to compile.
LAYERS = ("TransformerEncoderLayer", "TransformerDecoderLayer", "BertLayer", "XLMRobertaLayer", "PieceLoss")
WHOLES = (
    "Predictor",
    "Translator",
    "TransformerEncoder",
    "TransformerDecoder",
    "BertModel",
    "XLMRobertaModel",
)


class Runtime:
    """Its clock starts when the imports are done, and stands still while PyTorch compiles."""

    def __init__(self, args: Namespace, training: bool) -> None:
        self.device: str = args.device
        self.bf16: bool = args.precision == "bf16"
        self.compiles: bool = args.compile
        self.training = training
        torch.set_num_threads(args.threads)
        torch.manual_seed(1)
        torch.backends.mha.set_fastpath_enabled(False)  # With a padding mask it is the slower one
        if training or self.compiles:
            import torch._dynamo.config as dynamo  # An optimiser imports it too

            dynamo.recompile_limit = 64
        if self.compiles:
            import torch._inductor.compile_fx as _  # noqa: F401
            import torch._inductor.config as inductor

            inductor.freezing = not training
        self.start = time.perf_counter()

    def seconds(self) -> float:
        if self.device == "cuda":
            torch.cuda.synchronize()
        compiling = sys.modules["torch._dynamo.utils"].calculate_time_spent() if self.compiles else {}
        return time.perf_counter() - self.start - compiling.get("total_wall_time", 0)

    def prepare[M: nn.Module](self, model: M) -> M:
        """For scoring on a CPU, weights in bf16 are faster than autocast."""
        model.to(self.device, torch.bfloat16 if self.bf16 and not self.autocasts else None).train(
            self.training
        )
        parts = LAYERS if self.training and self.device == "cpu" else WHOLES
        for module in model.modules() if self.compiles else []:
            if type(module).__name__ in parts:
                module.forward = torch.compile(module.forward, dynamic=True)
        return model

    @property
    def autocasts(self) -> bool:
        return self.bf16 and (self.training or self.device == "cuda")

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device, torch.bfloat16, enabled=self.autocasts)

    def upload(self, values: np.ndarray) -> Tensor:
        host = torch.from_numpy(values)
        return host.pin_memory().to("cuda", non_blocking=True) if self.device == "cuda" else host

    def padded(self, rows: Sequence[list[int]], filler: int = 0) -> Tensor:
        return self.upload(np.array(pad(rows, filler)))

    def lengths(self, rows: Sequence[list[int]]) -> Tensor:
        return self.upload(np.array(list(map(len, rows))))


def adam(groups: list[dict[str, object]]) -> torch.optim.Adam:
    return torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)


def update(model: nn.Module, optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
    optimiser.step()
    optimiser.zero_grad()


def within(lengths: Tensor, width: int) -> Tensor:
    return torch.arange(width, device=lengths.device) < lengths[:, None]


def mirrored(x: Tensor, lengths: Tensor) -> Tensor:
    """x: [sentences, width, dim]. Reverses each sentence, and leaves its padding at the end."""
    place = torch.arange(x.size(1), device=x.device)
    order = torch.where(place < lengths[:, None], lengths[:, None] - 1 - place, place)
    starts = torch.arange(x.size(0), device=x.device)[:, None] * x.size(1)
    return x.flatten(0, 1).index_select(0, (starts + order).flatten()).view_as(x)
