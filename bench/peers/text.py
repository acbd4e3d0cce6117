"""Text into pieces and batches, as Qestrel makes them. It needs no PyTorch."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path

Pieces = list[int]

MAX_PIECES = 128  # Of a side in pretraining
ROWS = 8  # A batch has a multiple of this many examples, since oneDNN makes new kernels for each new shape

ESCAPES = {"&amp;": "&", "&apos;": "'", "&quot;": '"', "&lt;": "<", "&gt;": ">", "@-@": "-"}
ESCAPES |= {"&#91;": "[", "&#93;": "]", "&#124;": "|"}
ESCAPE = re.compile("|".join(ESCAPES))
FOLDS = {
    ord(mark): to
    for marks, to in {"“”„«»": '"', "‘’‚´`": "'", "‐‑–—": "-", "…": "..."}.items()
    for mark in marks
}
TOKEN = re.compile(r"[^\W_]+|\S")


def read_lines(path: str | Path) -> list[str]:
    return Path(path).read_bytes().decode().removesuffix("\n").split("\n")


def write_lines(path: str | Path, lines: Iterable[str]) -> None:
    Path(path).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def normalise(word: str) -> str:
    """Qestrel's normaliser, but for combining marks and invisible characters."""
    plain = ESCAPE.sub(lambda match: ESCAPES[match[0]], unicodedata.normalize("NFC", word))
    return " ".join(TOKEN.findall(plain.translate(FOLDS)))


class Encoder:
    """Remembers each word's pieces, as Qestrel does."""

    def __init__(self, encode: Callable[[str], Pieces]) -> None:
        self.word = cache(lambda word: encode(normalise(word)))

    def line(self, line: str) -> Pieces:
        return [piece for word in line.split() for piece in self.word(word)]

    def file(self, path: str | Path) -> list[Pieces]:
        return list(map(self.line, read_lines(path)))

    def tags(self, line: str, tags: str) -> list[int]:
        """1 for each piece of a bad word."""
        words, marks = line.split(), tags.split()
        marks = marks[1::2] if len(marks) > len(words) else marks  # Less those of the gaps
        return [
            int(mark in ("BAD", "1"))
            for word, mark in zip(words, marks, strict=True)
            for _ in self.word(word)
        ]


def like_lengths(lengths: Sequence[tuple[int, ...]], tokens: int) -> list[list[int]]:
    """The examples' numbers in batches of about `tokens` real pieces, sorted so that little is padding."""
    batches: list[list[int]] = [[]]
    held = 0
    for i in sorted(range(len(lengths)), key=lambda i: (max(lengths[i]), lengths[i][::-1])):
        if batches[-1] and len(batches[-1]) % ROWS == 0 and held + sum(lengths[i]) * ROWS / 2 > tokens:
            batches.append([])
            held = 0
        batches[-1].append(i)
        held += sum(lengths[i])
    return batches


def in_batches[T](
    lengths: Sequence[tuple[int, ...]], tokens: int, work: Callable[[list[int]], Iterable[T]]
) -> list[T]:
    """Each example's result, in order. The longest go first, and the rest reuse their memory."""
    results: dict[int, T] = {}
    for batch in reversed(like_lengths(lengths, tokens)):
        results.update(zip(batch, work(batch), strict=True))
    return [results[i] for i in range(len(lengths))]


def read_parallel(encode: Callable[[str], Pieces], source: Path, target: Path) -> list[tuple[Pieces, Pieces]]:
    """The pairs that the benchmark's shards hold."""
    encoder = Encoder(encode)
    pairs = zip(encoder.file(source), encoder.file(target), strict=True)
    return [pair for pair in pairs if all(0 < len(side) <= MAX_PIECES for side in pair)]


def pad(rows: Sequence[list[int]], filler: int = 0) -> list[list[int]]:
    width = max(map(len, rows))
    return [row + [filler] * (width - len(row)) for row in rows]
