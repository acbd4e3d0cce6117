"""Times `qestrel hter` beside sacreBLEU's TER, and counts the official labels that each reproduces.

    ./run exec python bench/hter.py qe/wmt17-en-de/train qe/wmt19-en-de/train

Each argument is the PREFIX of PREFIX.mt, .pe, .hter and .tags. Qestrel's time is that of the whole process,
with tags; sacreBLEU's is that of its loop alone, on one core, as it has no other way to run.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

from sacrebleu.metrics import TER


def joined(prefixes: list[Path], ending: str) -> list[str]:
    texts = (Path(f"{prefix}.{ending}").read_text(encoding="utf-8") for prefix in prefixes)
    return [line for text in texts for line in text.removesuffix("\n").split("\n")]


def share(agreements: list[bool]) -> str:
    return f"{sum(agreements) / len(agreements):.2%}"


def word_tags(line: str, words: int) -> list[str]:
    tags = line.split()
    return tags if len(tags) == words else tags[1::2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("prefixes", type=Path, nargs="+", metavar="PREFIX")
    parser.add_argument("--threads", default="1", help="Qestrel's (default 1)")
    options = parser.parse_args()
    lines = {ending: joined(options.prefixes, ending) for ending in ("mt", "pe", "hter", "tags")}
    with tempfile.TemporaryDirectory() as folder:
        for ending in ("mt", "pe"):
            Path(folder, ending).write_text("\n".join(lines[ending]) + "\n", encoding="utf-8")
        command = ["qestrel", "hter", "--mt", "mt", "--pe", "pe", "--tags", "ours.tags"]
        start = time.perf_counter()
        ours = [
            float(x)
            for x in subprocess.check_output([*command, "--threads", options.threads], cwd=folder).split()
        ]
        our_seconds = time.perf_counter() - start
        our_tags = joined([Path(folder, "ours")], "tags")
    ter = TER()
    start = time.perf_counter()
    pairs = zip(lines["mt"], lines["pe"], strict=True)
    theirs = [min(ter.sentence_score(mt, [pe]).score / 100, 1) for mt, pe in pairs]
    their_seconds = time.perf_counter() - start

    for name, values, seconds in (("Qestrel", ours, our_seconds), ("sacreBLEU", theirs, their_seconds)):
        same = share(
            [abs(value - float(label)) < 1e-5 for value, label in zip(values, lines["hter"], strict=True)]
        )
        print(f"{name:10} {len(values) / seconds:9,.0f} pairs/s   {same} of {len(values):,} official labels")
    same = share(
        [
            own == official
            for mt, mine, line in zip(lines["mt"], our_tags, lines["tags"], strict=True)
            for own, official in zip(mine.split()[1::2], word_tags(line, len(mt.split())), strict=True)
        ]
    )
    print(
        f"Qestrel is {their_seconds / our_seconds:.1f} times as fast. {same} of its word tags are official."
    )


if __name__ == "__main__":
    main()
