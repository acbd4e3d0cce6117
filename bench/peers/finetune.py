"""Fine-tunes Qestrel's predictors in PyTorch."""

from pathlib import Path

from bench.peers.bidirectional import Bidirectional
from bench.peers.cli import parse
from bench.peers.estimator import finetune
from bench.peers.runtime import Runtime

if __name__ == "__main__":
    args = parse(init=Path, train=str, dev=str, batch_tokens=int, out=Path)
    runtime = Runtime(args, training=True)
    finetune(Bidirectional(args.init), runtime, args)
