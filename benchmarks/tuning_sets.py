"""The data on which settings are chosen. None of it is among the six sets that we report."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
from contest import regressors
from named_sets import TUNING, load
from sklearn.base import clone
from sklearn.datasets import make_friedman1

from ecm_lite.evaluation.tasks import task_splits

MAX_ROWS = 900
SPLITS = (0, 5, 10, 17)  # one of each task


def synthetic() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Yield a set with uneven noise, a nearly exact one on a grid, and one with skewed features."""
    random = np.random.default_rng(0)
    X, y = make_friedman1(MAX_ROWS, n_features=7, random_state=0)
    yield "uneven noise", X, y + random.normal(0, 0.3 + 2 * X[:, 5] ** 2)
    X = random.integers(0, [4, 6, 5, 3, 12], size=(600, 5)) / [3, 5, 4, 2, 11]
    X[:, 1] += X[:, 0]
    y = np.exp(3 * X[:, 4]) * (1 + 0.3 * X[:, 1]) + 5 * (X[:, 0] > 0.5) * X[:, 2]
    yield "grid", X, y + random.normal(0, 0.2, len(y))
    X = np.exp(random.normal(0, 0.6, (MAX_ROWS, 6)) + random.normal(0, 0.4, (MAX_ROWS, 1)))
    y = 3 * np.sin(2 * np.log(X[:, 0] * X[:, 1])) + np.log(X[:, 2]) * X[:, 3] + np.sqrt(X[:, 4])
    yield "skewed", X, y + random.normal(0, 0.4, len(y))


def tuning_sets() -> list[tuple[str, np.ndarray, np.ndarray]]:
    """List (name, X, y) for the synthetic sets, and for a sample of each named tuning set."""
    return [*synthetic(), *((name, *load(name, MAX_ROWS)) for name in TUNING)]


def tuning_trials() -> Iterator[tuple[Any, tuple[np.ndarray, ...]]]:
    """Yield a regressor and (X, y, X_test, y_test) for each split. The regressors take turns."""
    turns = cycle(regressors().values())
    for _, X, y in tuning_sets():
        splits = list(task_splits(X))
        for *_, train, test in (splits[each] for each in SPLITS):
            yield clone(next(turns)), (X[train], y[train], X[test], y[test])
