"""One row of the table: who takes part, what is measured, and the target."""

import statistics
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from bench.process import Failure, GpuMemory

QESTREL = "Qestrel"


@dataclass(frozen=True)
class Figure:
    value: float  # In the case's unit
    megabytes: float
    lines: list[str] = field(default_factory=list)  # Scores or translations
    note: str = ""


Contender = Callable[[], Figure]


@dataclass(frozen=True)
class Verdict:
    ratio: str
    target: str
    met: bool


def at_least(times: float) -> Callable[[Figure, Figure], Verdict]:
    """The target for a rate."""

    def judge(ours: Figure, peer: Figure) -> Verdict:
        ratio = ours.value / peer.value
        return Verdict(f"{ratio:.2f}", f"{times:g}x", ratio >= times)

    return judge


@dataclass(frozen=True)
class Case:
    input: str
    unit: str  # Ends in "/s" if higher is better
    ours: Contender
    peers: Mapping[str, Contender] = field(default_factory=dict)
    judge: Callable[[Figure, Figure], Verdict] | None = None  # Of ours and the best peer's
    compare_lines: Callable[[list[str], list[str]], tuple[str, bool]] | None = None


@dataclass
class Result:
    job: str
    case: Case
    figures: dict[str, Figure] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)

    def best_peer(self) -> str | None:
        sign = 1 if self.case.unit.endswith("/s") else -1
        peers = [name for name in self.figures if name != QESTREL]
        return max(peers, key=lambda name: sign * self.figures[name].value, default=None)


def take_turn(contender: Contender, on_gpu: bool) -> Figure:
    if not on_gpu:
        return contender()
    with GpuMemory() as memory:
        figure = contender()
    return replace(figure, megabytes=memory.megabytes)


def summarise(turns: list[Figure]) -> Figure:
    values = [turn.value for turn in turns]
    spread = f"{len(turns)} runs from {min(values):,.6g} to {max(values):,.6g}" if len(turns) > 1 else ""
    note = "; ".join(filter(None, [turns[-1].note, spread]))
    return Figure(statistics.median(values), max(turn.megabytes for turn in turns), turns[-1].lines, note)


def measure(job: str, case: Case, repeats: int, on_gpu: bool) -> Result:
    """Qestrel and its peers take turns, so that a change in the machine's speed reaches them all."""
    result = Result(job, case)
    contenders = {QESTREL: case.ours, **case.peers}
    turns: dict[str, list[Figure]] = {name: [] for name in contenders}
    for name in list(contenders) * repeats:
        if name in result.faults:
            continue
        print(f"{job}, {case.input}, {name}: ", end="", file=sys.stderr, flush=True)
        try:
            turns[name].append(take_turn(contenders[name], on_gpu))
            print(f"{turns[name][-1].value:,.6g} {case.unit}", file=sys.stderr)
        except Failure as failure:
            print(failure, file=sys.stderr)
            reason = str(failure).splitlines()[-1][:160]
            result.faults[name] = f"not installed: {reason}" if "No module" in reason else f"failed: {reason}"
    result.figures = {name: summarise(runs) for name, runs in turns.items() if name not in result.faults}
    if case.compare_lines and QESTREL in result.figures:
        for name in case.peers.keys() & result.figures.keys():
            figure = result.figures[name]
            agreement, enough = case.compare_lines(result.figures[QESTREL].lines, figure.lines)
            result.figures[name] = replace(figure, note="; ".join(filter(None, [agreement, figure.note])))
            if not enough:
                result.faults[name] = "its output is not Qestrel's"
    return result
