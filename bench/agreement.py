"""Whether a peer's output shows it to be the same model."""

import statistics


def pearson(first: list[str], second: list[str]) -> float:
    try:
        return statistics.correlation(list(map(float, first)), list(map(float, second)))
    except statistics.StatisticsError:
        return float("nan")


def same_scores(ours: list[str], theirs: list[str], least: float = 0.99) -> tuple[str, bool]:
    if len(ours) != len(theirs):
        return f"{len(theirs)} scores for {len(ours)}", False
    gap = max(abs(float(a) - float(b)) for a, b in zip(ours, theirs, strict=True))
    if len(ours) == 1:
        return f"its score differs by {gap:.5f}", gap < 0.02
    r = pearson(ours, theirs)
    return f"r = {r:.5f} with Qestrel's scores, which differ by at most {gap:.4f}", r > least


def same_scores_in_int8(ours: list[str], theirs: list[str]) -> tuple[str, bool]:
    return same_scores(ours, theirs, least=0.9)


def same_translations(ours: list[str], theirs: list[str]) -> tuple[str, bool]:
    """Spaces don't count, since only Qestrel detokenises. One rounding can turn a whole search."""
    if len(ours) != len(theirs):
        return f"{len(theirs)} lines for {len(ours)}", False
    first, second = (["".join(line.split()) for line in lines] for lines in (ours, theirs))
    share = statistics.mean(a == b for a, b in zip(first, second, strict=True))
    length = sum(map(len, second)) / max(1, sum(map(len, first)))
    return f"{share:.1%} of lines equal Qestrel's, at {length:.1%} of their length", share > 0.3
