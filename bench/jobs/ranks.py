"""Two ranks of one core, beside one rank of one core."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bench.agreement import same_scores
from bench.case import Case, Figure, Verdict
from bench.process import Failure, flags
from bench.suite import Suite
from bench.training import TRAININGS, our_speed

MPIRUN = ("mpirun", "-n", "2", "--oversubscribe", "--bind-to", "none", "--mca", "btl", "self,sm")


def on_ranks(suite: Suite, ranks: int, *arguments: str) -> list[str]:
    pinned = ["taskset", "-c", ",".join(map(str, suite.cores[:ranks]))]
    return [*pinned, *MPIRUN * (ranks > 1), "qestrel", *arguments, *flags(device="cpu", threads=1)]


def judge(two: Figure, one: Figure) -> Verdict:
    ratio = two.value / one.value
    return Verdict(f"{ratio:.2f}; {ratio / 2:.0%} efficiency", "90%", ratio / 2 >= 0.9)


def cases(suite: Suite) -> Iterator[Case]:
    if len(suite.cores) < 2:
        raise Failure("two ranks need two cores")
    for size, usual in suite.sizes({size: TRAININGS["cpu"][size] for size in ("tiny", "small")}):
        suite.inputs.shards()
        training = replace(usual, steps=usual.steps // 2)
        one = {"one rank": partial(our_speed, suite, training, on_ranks(suite, 1, "pretrain"))}
        for meaning, times in (("in all", 1), ("a rank", 2)):
            shared = replace(training, batch_tokens=times * training.batch_tokens)
            two = partial(our_speed, suite, shared, on_ranks(suite, 2, "pretrain"))
            yield Case(
                f"{size}, pretrain, batch {training.batch_tokens:,} {meaning}", "tokens/s", two, one, judge
            )
    for size, pairs in suite.sizes({"large": suite.inputs.scaled(30_000)}):
        score = ["score", *suite.inputs.to_score(pairs), *flags(model=suite.inputs.estimator)]
        alone, both = (partial(suite.rate, pairs, on_ranks(suite, ranks, *score)) for ranks in (1, 2))
        yield Case(
            f"{size}, score, {pairs:,} pairs", "pairs/s", both, {"one rank": alone}, judge, same_scores
        )
