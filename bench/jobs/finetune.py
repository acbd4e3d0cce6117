"""One epoch of fine-tuning, from the text to a validated model on disk."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bench.case import Case, Figure, at_least
from bench.process import flags
from bench.suite import Suite
from bench.training import read_log


def ours(suite: Suite, pairs: int, settings: list[str]) -> Figure:
    with suite.scratch() as out:
        figure = suite.rate(pairs, suite.qestrel("finetune", *settings, *flags(epochs=1, out=out)))
        last = read_log(out)[-1]
    return replace(figure, note=f"{figure.note}; {last['step']} steps; dev MAE {last['dev_mae']:.3f}")


def case(suite: Suite, size: str, pairs: int, init: object, bert: bool) -> Case:
    train, dev = suite.inputs.qe_set("train", pairs), suite.inputs.qe_set("dev", max(2, pairs // 10))
    settings = flags(init=init, train=train, dev=dev, batch_tokens=6000 if suite.on_gpu else 1500)
    long = size == "large"

    def peer(variant: list[str]) -> Figure:
        return suite.peer_rate(pairs, long, "bert_finetune" if bert else "finetune", *settings, *variant)

    peers = suite.torch_peers("transformers" if bert else "torch", peer, long, wide=bert)
    return Case(
        f"{size}, {pairs:,} pairs", "pairs/s", partial(ours, suite, pairs, settings), peers, at_least(2)
    )


def cases(suite: Suite) -> Iterator[Case]:
    for size, pairs in suite.counts(cpu=(500, 4000), cuda=(2000, 50_000)):
        yield case(suite, size, pairs, suite.inputs.predictor, bert=False)


def bert_cases(suite: Suite) -> Iterator[Case]:
    for size, pairs in suite.counts(cpu=(100, 1000), cuda=(1000, 20_000)):
        yield case(suite, size, pairs, suite.inputs.encoder, bert=True)
