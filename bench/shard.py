"""Times `qestrel shard` on distinct pairs that it makes from some parallel text, beside `spm_encode`.

    ./run exec python bench/shard.py --langs en de --corpus europarl-v7.de-en --pairs 6000000 --work work

Each pair is the first half of one given pair and the second half of another. Every second one also gets a new
compound on each side, so that distinct words keep growing with the corpus, as they do in real text.
"""

import argparse
import lzma
import os
import random
import shutil
import subprocess
import time
from pathlib import Path

Halves = tuple[bytes, bytes]


def read_halves(prefixes: list[Path], language: str) -> list[Halves]:
    halves = []
    for prefix in prefixes:
        plain = Path(f"{prefix}.{language}")
        text = plain.read_bytes() if plain.exists() else lzma.decompress(Path(f"{plain}.xz").read_bytes())
        for line in text.removesuffix(b"\n").split(b"\n"):
            words = line.split()
            halves.append((b" ".join(words[: len(words) // 2]), b" ".join(words[len(words) // 2 :])))
    return halves


def write_side(path: Path, halves: list[Halves], pairs: int) -> None:
    words = [word for _, second in halves for word in second.split() if word.isalpha() and len(word) > 3]
    chance = random.Random(1)
    with path.open("wb") as file:
        for start in range(0, pairs, len(halves)):
            count = min(len(halves), pairs - start)
            turn = (1 + 7919 * (start // len(halves))) % len(halves)
            seconds = halves[turn:] + halves[:turn]
            drawn = iter(chance.choices(words, k=count + 1))
            file.writelines(
                b"%s %s %s\n" % (halves[i][0], next(drawn) + next(drawn) if i % 2 else b"", seconds[i][1])
                for i in range(count)
            )


def timed(*commands: list[str | Path]) -> tuple[float, float]:
    """Runs the commands at the same time. Returns the seconds, and the largest peak memory in MB."""
    start = time.perf_counter()
    processes = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    ends = [os.wait4(process.pid, 0) for process in processes]
    if any(status != 0 for _, status, _ in ends):
        raise SystemExit(f"{commands[0][0]} failed")
    return time.perf_counter() - start, max(usage.ru_maxrss for _, _, usage in ends) / 1024


def spm_encode(vocabulary: Path, sides: list[Path], cores: int) -> tuple[float, float]:
    """spm_encode has one thread, so each core gets an equal part of the text."""
    parts: list[Path] = []
    for side in sides:
        subprocess.run(["split", "-n", f"l/{cores}", "-d", side, f"{side}.part"], check=True)
        parts += sorted(side.parent.glob(f"{side.name}.part*"))
    encode: list[str | Path] = ["spm_encode", "--model", vocabulary, "--output_format=id"]
    figures = timed(*([*encode, *parts[core::cores]] for core in range(cores)))
    for part in parts:
        part.unlink()
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--langs", nargs=2, required=True)
    parser.add_argument(
        "--corpus", nargs="+", type=Path, required=True, help="prefixes of plain or .xz files"
    )
    parser.add_argument("--pairs", type=int, default=1_000_000)
    parser.add_argument("--work", type=Path, required=True, help="needs 1 kB for each pair; the text is kept")
    parser.add_argument(
        "--no-peer", action="store_true", help="only shard with a new vocabulary, and pretrain"
    )
    options = parser.parse_args()

    prefix = options.work / f"text-{options.pairs}"
    sides = [Path(f"{prefix}.{language}") for language in options.langs]
    options.work.mkdir(parents=True, exist_ok=True)
    for side, language in zip(sides, options.langs, strict=True):
        if not side.exists():
            write_side(Path(f"{side}.partial"), read_halves(options.corpus, language), options.pairs)
            Path(f"{side}.partial").rename(side)
    os.sync()

    out = options.work / "out"
    shutil.rmtree(out, ignore_errors=True)
    shard: list[str | Path] = ["qestrel", "shard", "--langs", *options.langs, "--corpus", prefix, "--out"]
    pretrain: list[str | Path] = ["qestrel", "pretrain", "--preset", "tiny", "--steps", "1", "--shards"]
    rows = {
        "shard, new vocabulary": timed([*shard, out / "learned"]),
        "pretrain, one step": timed([*pretrain, out / "learned", "--out", out / "run"]),
    }
    cores = len(os.sched_getaffinity(0))
    if not options.no_peer:
        vocabulary = out / "learned" / "vocab.model"
        rows["shard, given vocabulary"] = timed([*shard, out / "given", "--vocab", vocabulary])
        rows["spm_encode"] = spm_encode(vocabulary, sides, cores)
    shutil.rmtree(out)

    print(
        f"{options.pairs:,} pairs, {sum(side.stat().st_size for side in sides) / 1e6:,.0f} MB, {cores} cores"
    )
    for name, (seconds, megabytes) in rows.items():
        print(f"{name:<26}{seconds:8.1f} s {megabytes:8.0f} MB")
    if not options.no_peer:
        print(f"shard is {rows['spm_encode'][0] / rows['shard, given vocabulary'][0]:.1f} times as fast")


if __name__ == "__main__":
    main()
