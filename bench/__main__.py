"""Times each of Qestrel's jobs beside its peers, and prints Markdown tables.

    ./run bench
    ./run bench score decode --corpus europarl-v7.de-en --qe wmt17 --repeats 3

Run it with nothing else at work. It ends with status 1 if a program fails or its output is not Qestrel's;
a missed target only shows in the table.
"""

import argparse
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.case import QESTREL, Case, Figure, Result, measure
from bench.jobs import (
    checkpoints,
    cold_start,
    decode,
    finetune,
    precision,
    pretrain,
    ranks,
    score,
    shard,
    translator,
)
from bench.process import Failure, run
from bench.suite import Suite
from bench.tables import report

JOBS: dict[str, Callable[[Suite], Iterator[Case]]] = {
    "pretrain": pretrain.cases,
    "finetune": finetune.cases,
    "score": score.cases,
    "bert-finetune": finetune.bert_cases,
    "bert-score": score.bert_cases,
    "translator": translator.cases,
    "decode": decode.cases,
    "cold-start": cold_start.cases,
    "ranks": ranks.cases,
    "shard": shard.cases,
    "checkpoints": checkpoints.cases,
    "precision": precision.cases,
}
CPU_ONLY = ("ranks", "shard")


def absolute(path: str) -> Path:
    return Path(path).absolute()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "./run bench", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("jobs", nargs="*", metavar="JOB", help=f"{', '.join(JOBS)} (default: all)")
    add("--device", choices=("cpu", "cuda"), default="cpu")
    add("--repeats", type=int, default=1, metavar="N", help="turns for each program; the median counts")
    add("--work", type=absolute, required=True, metavar="DIR", help="keeps shards, models and compiled code")
    add("--sizes", nargs="+", choices=("tiny", "small", "paper", "large"), help="only these inputs")
    add("--scale", type=float, default=1, metavar="X", help="multiplies the pairs and the steps")
    add("--peers", nargs="+", metavar="WORD", help="only the peers with one of these in their name")
    add("--no-peers", action="store_true", help="time only Qestrel")
    add("--no-checks", action="store_true", help="on a GPU, leave out the doctor and the kernels' tests")
    add = parser.add_argument_group("data (default: the demo's text, with synthetic labels)").add_argument
    add("--langs", nargs=2, default=["en", "de"], metavar=("SOURCE", "TARGET"))
    add("--corpus", nargs="+", type=absolute, metavar="PATH", help="parallel text, as for qestrel shard")
    add("--qe", type=absolute, metavar="DIR", help="holds train, dev and test, each as .src, .mt and .hter")
    add("--vocab-size", type=int, default=8000, metavar="N")
    add("--demo-text", type=absolute, help=argparse.SUPPRESS)
    add = parser.add_argument_group("models (default: made by short trainings)").add_argument
    add("--preset", choices=("tiny", "small", "paper"), default="tiny", help="of those that it makes")
    add("--encoder", default="google-bert/bert-base-multilingual-cased", help="for bert-finetune")
    add("--predictor", type=absolute, metavar="MODEL", help="for finetune")
    add("--estimator", type=absolute, metavar="MODEL", help="a bi-directional one, for score")
    add("--bert-estimator", type=absolute, metavar="MODEL", help="for bert-score")
    add("--translator", type=absolute, metavar="MODEL", help="for decode")
    options = parser.parse_intermixed_args()

    possible = [job for job in JOBS if options.device == "cpu" or job not in CPU_ONLY]
    options.jobs = options.jobs or possible
    for job in set(options.jobs) - set(possible):
        parser.error(f"there is no job {job} on {options.device}; choose from {', '.join(possible)}")
    if options.repeats < 1 or options.scale <= 0:
        parser.error("--repeats and --scale must be above 0")
    return options


def check_gpu() -> None:
    for command in (
        ["qestrel", "doctor", "--device=cuda"],
        ["qestrel_device_tests", "--gtest_filter=*cuda*"],
    ):
        if not shutil.which(command[0]) or subprocess.run(command, stdout=sys.stderr).returncode != 0:
            sys.exit(f"{' '.join(command)} failed, so nothing was timed.")


def describe_machine(suite: Suite) -> str:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    text = f"{processor}, {len(suite.cores)} of its cores"
    if suite.on_gpu:
        gpu = run(["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]).output.splitlines()[0]
        return f"{gpu} and {text}. MB are the GPU's."
    return f"{text}, {'with' if suite.bf16 else 'without'} bf16."


def results_of(job: str, suite: Suite) -> Iterator[Result]:
    try:
        for case in JOBS[job](suite):
            yield measure(job, case, suite.options.repeats, suite.on_gpu)
    except (Failure, OSError) as error:
        print(error, file=sys.stderr)
        fault = f"no input: {str(error).splitlines()[-1]}"
        yield Result(job, Case("", "", lambda: Figure(0, 0)), faults={QESTREL: fault})


def main() -> None:
    options = parse_options()
    options.work.mkdir(parents=True, exist_ok=True)
    suite = Suite(options)
    if suite.on_gpu and not options.no_checks:
        check_gpu()
    print(describe_machine(suite), end="\n\n", flush=True)
    results: list[Result] = []
    try:
        for job in options.jobs:
            for result in results_of(job, suite):
                results.append(result)
    finally:  # An interrupted run still shows what it has
        print(report(results), end="")
    sys.exit(any(not fault.startswith("not installed") for each in results for fault in each.faults.values()))


if __name__ == "__main__":
    main()
