"""Leave out the rows that the user has switched off with a weight of 0."""

from typing import Any

import numpy as np

from ecm_lite.inputs.regressors import take, take_arguments


def without_zero_weights(X: Any, y: np.ndarray, groups: Any, arguments: dict[str, Any]) -> Any:
    """Return the positions of the rows that count, and then each argument for those rows."""
    n_rows = len(y)
    counts = np.ones(n_rows, dtype=bool)
    for name, weights in arguments.items():
        if name.split("__")[-1] == "sample_weight" and np.shape(weights) == (n_rows,):
            counts &= np.asarray(weights) != 0
    if not counts.any():
        raise ValueError("Every sample_weight is zero. Give some rows a weight above zero.")
    kept = np.flatnonzero(counts)
    if counts.all():
        return kept, X, y, groups, arguments
    groups = None if groups is None else np.asarray(groups)[kept]
    return kept, take(X, kept), y[kept], groups, take_arguments(arguments, kept, n_rows)
