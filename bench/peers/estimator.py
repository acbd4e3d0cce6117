"""What the two estimators share: their head, and how they are fine-tuned and score."""

import random
from argparse import Namespace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional as F

from bench.peers.cli import report, write_scores
from bench.peers.runtime import IGNORED, Runtime, adam, mirrored, update, within
from bench.peers.text import Encoder, Pieces, in_batches, like_lengths, read_lines

Weights = dict[str, Tensor]
TAG_WEIGHT = 0.3


def under(weights: Weights, scope: str) -> Weights:
    return {name.removeprefix(scope): value for name, value in weights.items() if name.startswith(scope)}


class BiLstm(nn.Module):
    """Two one-way LSTMs on padded sentences. They run as fused kernels, which a packed sequence does not."""

    def __init__(self, width: int, units: int) -> None:
        super().__init__()
        self.ahead, self.back = (nn.LSTM(width, units, batch_first=True) for _ in range(2))

    def load(self, stored: Weights) -> None:
        for lstm, name in ((self.ahead, "forward"), (self.back, "backward")):
            bias = stored[f"{name}.input.bias"]
            weights = {
                "weight_ih_l0": stored[f"{name}.input.weight"],
                "weight_hh_l0": stored[f"{name}.recurrent"],
            }
            lstm.load_state_dict(weights | {"bias_ih_l0": bias, "bias_hh_l0": torch.zeros_like(bias)})

    def forward(self, x: Tensor, lengths: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The mean state of each sentence, and the states of the two directions, each in its own order."""
        states = [self.ahead(x)[0], self.back(mirrored(x, lengths))[0]]
        real = within(lengths, x.size(1))[..., None]
        return torch.cat([(each * real).sum(1, dtype=torch.float32) for each in states], 1) / lengths[
            :, None
        ], states


class Estimator(nn.Module):
    """A subclass has the pretrained layers in `body`."""

    body: nn.Module
    rate: float
    body_rate: float
    score_tokens: int  # The best size of a batch on a CPU

    def __init__(self, encoder: Encoder, summary_width: int, state_width: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.score, self.tag = nn.Linear(summary_width, 1), nn.Linear(state_width, 1)

    def load_head(self, stored: Weights) -> None:
        for layer, name in ((self.score, "estimator.score"), (self.tag, "estimator.tag")):
            layer.load_state_dict({"weight": stored[f"{name}.weight"][None], "bias": stored[f"{name}.bias"]})

    def read(
        self, runtime: Runtime, sources: list[Pieces], mts: list[Pieces]
    ) -> tuple[Tensor, list[Tensor], Tensor]:
        """The pairs' summaries; and the states and lengths of the BiLSTM that reads the translations."""
        raise NotImplementedError

    def lengths(self, source: Pieces, mt: Pieces) -> tuple[int, ...]:
        """Of the pair's padded sequences."""
        return len(source), len(mt)

    def tag_row(self, source: Pieces, tags: list[int]) -> list[int]:
        return tags

    def unit_scores(self, summaries: Tensor) -> Tensor:
        with torch.autocast(summaries.device.type, enabled=False):
            return F.linear(summaries, self.score.weight.float(), self.score.bias.float())[:, 0].sigmoid()

    def tag_loss(self, states: list[Tensor], lengths: Tensor, tags: Tensor) -> Tensor:
        ahead, back = (F.linear(*each) for each in zip(states, self.tag.weight.chunk(2, 1), strict=True))
        logits = (ahead + mirrored(back, lengths) + self.tag.bias)[:, : tags.size(1), 0]
        real = (tags != IGNORED).float()
        return F.binary_cross_entropy_with_logits(logits, tags * real, real, reduction="sum") / real.sum()


@torch.inference_mode()
def predict(model: Estimator, runtime: Runtime, source_file: str, mt_file: str) -> list[float]:
    sources, mts = model.encoder.file(source_file), model.encoder.file(mt_file)
    tokens = 100_000 if runtime.device == "cuda" else model.score_tokens

    def of_batch(batch: list[int]) -> list[float]:
        with runtime.autocast():
            summaries = model.read(runtime, [sources[i] for i in batch], [mts[i] for i in batch])[0]
        return model.unit_scores(summaries).tolist()

    return in_batches(list(map(model.lengths, sources, mts)), tokens, of_batch)


def score(model: Estimator, runtime: Runtime, args: Namespace) -> None:
    write_scores(args.out, predict(runtime.prepare(model), runtime, args.src, args.mt), args.model)
    report(seconds=runtime.seconds())


def finetune(model: Estimator, runtime: Runtime, args: Namespace) -> None:
    """One epoch with Qestrel's objective and schedule, a validation, and a save of the weights alone."""
    sources, mts = (model.encoder.file(f"{args.train}.{side}") for side in ("src", "mt"))
    labels = np.array(read_lines(f"{args.train}.hter"), np.float32)
    tagged = Path(f"{args.train}.tags").exists()
    tags = (
        list(map(model.encoder.tags, *(read_lines(f"{args.train}.{s}") for s in ("mt", "tags"))))
        if tagged
        else []
    )
    batches = like_lengths(list(map(model.lengths, sources, mts)), args.batch_tokens)
    random.Random(1).shuffle(batches)

    runtime.prepare(model)
    body = [each for each in model.body.parameters() if each.requires_grad]
    head = [each for name, each in model.named_parameters() if not name.startswith("body.")]
    optimiser = adam(
        [{"params": body, "lr": model.rate * model.body_rate}, {"params": head, "lr": model.rate}]
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 100, (len(batches) - step) / max(1, len(batches) - 100))
    )
    for batch in batches:
        with runtime.autocast():
            summaries, states, lengths = model.read(
                runtime, [sources[i] for i in batch], [mts[i] for i in batch]
            )
            loss = F.mse_loss(model.unit_scores(summaries), runtime.upload(labels[batch]))
            if tagged:
                rows = runtime.padded([model.tag_row(sources[i], tags[i]) for i in batch], IGNORED)
                loss = loss + TAG_WEIGHT * model.tag_loss(states, lengths, rows)
        update(model, optimiser, loss)
        schedule.step()

    with torch.compiler.set_stance("force_eager"):  # A dev set is too small to repay compiling
        scores = predict(model.eval(), runtime, f"{args.dev}.src", f"{args.dev}.mt")
    error = np.abs(np.array(read_lines(f"{args.dev}.hter"), float) - scores).mean()
    if not np.isfinite(error):
        raise SystemExit("the scores are not finite")
    args.out.mkdir()
    save_file({name: each.cpu() for name, each in model.state_dict().items()}, args.out / "model.safetensors")
    report(seconds=runtime.seconds(), note=f"{len(batches)} steps; dev MAE {error:.3f}")
