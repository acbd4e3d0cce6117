"""Sharding, beside `spm_encode`, which only encodes.

Each pair is the first half of one given pair and the second half of another. Every second one also gets a new
compound on each side, so that distinct words keep growing with the corpus, as they do in real text.
"""

import os
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from bench.case import Case, Figure, at_least
from bench.process import flags, run
from bench.suite import Suite


def write_side(path: Path, given: Path, pairs: int) -> None:
    lines = map(bytes.split, given.read_bytes().splitlines())
    halves = [(b" ".join(line[: len(line) // 2]), b" ".join(line[len(line) // 2 :])) for line in lines]
    words = [word for _, second in halves for word in second.split() if word.isalpha() and len(word) > 3]
    chance = random.Random(1)
    with path.open("wb") as file:
        for start in range(0, pairs, len(halves)):
            count = min(len(halves), pairs - start)
            turn = (1 + 7919 * (start // len(halves))) % len(halves)
            seconds = halves[turn:] + halves[:turn]
            drawn = iter(chance.choices(words, k=count + 1))
            file.writelines(
                b"%s %s %s\n" % (halves[i][0], next(drawn) + next(drawn) if i % 2 else b"", seconds[i][1])
                for i in range(count)
            )
        os.fsync(file.fileno())


def corpus_of(suite: Suite, pairs: int) -> Path:
    def make(folder: Path) -> None:
        for side in suite.inputs.sides:
            write_side(folder / side.name, side, pairs)

    return suite.inputs.kept("corpus", (suite.inputs.sides, pairs), make) / "train"


def ours(suite: Suite, pairs: int, shard: list[str]) -> Figure:
    with suite.scratch() as folder:
        return suite.rate(pairs, ["qestrel", *shard, *flags(threads=len(suite.cores), out=folder / "shards")])


def spm_encode(suite: Suite, pairs: int, vocabulary: Path) -> Figure:
    """It has one thread, so each core gets an equal part of the text."""
    cores = len(suite.cores)
    with suite.scratch() as folder, ThreadPoolExecutor(cores) as pool:
        for side in corpus_of(suite, pairs).parent.iterdir():
            run(["split", "-n", f"l/{cores}", "-d", side, folder / side.name])
        parts = sorted(map(str, folder.iterdir()))
        encode = ["spm_encode", "--output_format=id", *flags(model=vocabulary, output=os.devnull)]
        start = time.perf_counter()
        ends = list(pool.map(run, (encode + parts[core::cores] for core in range(cores))))
        return Figure(pairs / (time.perf_counter() - start), sum(end.megabytes for end in ends))


def cases(suite: Suite) -> Iterator[Case]:
    for size, pairs in suite.sizes({"small": 50_000, "large": 500_000}):
        pairs = suite.inputs.scaled(pairs)
        shard = ["shard", "--langs", *suite.options.langs, *flags(corpus=corpus_of(suite, pairs))]
        vocabulary = suite.inputs.output_of("shards", *shard) / "vocab.model"
        given = partial(ours, suite, pairs, shard + flags(vocab=vocabulary))
        peers = suite.wanted({"spm_encode": partial(spm_encode, suite, pairs, vocabulary)})
        yield Case(f"{size}, {pairs:,} pairs", "pairs/s", given, peers, at_least(2))
        yield Case(f"{size}, learning the vocabulary too", "pairs/s", partial(ours, suite, pairs, shard))
