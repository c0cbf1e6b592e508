"""Store the share of strange queries that get past the guard, and of ordinary rows that it stops.

The simulated kinds are in `ecm_lite.evaluation.strange_rows`. On the tuning sets, a strange query
is a held-out row with one feature moved 10 standard deviations from its mean, and at least 5
beyond its training range.
"""

from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from tuning_sets import tuning_sets

from ecm_lite import EmpiricalConfidenceRegressor
from ecm_lite.evaluation.grid import RESULTS
from ecm_lite.evaluation.strange_rows import KINDS, draw_kind

CONDITIONS = ("clean", "three bad cells", "rare flags", "heavy tails")
SEEDS = range(10, 15)


def spoilt(X: np.ndarray, y: np.ndarray, condition: str, seed: int) -> tuple[np.ndarray, ...]:
    """Spoil the training rows in one way. Return X, y, ordinary queries and far ones."""
    random = np.random.default_rng(seed)
    order, (n, width) = random.permutation(len(y)), X.shape
    X, y, n_train = X[order], y[order], min(300, 2 * n // 3)
    mean, std, low, high = (f(X[:n_train], axis=0) for f in (np.mean, np.std, np.min, np.max))
    ends = np.minimum(mean - 10 * std, low - 5 * std), np.maximum(mean + 10 * std, high + 5 * std)
    if condition == "rare flags":
        X = np.c_[X, np.arange(n)[:, None] < [1, 2, 6]]
    if condition == "heavy tails":
        X = np.c_[X, random.lognormal(0, 1.5, n), random.standard_t(2, n)]
    train, ordinary, far = X[:n_train].copy(), X[n_train:], X[n_train:].copy()
    for row, column in zip(far, random.choice(np.flatnonzero(std), len(far)), strict=True):
        row[column] = ends[random.integers(2)][column]
    if condition == "three bad cells":
        train[[0, 1, 2], random.integers(width, size=3)] = -999, 9999, 1e6
    return train, y[:n_train], ordinary, far


def trial(kind: str, arrays: tuple[np.ndarray, ...]) -> dict[str, Any]:
    """Ask an ECM whose assessor trusts every row, so that each warning is the guard's."""
    X, y, ordinary, strange = arrays
    regressor = make_pipeline(SimpleImputer(), Ridge())
    ecm = EmpiricalConfidenceRegressor(regressor, assessor=DummyClassifier()).fit(X, y)
    through = (ecm.assess(strange)["level"] == "Trusted").mean() if len(strange) else None
    stopped = (ecm.assess(ordinary)["level"] != "Trusted").mean()
    return {"kind": kind, "through": through, "stopped": stopped}


jobs = [delayed(trial)(kind, draw_kind(kind, seed)) for kind in KINDS for seed in SEEDS]
jobs += [
    delayed(trial)(f"Tuning set {name}", spoilt(X, y, condition, seed))
    for name, X, y in tuning_sets()
    for condition in CONDITIONS
    for seed in SEEDS[:2]
]
table = pd.DataFrame(Parallel(-1)(jobs))
table.to_csv(RESULTS.with_name("guard.csv"), index=False, float_format="%.4f")
