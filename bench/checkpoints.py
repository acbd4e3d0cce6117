#!/usr/bin/env python3
"""Measures how long a save stalls training, and how long a resume takes, at the paper's size.

./run exec bench/checkpoints.py --shards SHARDS
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from itertools import pairwise

SAVE_EVERY = 4


def times_of_lines(command: list[str], beginning: str) -> list[float]:
    """The seconds after its start at which the command printed each line that begins so."""
    start = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        times = [time.perf_counter() - start for line in process.stderr or [] if line.startswith(beginning)]
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shards", required=True)
    parser.add_argument("--batch-tokens", default="4096")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=".") as out:
        command = ["qestrel", "pretrain", "--preset=paper", "--log-every=1", f"--save-every={SAVE_EVERY}"]
        command += [f"--shards={args.shards}", f"--batch-tokens={args.batch_tokens}", f"--out={out}"]
        steps = 4 * SAVE_EVERY
        ends = times_of_lines([*command, f"--steps={steps}"], "step")[:-1]  # The last may validate
        (resume,) = times_of_lines([*command, f"--steps={steps + 1}"], "Resuming")
    lengths = [end - start for start, end in pairwise(ends)]
    usual = statistics.median(lengths)
    stalls = ", ".join(f"{length - usual:.2f}" for length in lengths[SAVE_EVERY - 1 :: SAVE_EVERY])
    print(f"A step takes {usual:.2f} s. The step after each save took longer by {stalls} s.")
    print(f"A resume takes {resume:.2f} s, from the process's start to the first step's.")


if __name__ == "__main__":
    main()
