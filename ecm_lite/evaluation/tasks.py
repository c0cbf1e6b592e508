"""The four ways of holding out test rows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.cluster import KMeans
from sklearn.model_selection import KFold, LeaveOneGroupOut
from sklearn.preprocessing import StandardScaler

from ecm_lite import ProjectionSplitter

TASKS = ("standard", "cluster", "interpolation", "extrapolation")
N_FOLDS = 5


class Split(NamedTuple):
    """One test split. `component` is the principal component that it follows, or 0."""

    task: str
    component: int
    fold: int
    train: np.ndarray
    test: np.ndarray


def task_splits(X: Any, random_state: int = 0) -> Iterator[Split]:
    """Yield the test splits of all four tasks.

    The clusters and components are found on all rows. They only choose the test rows: no method
    is shown them.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
        Numeric features.
    random_state : int, default=0
        Seeds the shuffle and k-means.

    Yields
    ------
    Split
        5 shuffled folds, 5 k-means clusters, and 5 buckets along each of the 1st and 3rd
        components. The end buckets are "extrapolation" and the inner ones "interpolation".

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 3))
    >>> [split.task for split in task_splits(X)].count("extrapolation")
    4
    """
    for fold, cut in enumerate(KFold(N_FOLDS, shuffle=True, random_state=random_state).split(X)):
        yield Split("standard", 0, fold, *cut)
    kmeans = KMeans(N_FOLDS, n_init=10, random_state=random_state)
    clusters = kmeans.fit_predict(StandardScaler().fit_transform(X))
    for fold, cut in enumerate(LeaveOneGroupOut().split(X, groups=clusters)):
        yield Split("cluster", 0, fold, *cut)
    for component in (1, 3):
        for fold, cut in enumerate(ProjectionSplitter([component], N_FOLDS).split(X)):
            task = "extrapolation" if fold in (0, N_FOLDS - 1) else "interpolation"
            yield Split(task, component, fold, *cut)
