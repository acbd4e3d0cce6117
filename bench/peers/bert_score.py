"""Scores with a BERT-based estimator in `transformers`."""

from pathlib import Path

from bench.peers.bert import Bert
from bench.peers.cli import parse
from bench.peers.estimator import score
from bench.peers.runtime import Runtime

if __name__ == "__main__":
    args = parse(model=Path, src=str, mt=str, out=Path)
    runtime = Runtime(args, training=False)
    score(Bert.of_qestrel(args.model), runtime, args)
