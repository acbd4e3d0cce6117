"""metrics.py GOLD PREDICTED: the sentence-level metrics, by SciPy and by their definitions."""

import json
import sys

import numpy as np
from scipy import stats

gold, predicted = np.loadtxt(sys.argv[1]), np.loadtxt(sys.argv[2])
ranked = gold[np.argsort(predicted, kind="stable")]
heads = [
    np.mean([ranked[: k * (len(gold) // quantiles)].mean() for k in range(1, quantiles)])
    for quantiles in range(2, len(gold) // 2 + 1)
]
figures = {
    "pearson": stats.pearsonr(gold, predicted).statistic,
    "spearman": stats.spearmanr(gold, predicted).statistic,
    "mae": np.abs(gold - predicted).mean(),
    "rmse": np.sqrt(np.square(gold - predicted).mean()),
    "delta_avg": 100 * (gold.mean() - np.mean(heads)),
}
print(json.dumps(figures))
