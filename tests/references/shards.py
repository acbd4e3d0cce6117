"""shards.py SHARDS SOURCE TARGET: reads shards with h5py, and compares them with SentencePiece's pieces."""

import json
import re
import sys
from itertools import pairwise
from pathlib import Path

import h5py
import sentencepiece

shards = Path(sys.argv[1])
vocabulary = sentencepiece.SentencePieceProcessor(str(shards / "vocab.model"))


def encoded(path):
    lines = Path(path).read_text(encoding="utf-8").splitlines()
    return [vocabulary.encode(" ".join(re.findall(r"\w+|\S", line))) for line in lines]


def stored(shard, side):
    pieces = shard[f"{side}_pieces"][:].tolist()
    return [pieces[start:end] for start, end in pairwise(shard[f"{side}_offsets"][:])]


expected = list(zip(encoded(sys.argv[2]), encoded(sys.argv[3]), strict=True))
pairs = []
for path in sorted(shards.glob("train-*.h5")):
    with h5py.File(path) as file:
        pairs += zip(stored(file, "source"), stored(file, "target"), strict=True)
facts = {
    "pairs": len(pairs),
    "tokens": sum(len(source) + len(target) for source, target in pairs),
    "same_pairs": sorted(pairs) == sorted(expected),
    "same_order": pairs == expected,
}
print(json.dumps(facts))
