"""significance.py GOLD FIRST SECOND: the first system's intervals, and p-values, by SciPy."""

import json
import sys

import numpy as np
from scipy import stats

gold, first, second = (np.loadtxt(path) for path in sys.argv[1:])


def pearson(a, b, axis=-1):
    return stats.pearsonr(a, b, axis=axis).statistic


def mae(a, b, axis=-1):
    return np.abs(a - b).mean(axis)


def bootstrap(statistic, *samples):
    return stats.bootstrap(samples, statistic, paired=True, method="percentile", n_resamples=4000, rng=1)


# In Steiger's (1980) form.
def williams(correlations):
    n, (a, b), between = len(gold), correlations[0, 1:], correlations[1, 2]
    spread = 2 * (n - 1) / (n - 3) * np.linalg.det(correlations) + ((a + b) / 2) ** 2 * (1 - between) ** 3
    return 2 * stats.t.sf(abs(a - b) * np.sqrt((n - 1) * (1 + between) / spread), n - 3)


differences = bootstrap(lambda g, a, b, axis: mae(g, a, axis) - mae(g, b, axis), gold, first, second)
below = np.mean(differences.bootstrap_distribution < 0)
figures = {
    "intervals": {f.__name__: list(bootstrap(f, gold, first).confidence_interval) for f in (pearson, mae)},
    "p_values": {
        "pearson": williams(np.corrcoef([gold, first, second])),
        "spearman": williams(stats.spearmanr([gold, first, second], axis=1).statistic),
        "mae": 2 * min(below, 1 - below),
    },
}
print(json.dumps(figures))
