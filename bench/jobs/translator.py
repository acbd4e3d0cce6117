"""Training the translator, beside PyTorch's nn.Transformer and Marian."""

from collections.abc import Iterator
from functools import partial

from bench.case import Case, Figure, at_least
from bench.suite import Suite
from bench.training import TRAININGS, Training, our_speed, peer_speed


def torch_speed(suite: Suite, training: Training, settings: list[str]) -> Figure:
    return peer_speed(suite, training, "pretrain", ["--translator", *settings])


def cases(suite: Suite) -> Iterator[Case]:
    for size, training in suite.sizes({size: TRAININGS[suite.device][size] for size in ("tiny", "paper")}):
        suite.inputs.shards()
        peers = suite.torch_peers(
            "torch", partial(torch_speed, suite, training), long=True, wide=size == "paper"
        )
        yield Case(
            f"{size}, batch {training.batch_tokens:,}",
            "tokens/s",
            partial(our_speed, suite, training, suite.qestrel("pretrain", "--model=translator")),
            peers | suite.wanted({"marian": partial(peer_speed, suite, training, "marian", [])}),
            at_least(2),
        )
