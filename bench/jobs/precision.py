"""What 16-bit training and int8 scoring cost in quality, beside Qestrel's own fp32."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.agreement import pearson, same_scores_in_int8
from bench.case import Case, Figure, Verdict
from bench.peers.text import read_lines
from bench.process import flags, run
from bench.suite import Suite
from bench.training import read_log


def dev_loss(suite: Suite, steps: int, precision: str) -> Figure:
    with suite.scratch() as out:
        settings = flags(preset="tiny", steps=steps, warmup=max(1, steps // 5), schedule="linear")
        files = flags(shards=suite.inputs.shards(dev=True), out=out)
        finished = run(suite.qestrel("pretrain", *settings, *files, *flags(precision=precision)))
        return Figure(read_log(out)[-1]["dev_loss"], finished.megabytes)


def judge_loss(rounded: Figure, fp32: Figure) -> Verdict:
    change = rounded.value / fp32.value - 1
    return Verdict(f"{change:+.2%}", "within 1%", abs(change) < 0.01)


def test_pearson(suite: Suite, pairs: int, model: Path, precision: str) -> Figure:
    settings = suite.inputs.to_score(pairs) + flags(model=model, precision=precision)
    figure = suite.rate(pairs, suite.qestrel("score", *settings))
    return replace(figure, value=pearson(figure.lines, read_lines(suite.inputs.qe / "test.hter")[:pairs]))


def judge_pearson(int8: Figure, fp32: Figure) -> Verdict:
    change = int8.value - fp32.value
    return Verdict(f"{change:+.4f}", "within 0.003", abs(change) < 0.003)


def cases(suite: Suite) -> Iterator[Case]:
    for size, steps in suite.sizes({"tiny": suite.inputs.scaled(2000 if suite.on_gpu else 300)}):
        suite.inputs.shards(dev=True)
        kind = "bf16" if suite.bf16 else "int16"
        rounded, fp32 = (partial(dev_loss, suite, steps, precision) for precision in (kind, "fp32"))
        yield Case(f"{size}, {steps:,} steps in {kind}", "dev loss", rounded, {"fp32": fp32}, judge_loss)
    for size, bert in suite.sizes({} if suite.on_gpu else {"small": False, "large": True}):
        model = suite.inputs.bert_estimator if bert else suite.inputs.estimator
        pairs = min(suite.inputs.scaled(2000), len(read_lines(suite.inputs.qe / "test.hter")))
        int8, fp32 = (partial(test_pearson, suite, pairs, model, each) for each in ("int8", "fp32"))
        name = f"{size}, {'BERT' if bert else 'bi-directional'}, {pairs:,} pairs in int8"
        yield Case(name, "Pearson", int8, {"fp32": fp32}, judge_pearson, same_scores_in_int8)
