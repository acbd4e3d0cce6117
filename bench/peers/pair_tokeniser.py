"""A Hugging Face tokeniser that joins a pair into one sequence. It needs no PyTorch."""

from itertools import groupby
from pathlib import Path

from tokenizers import Tokenizer

from bench.peers.text import Encoder, Pieces


class PairTokeniser(Encoder):
    def __init__(self, file: str | Path) -> None:
        tokeniser = Tokenizer.from_file(str(file))
        tokeniser.no_padding()
        super().__init__(lambda word: tokeniser.encode(word, add_special_tokens=False).ids)
        sample = tokeniser.encode("a", "a")
        marked = zip(sample.ids, sample.special_tokens_mask, strict=True)
        runs = [
            [piece for piece, _ in run] for marker, run in groupby(marked, lambda each: each[1]) if marker
        ]
        self.first, self.between, self.last = runs
        self.second_type = sample.type_ids[-1]

    def start_of_mt(self, source: Pieces) -> int:
        return len(self.first) + len(source) + len(self.between)

    def join(self, sources: list[Pieces], mts: list[Pieces]) -> tuple[list[Pieces], list[Pieces]]:
        """The pieces and their types."""
        pairs = list(zip(sources, mts, strict=True))
        pieces = [self.first + source + self.between + mt + self.last for source, mt in pairs]
        types = [
            [0] * self.start_of_mt(source) + [self.second_type] * len(mt + self.last) for source, mt in pairs
        ]
        return pieces, types
