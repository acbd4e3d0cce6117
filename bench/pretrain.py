#!/usr/bin/env python3
"""Times pretraining beside the same predictor in plain PyTorch, and prints a table.

Both get the same pieces, sizes, batch size, precision and threads. The peer trains one direction and
Qestrel two, so Qestrel's tokens count twice and its memory half. Run it with nothing else at work:

    ./run exec bench/pretrain.py --langs en de --corpus CORPUS
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import h5py
import sentencepiece

PEER = Path(__file__).parent / "peers" / "predictor.py"


@dataclass(frozen=True)
class Job:
    dim: int
    ff: int
    heads: int
    layers: int
    batch_tokens: int
    steps: int  # Timed, after a quarter as many that are not

    @property
    def warmup(self) -> int:
        return self.steps // 4

    def flags(self) -> list[str]:
        names = ("dim", "ff", "heads", "layers", "batch_tokens")
        return [f"--{name.replace('_', '-')}={getattr(self, name)}" for name in names]


JOBS = {
    "cpu": {
        "tiny": Job(128, 512, 4, 2, 2048, 120),
        "small": Job(256, 1024, 4, 3, 4096, 32),
        "paper": Job(512, 2048, 8, 6, 4096, 8),
    },
    "cuda": {
        "tiny": Job(128, 512, 4, 2, 2048, 200),
        "small": Job(256, 1024, 4, 3, 8192, 120),
        "paper": Job(512, 2048, 8, 6, 50000, 40),
    },
}


@dataclass(frozen=True)
class Figures:
    """For one direction."""

    tokens_per_second: float
    megabytes: float


def run(command: list[str | Path]) -> tuple[str, float]:
    """Returns the command's output, and its peak resident memory in megabytes."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=out, stderr=errors).pid, 0)
        out.seek(0)
        errors.seek(0)
        if status != 0:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read()}")
        return out.read(), usage.ru_maxrss / 1024


def write_as_text(shards: Path, side: str) -> Path:
    """The shards' sentences for the peer, which so gets the same cleaning and the same pieces."""
    vocabulary = sentencepiece.SentencePieceProcessor(str(shards / "vocab.model"))
    with h5py.File(shards / "train-00000.h5") as shard:
        pieces, offsets = shard[f"{side}_pieces"][:].tolist(), shard[f"{side}_offsets"][:].tolist()
    lines = vocabulary.decode([pieces[start:end] for start, end in pairwise(offsets)])
    path = shards.parent / side
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def time_qestrel(job: Job, shards: Path, args: argparse.Namespace) -> Figures:
    with tempfile.TemporaryDirectory() as out:
        steps = [f"--steps={job.warmup + job.steps}", f"--log-every={job.warmup}"]
        compute = [f"--device={args.device}", f"--precision={args.precision}"]
        _, memory = run(
            ["qestrel", "pretrain", "--shards", shards, "--out", out, *job.flags(), *steps, *compute]
        )
        first, *_, last = map(json.loads, Path(out, "log.jsonl").read_text().splitlines())
    return Figures(2 * (last["tokens"] - first["tokens"]) / (last["seconds"] - first["seconds"]), memory / 2)


def time_peer(job: Job, data: list[str], args: argparse.Namespace) -> Figures:
    """The faster of eager and compiled PyTorch, if --compile is given."""
    command: list[str | Path] = [sys.executable, PEER, *data, *job.flags(), f"--device={args.device}"]
    command += [f"--steps={job.steps}", f"--warmup={job.warmup}", *["--bf16"] * (args.precision == "bf16")]
    runs = [run(command), *([run([*command, "--compile"])] if args.compile else [])]
    figures = [Figures(json.loads(out)["tokens_per_s"], memory) for out, memory in runs]
    return max(figures, key=lambda each: each.tokens_per_second)


def print_row(size: str, job: Job, ours: list[Figures], theirs: list[Figures]) -> None:
    speeds = [statistics.median(each.tokens_per_second for each in runs) for runs in (ours, theirs)]
    memory = [max(each.megabytes for each in runs) for runs in (ours, theirs)]
    cells = [size, f"{job.batch_tokens:,}", *(f"{speed:,.0f}" for speed in speeds)]
    cells += [f"{speeds[0] / speeds[1]:.2f}", *(f"{megabytes:,.0f}" for megabytes in memory)]
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--langs", nargs=2, required=True)
    parser.add_argument("--corpus", nargs="+", required=True, help="as for qestrel shard")
    parser.add_argument("--vocab-size", type=int, default=8000)
    parser.add_argument("--sizes", nargs="+", choices=JOBS["cpu"], default=list(JOBS["cpu"]))
    parser.add_argument("--device", choices=JOBS, default="cpu")
    parser.add_argument("--precision", choices=("fp32", "bf16"), default="fp32")
    parser.add_argument("--compile", action="store_true", help="also try torch.compile for the peer")
    parser.add_argument("--repeats", type=int, default=3, help="the two take turns; the median counts")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        shards = Path(folder, "shards")
        cleaning = [f"--vocab-size={args.vocab_size}", "--max-pieces=128"]  # The peer's limit
        run(
            ["qestrel", "shard", "--langs", *args.langs, "--corpus", *args.corpus, *cleaning, "--out", shards]
        )
        data = [f"--src={write_as_text(shards, 'source')}", f"--tgt={write_as_text(shards, 'target')}"]
        data.append(f"--spm={shards / 'vocab.model'}")
        print("| size | batch | Qestrel tokens/s | PyTorch tokens/s | ratio | Qestrel MB | PyTorch MB |")
        print("|---|--:|--:|--:|--:|--:|--:|")
        for size in args.sizes:
            job = JOBS[args.device][size]
            turns = [
                (time_qestrel(job, shards, args), time_peer(job, data, args)) for _ in range(args.repeats)
            ]
            print_row(size, job, [turn[0] for turn in turns], [turn[1] for turn in turns])


if __name__ == "__main__":
    main()
