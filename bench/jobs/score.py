"""Scoring a file. The peers load Qestrel's weights, and their scores are compared with its own."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.agreement import same_scores, same_scores_in_int8
from bench.case import Case, Figure, at_least
from bench.process import flags
from bench.suite import Suite


def case(suite: Suite, size: str, pairs: int, model: Path, bert: bool) -> Case:
    files = suite.inputs.to_score(pairs) + flags(model=model)
    long = size == "large"

    def peer(variant: list[str]) -> Figure:
        return suite.peer_rate(pairs, long, "bert_score" if bert else "score", *files, *variant)

    return Case(
        f"{size}, {pairs:,} pairs",
        "pairs/s",
        partial(suite.rate, pairs, suite.qestrel("score", *files)),
        suite.torch_peers("transformers" if bert else "torch", peer, long, wide=bert),
        at_least(2 if bert else 4),
        same_scores,
    )


def cases(suite: Suite) -> Iterator[Case]:
    for size, pairs in suite.counts(cpu=(1000, 20_000), cuda=(2000, 300_000)):
        yield case(suite, size, pairs, suite.inputs.estimator, bert=False)


def onnx_rate(suite: Suite, pairs: int, long: bool, precision: str) -> Figure:
    model = suite.converted("onnx_export", suite.inputs.bert_estimator)
    settings = suite.inputs.to_score(pairs) + flags(model=model, precision=precision)
    return suite.peer_rate(pairs, long, "onnx_score", *settings)


def bert_cases(suite: Suite) -> Iterator[Case]:
    for size, pairs in suite.counts(cpu=(100, 1200), cuda=(1000, 50_000)):
        torch = case(suite, size, pairs, suite.inputs.bert_estimator, bert=True)
        precisions = () if suite.on_gpu else ("fp32", "int8")  # Its wheel is for the CPU
        onnx = {
            f"onnxruntime-{each}": partial(onnx_rate, suite, pairs, size == "large", each)
            for each in precisions
        }
        if torch.peers or not suite.wanted(onnx):
            yield torch
        if suite.wanted(onnx):
            yield replace(
                torch, peers=suite.wanted(onnx), judge=at_least(1), compare_lines=same_scores_in_int8
            )
