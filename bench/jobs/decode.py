"""Beam search of width 4, beside CTranslate2 with the same weights."""

from collections.abc import Iterator
from functools import partial

from bench.agreement import same_translations
from bench.case import Case, Figure, at_least
from bench.process import flags
from bench.suite import Suite


def peer(suite: Suite, lines: int, long: bool, settings: list[str]) -> Figure:
    model = suite.converted("ctranslate2_export", suite.inputs.translator)
    return suite.peer_rate(lines, long, "ctranslate2_decode", *settings, *flags(model=model))


def cases(suite: Suite) -> Iterator[Case]:
    precisions = ("float16", "int8_float16") if suite.on_gpu else ("float32", "int8")
    for size, lines in suite.counts(cpu=(200, 5000), cuda=(1000, 50_000)):
        settings = flags(src=f"{suite.inputs.qe_set('test dev train', lines)}.src", beam=4)
        peers = {
            f"ctranslate2-{each}": partial(
                peer, suite, lines, size == "large", settings + flags(precision=each)
            )
            for each in precisions
        }
        ours = partial(
            suite.rate, lines, suite.qestrel("translate", *settings, *flags(model=suite.inputs.translator))
        )
        yield Case(
            f"{size}, {lines:,} lines", "lines/s", ours, suite.wanted(peers), at_least(1), same_translations
        )
