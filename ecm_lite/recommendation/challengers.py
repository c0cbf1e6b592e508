"""Challengers: other models, fitted on the same base, that give second opinions."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import signature
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from ecm_lite.inputs.threads import thread_pools
from ecm_lite.rows import Rows


@dataclass
class Challengers:
    """Regressors of a standardised target, on standardised features.

    A search magnifies last-digit noise. Rounded inputs and one thread keep the answers the same
    whatever the units, and whatever n_jobs.
    """

    regressors: Sequence[Any]
    centre: float = 0
    scale: float = 1

    def tuned_to(self, rows: Rows) -> "Challengers":
        """Let those that can do so find their settings once, rather than on every cut."""
        return self._each(rows, lambda e, X, y: e.tuned_to(X, y) if hasattr(e, "tuned_to") else e)

    def trained_on(self, rows: Rows) -> "Challengers":
        """Fit a fresh copy of each."""
        return self._each(rows, lambda each, X, y: clone(each).fit(X, y))

    def _each(self, rows: Rows, action: Callable[..., Any]) -> "Challengers":
        if not self.regressors:
            return self
        y = rows.y.astype(float)
        centre, scale = y.mean(), y.std() or 1.0
        features, target = rows.features.round(6), ((y - centre) / scale).round(6)
        with warnings.catch_warnings(), thread_pools().limit(limits=1):
            # They may be stopped early on purpose, or sized for more rows than a base has.
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "n_components > n_samples|n_quantiles")
            return Challengers(
                [action(e, features, target) for e in self.regressors], centre, scale
            )

    def opinions(self, queries: Rows) -> dict[str, np.ndarray]:
        """Give a `Neighbourhood` its `challengers` and `doubts`, in the target's units."""
        features = queries.features.round(6)
        means, stds = np.full((2, len(features), len(self.regressors)), np.nan)
        for i, each in enumerate(self.regressors):
            with thread_pools().limit(limits=1):
                if "return_std" in signature(each.predict).parameters:
                    means[:, i], stds[:, i] = each.predict(features, return_std=True)
                else:
                    means[:, i] = np.ravel(each.predict(features))
        return {"challengers": self.centre + self.scale * means, "doubts": self.scale * stds}
