"""Scores with a bi-directional estimator in PyTorch."""

from pathlib import Path

from bench.peers.bidirectional import Bidirectional
from bench.peers.cli import parse
from bench.peers.estimator import score
from bench.peers.runtime import Runtime

if __name__ == "__main__":
    args = parse(model=Path, src=str, mt=str, out=Path)
    runtime = Runtime(args, training=False)
    score(Bidirectional(args.model), runtime, args)
