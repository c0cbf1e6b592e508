"""Challengers: other models, fitted on the same base, that give second opinions."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from ecm_lite.inputs.threads import thread_pools
from ecm_lite.rows import Rows


class Challengers:
    """Regressors fitted on standardised features and a standardised target."""

    def __init__(self, regressors: Sequence[Any], centre: float = 0, scale: float = 1) -> None:
        self.regressors, self.centre, self.scale = regressors, centre, scale

    def trained_on(self, rows: Rows) -> Self:
        """Fit a fresh copy of each."""
        if not self.regressors:
            return self
        y = rows.y.astype(float)
        centre, scale = y.mean(), y.std() or 1.0
        # A neural network magnifies last-digit noise. Rounded inputs and one thread keep its
        # answer the same whatever the units, and whatever n_jobs.
        features, target = rows.features.round(6), ((y - centre) / scale).round(6)
        with warnings.catch_warnings(), thread_pools().limit(limits=1):
            # They are stopped early on purpose, and may be sized for more rows than a base has.
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "n_components > n_samples")
            fitted = [clone(each).fit(features, target) for each in self.regressors]
        return type(self)(fitted, centre, scale)

    def predict(self, queries: Rows) -> np.ndarray:
        """Return one column for each challenger, in the target's units."""
        if not self.regressors:
            return np.empty((len(queries.features), 0))
        with thread_pools().limit(limits=1):
            opinions = [each.predict(queries.features.round(6)) for each in self.regressors]
        return self.centre + self.scale * np.column_stack(opinions)
