"""The results as Markdown."""

from collections.abc import Iterable

from bench.case import QESTREL, Result


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [" | ".join(cell.replace("|", "/") for cell in row) for row in [header, *rows]]
    lines.insert(1, " | ".join("---" for _ in header))
    return "".join(f"| {line} |\n" for line in lines)


def value_of(result: Result, name: str | None) -> str:
    if name not in result.figures:
        return ""
    value = result.figures[name].value
    return f"{value:,.0f} {result.case.unit}" if value >= 1000 else f"{value:.4g} {result.case.unit}"


def memory_of(result: Result, name: str | None) -> str:
    return f"{result.figures[name].megabytes:,.0f}" if name in result.figures else ""


def summary_row(result: Result) -> list[str]:
    best = result.best_peer()
    ratio = target = ""
    if best and QESTREL in result.figures and result.case.judge:
        verdict = result.case.judge(result.figures[QESTREL], result.figures[best])
        ratio, target = verdict.ratio, f"{verdict.target}: {'met' if verdict.met else '**missed**'}"
    faults = [f"**{name}: {fault.partition(':')[0]}**" for name, fault in result.faults.items()]
    which = "; ".join(filter(None, [best, *faults]))
    figures = [value_of(result, QESTREL), value_of(result, best), which, ratio, target]
    return [result.job, result.case.input, *figures, memory_of(result, QESTREL), memory_of(result, best)]


def program_row(result: Result, name: str) -> list[str]:
    notes = [result.faults.get(name), result.figures[name].note if name in result.figures else ""]
    figures = [value_of(result, name), memory_of(result, name), "; ".join(filter(None, notes))]
    return [result.job, result.case.input, name, *figures]


def report(results: list[Result]) -> str:
    header = ["job", "input", QESTREL, "best peer", "which", "ratio", "target", "Qestrel MB", "peer MB"]
    every = (program_row(result, name) for result in results for name in [QESTREL, *result.case.peers])
    summary = table(header, map(summary_row, results))
    return summary + "\n" + table(["job", "input", "program", "figure", "MB", "notes"], every)
