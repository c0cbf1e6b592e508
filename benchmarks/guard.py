"""How many far queries get past the guard, and how many ordinary rows are warned.

A far query is a held-out row with one feature
moved 10 standard deviations from its mean, and at least 5 beyond its training range.
"""

import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestRegressor
from tuning_sets import tuning_sets

from ecm_lite import EmpiricalConfidenceRegressor

CONDITIONS = ("clean", "three bad cells", "rare flags", "heavy tails")
N_TRAIN = 300


def trial(X: np.ndarray, y: np.ndarray, condition: str, seed: int) -> dict[str, object]:
    """Spoil the training rows in one way, and ask about far and ordinary rows."""
    random = np.random.default_rng(seed)
    order, (n, width) = random.permutation(len(y)), X.shape
    X, y = X[order], y[order]
    mean, std, low, high = (f(X[:N_TRAIN], axis=0) for f in (np.mean, np.std, np.min, np.max))
    ends = np.minimum(mean - 10 * std, low - 5 * std), np.maximum(mean + 10 * std, high + 5 * std)
    if condition == "rare flags":
        X = np.c_[X, np.arange(n)[:, None] < [1, 2, 6]]
    if condition == "heavy tails":
        X = np.c_[X, random.lognormal(0, 1.5, n), random.standard_t(2, n)]
    train, ordinary, far = X[:N_TRAIN].copy(), X[N_TRAIN:], X[N_TRAIN:].copy()
    for row, column in zip(far, random.integers(width, size=len(far)), strict=True):
        row[column] = ends[random.integers(2)][column]
    if condition == "three bad cells":
        train[[0, 1, 2], random.integers(width, size=3)] = -999, 9999, 1e6
    with warnings.catch_warnings(action="ignore"):
        ecm = EmpiricalConfidenceRegressor(RandomForestRegressor(10)).fit(train, y[:N_TRAIN])
    near, away = ecm.assess(ordinary), ecm.assess(far)
    return {  # only the guard gives a risk above 2
        "condition": condition,
        "far, past the guard": (away["risk"] <= 2).mean(),
        "far, Trusted": (away["level"] == "Trusted").mean(),
        "ordinary, guarded": (near["risk"] > 2).mean(),
        "ordinary, warned": (near["level"] != "Trusted").mean(),
    }


sets = tuning_sets()
jobs = [
    delayed(trial)(X, y, c, seed) for _, X, y in sets for c in CONDITIONS for seed in (10, 11, 12)
]
shares = pd.DataFrame(Parallel(-1)(jobs)).groupby("condition", sort=False).mean()
print((100 * shares).round(2).to_string())
