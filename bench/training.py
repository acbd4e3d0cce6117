"""The steady speed of pretraining, which several jobs measure."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from bench.case import Figure
from bench.process import Command, flags, run
from bench.suite import Suite


@dataclass(frozen=True)
class Training:
    dim: int
    ff: int
    heads: int
    layers: int
    batch_tokens: int
    steps: int  # Timed, after as many that are not

    def flags(self, **changes: int) -> list[str]:
        return flags(**asdict(self) | changes)


# The presets' models. On a CPU their batches are smaller, to keep the runs short.
TRAININGS = {
    "cpu": {
        "tiny": Training(128, 512, 4, 2, 2048, 24),
        "small": Training(256, 1024, 4, 3, 4096, 8),
        "paper": Training(512, 2048, 8, 6, 4096, 3),
    },
    "cuda": {
        "tiny": Training(128, 512, 4, 2, 2048, 200),
        "small": Training(256, 1024, 4, 3, 8192, 100),
        "paper": Training(512, 2048, 8, 6, 50000, 20),
    },
}


def read_log(folder: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (folder / "log.jsonl").read_text().splitlines()]


def our_speed(suite: Suite, training: Training, pretrain: Command) -> Figure:
    steps = suite.inputs.scaled(training.steps)
    with suite.scratch() as out:
        files = flags(shards=suite.inputs.shards(), out=out, log_every=steps)
        finished = run([*pretrain, *training.flags(steps=2 * steps), *files])
        first, *_, last = read_log(out)
    speed = (last["tokens"] - first["tokens"]) / (last["seconds"] - first["seconds"])
    return Figure(speed, finished.megabytes)


def peer_speed(suite: Suite, training: Training, module: str, settings: list[str]) -> Figure:
    source, target = suite.inputs.sides
    text = flags(src=source, tgt=target, vocabulary=suite.inputs.shards() / "vocab.model")
    sizes = training.flags(steps=suite.inputs.scaled(training.steps))
    finished, figures = suite.peer(module, *text, *sizes, *settings)
    return Figure(figures["tokens_per_second"], finished.megabytes)
