"""One sentence, from the start of the process to its end. The files are in the page cache for both."""

import statistics
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bench.agreement import same_scores
from bench.case import Case, Contender, Figure, Verdict
from bench.process import flags
from bench.suite import Suite

STARTS = 3


def seconds(start: Contender) -> Figure:
    rates = [start() for _ in range(STARTS)]
    return replace(rates[-1], value=1 / statistics.median(rate.value for rate in rates), note="")


def judge(ours: Figure, peer: Figure) -> Verdict:
    return Verdict(f"{peer.value / ours.value:.2f}", "3x", peer.value >= 3 * ours.value)


def cases(suite: Suite) -> Iterator[Case]:
    for size, bert in suite.sizes({"small": False, "large": True}):
        model = suite.inputs.bert_estimator if bert else suite.inputs.estimator
        files = suite.inputs.to_score(1) + flags(model=model)
        # For one sentence, casting the weights to bf16 costs more than it saves.
        name, module = ("transformers-fp32", "bert_score") if bert else ("torch-fp32", "score")
        yield Case(
            f"{size}, {'BERT' if bert else 'bi-directional'}",
            "s",
            partial(seconds, partial(suite.rate, 1, suite.qestrel("score", *files))),
            suite.wanted({name: partial(seconds, partial(suite.peer_rate, 1, False, module, *files))}),
            judge,
            same_scores,
        )
