"""Leave out the rows that the user has switched off with a weight of 0."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ecm_lite.inputs.regressors import take


def rows_that_count(arguments: dict[str, Any], n_rows: int) -> np.ndarray:
    """Return the positions of the rows whose `sample_weight`, if there is one, is not 0."""
    counts = np.ones(n_rows, dtype=bool)
    for name, weights in arguments.items():
        if name.split("__")[-1] == "sample_weight" and np.shape(weights) == (n_rows,):
            counts &= np.asarray(weights) != 0
    if not counts.any():
        raise ValueError("Every sample_weight is zero. Give some rows a weight above zero.")
    return np.flatnonzero(counts)


def only_rows(kept: np.ndarray, X: Any, y: Any, groups: Any) -> tuple[Any, Any, Any]:
    """Return X, y and the groups for these rows."""
    if len(kept) == len(X):
        return X, y, groups
    return take(X, kept), y[kept], None if groups is None else np.asarray(groups)[kept]


def renumbered(cuts: Iterable[Any], kept: np.ndarray) -> list[Any]:
    """Turn cuts of all the rows into cuts of the kept rows. Drop any that then hold nothing out."""
    cuts = [[np.searchsorted(kept, np.intersect1d(part, kept)) for part in cut] for cut in cuts]
    return [cut for cut in cuts if len(cut[-1])]
