"""tag_metrics.py GOLD PREDICTED: the word-level metrics of two files of 2N + 1 tags, by their definitions."""

import json
import sys
from pathlib import Path

import numpy as np


def read(path, first):
    lines = Path(path).read_text().splitlines()
    return np.array([tag == "BAD" for line in lines for tag in line.split()[first::2]])


def f1(gold, predicted):
    precision, recall = gold[predicted].mean(), predicted[gold].mean()
    return 2 / (1 / precision + 1 / recall)


figures = {}
for prefix, first in (("", 1), ("gap_", 0)):
    gold, predicted = (read(path, first) for path in sys.argv[1:])
    figures[f"{prefix}f1_bad"] = f1(gold, predicted)
    figures[f"{prefix}f1_mult"] = f1(gold, predicted) * f1(~gold, ~predicted)
    figures[f"{prefix}mcc"] = np.corrcoef(gold, predicted)[0, 1]
print(json.dumps(figures))
