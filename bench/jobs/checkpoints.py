"""How long a save stalls training at the paper's size, and how long a resume takes."""

import statistics
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from bench.case import Case, Figure
from bench.process import Finished, flags, run
from bench.suite import Suite
from bench.training import TRAININGS, Training

SAVE_EVERY = 3
SAVES = 3


def times_of(finished: Finished, beginning: str) -> list[float]:
    return [time for time, line in finished.messages if line.startswith(beginning)]


def stall(suite: Suite, training: Training) -> Figure:
    steps = (SAVES + 1) * SAVE_EVERY
    with suite.scratch() as out:
        settings = flags(shards=suite.inputs.shards(), out=out, log_every=1, save_every=SAVE_EVERY)
        first = run(suite.qestrel("pretrain", *settings, *training.flags(steps=steps)))
        second = run(suite.qestrel("pretrain", *settings, *training.flags(steps=steps + 1)))
    lengths = [end - start for start, end in pairwise(times_of(first, "step"))]
    usual = statistics.median(lengths)
    stalls = [length - usual for length in lengths[SAVE_EVERY - 1 :: SAVE_EVERY]]
    (resume,) = times_of(second, "Resuming")
    each = ", ".join(f"{seconds:.2f}" for seconds in stalls)
    note = f"the saves delayed a step of {usual:.2f} s by {each} s; a resume takes {resume:.2f} s"
    return Figure(statistics.median(stalls), first.megabytes, note=note)


def cases(suite: Suite) -> Iterator[Case]:
    for size, training in suite.sizes({"paper": TRAININGS[suite.device]["paper"]}):
        suite.inputs.shards()
        yield Case(f"{size}, a save's delay", "s", partial(stall, suite, training))
