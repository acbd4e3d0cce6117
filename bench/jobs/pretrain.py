"""Pretraining. The peer trains one direction and Qestrel two, so our tokens count twice, our memory half."""

from collections.abc import Iterator
from functools import partial

from bench.case import Case, Figure, Verdict
from bench.process import Failure, flags
from bench.suite import Suite
from bench.training import TRAININGS, Training, our_speed, peer_speed


def flops_per_token(training: Training, pieces: int) -> float:
    """Of the weights' products, forward and backward. A piece is given once and predicted once."""
    square, feed = training.dim**2, 2 * training.dim * training.ff
    given = training.layers * (8 * square + feed)
    predicted = 2 * training.layers * (6 * square + feed) + 2 * training.dim * pieces
    return 6 * (given + predicted) / 2


def matrix_rate(suite: Suite) -> float:
    try:
        return float(
            suite.peer("matrix_rate", *flags(precision="bf16" if suite.bf16 else "fp32"))[1]["flops"]
        )
    except Failure:  # The peers' rows then say what is wrong with PyTorch
        return float("nan")


def one_direction(suite: Suite, training: Training, flops: float) -> Figure:
    both = our_speed(suite, training, suite.qestrel("pretrain"))
    return Figure(2 * both.value, both.megabytes / 2, note=f"{2 * both.value * flops / 1e9:,.0f} GFLOP/s")


def judge(suite: Suite, size: str, flops: float, rate: float, ours: Figure, peer: Figure) -> Verdict:
    ratio = ours.value / peer.value
    share = ours.value * flops / rate
    if not suite.on_gpu:
        target, met = "2x or 85%, and no more memory", ratio >= 2 or share >= 0.85
        met &= ours.megabytes <= peer.megabytes
    elif size == "paper":
        target, met = "2x and 45%", ratio >= 2 and share >= 0.45
    else:
        target, met = "2x", ratio >= 2
    return Verdict(f"{ratio:.2f}; {share:.0%} of {rate / 1e9:,.0f} GFLOP/s", target, met)


def cases(suite: Suite) -> Iterator[Case]:
    rate = float("nan") if suite.options.no_peers else matrix_rate(suite)
    for size, training in suite.sizes(TRAININGS[suite.device]):
        flops = flops_per_token(training, suite.inputs.pieces)
        peer = partial(peer_speed, suite, training, "pretrain")
        yield Case(
            f"{size}, batch {training.batch_tokens:,}",
            "tokens/s",
            partial(one_direction, suite, training, flops),
            suite.torch_peers("torch", peer, long=True, wide=size == "paper"),
            partial(judge, suite, size, flops, rate),
        )
