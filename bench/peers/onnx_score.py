"""Scores with ONNX Runtime, from the folder of onnx_export."""

import time
from pathlib import Path

import numpy as np
import onnxruntime

from bench.peers.cli import parse, report, write_scores
from bench.peers.pair_tokeniser import PairTokeniser
from bench.peers.text import in_batches, pad

BATCH_TOKENS = 1000


def main() -> None:
    start = time.perf_counter()
    args = parse(model=Path, src=str, mt=str, out=Path)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = args.threads
    session = onnxruntime.InferenceSession(
        args.model / f"{args.precision}.onnx", options, ["CPUExecutionProvider"]
    )
    tokeniser = PairTokeniser(args.model / "tokenizer.json")
    pieces, types = tokeniser.join(tokeniser.file(args.src), tokeniser.file(args.mt))
    inputs = {"pieces": pieces, "types": types, "mask": [[1] * len(row) for row in pieces]}

    def of_batch(batch: list[int]) -> list[float]:
        return session.run(
            None, {name: np.array(pad([rows[i] for i in batch])) for name, rows in inputs.items()}
        )[0]

    write_scores(args.out, in_batches([(len(row),) for row in pieces], BATCH_TOKENS, of_batch), args.model)
    report(seconds=time.perf_counter() - start)


if __name__ == "__main__":
    main()
