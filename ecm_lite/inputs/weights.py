"""Leave out the rows that the user has switched off with a weight of 0."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv
from sklearn.utils import _safe_indexing

from ecm_lite.inputs.regressors import take_arguments
from ecm_lite.inputs.table import Table


def rows_that_count(X: Any, y: np.ndarray, groups: Any, arguments: dict[str, Any]) -> Table:
    """Encode the rows whose `sample_weight`, if there is one, is not 0."""
    counts = np.ones(len(y), dtype=bool)
    for name, weights in arguments.items():
        if name.split("__")[-1] == "sample_weight" and np.shape(weights) == y.shape:
            counts &= np.asarray(weights) != 0
    if not counts.any():
        raise ValueError("Every sample_weight is zero. Give some rows a weight above zero.")
    kept = np.flatnonzero(counts)
    arguments = take_arguments(arguments, kept, len(y))
    if not counts.all():
        X, y = _safe_indexing(X, kept), y[kept]
        groups = None if groups is None else np.asarray(groups)[kept]
    return Table.of(X, position=kept, y=y, groups=groups, arguments=arguments)


def splitter_of_kept_rows(cuts: Iterable[Any], kept: np.ndarray) -> Any:
    """Turn cuts of all the rows into cuts of the kept rows. Drop any that then hold nothing out."""
    cuts = [[np.searchsorted(kept, np.intersect1d(part, kept)) for part in cut] for cut in cuts]
    return check_cv([cut for cut in cuts if len(cut[-1])])
