"""Challengers: other models, fitted on the same base, that give second opinions.

The default ECM has none. `recommended` has three.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from inspect import signature
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from ecm_lite.inputs.checks import thread_pools
from ecm_lite.inputs.table import Table
from ecm_lite.meta_features import Neighbourhood
from ecm_lite.rehearsal import Learner, TrainedModel


@dataclass
class Challengers:
    """Regressors of a standardised target, on standardised features.

    A search magnifies last-digit noise. Rounded inputs and one thread keep the answers the same
    whatever the units, and whatever n_jobs.
    """

    regressors: Sequence[Any]
    centre: float = 0
    scale: float = 1

    def tuned_to(self, features: np.ndarray, y: np.ndarray) -> "Challengers":
        """Let those that can do so find their settings once, rather than on every cut."""

        def tune(regressor: Any, X: np.ndarray, y: np.ndarray) -> Any:
            return regressor.tuned_to(X, y) if hasattr(regressor, "tuned_to") else regressor

        return self._each(tune, features, y)

    def trained_on(self, features: np.ndarray, y: np.ndarray) -> "Challengers":
        """Fit a fresh copy of each."""
        return self._each(lambda regressor, X, y: clone(regressor).fit(X, y), features, y)

    def _each(
        self, action: Callable[..., Any], features: np.ndarray, y: np.ndarray
    ) -> "Challengers":
        y = y.astype(float)
        centre, scale = y.mean(), y.std() or 1.0
        features, target = features.round(6), ((y - centre) / scale).round(6)
        with warnings.catch_warnings(), _plain_settings():
            # They may be stopped early on purpose, or sized for more rows than a base has.
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "n_components > n_samples|n_quantiles")
            regressors = [action(each, features, target) for each in self.regressors]
        return Challengers(regressors, centre, scale)

    def opinions(self, features: np.ndarray) -> dict[str, np.ndarray]:
        """Give a `Neighbourhood` its `challengers` and `doubts`, in the target's units."""
        features = features.round(6)
        means, stds = np.full((2, len(features), len(self.regressors)), np.nan)
        for i, each in enumerate(self.regressors):
            with _plain_settings():
                if "return_std" in signature(each.predict).parameters:
                    means[:, i], stds[:, i] = each.predict(features, return_std=True)
                else:
                    means[:, i] = np.ravel(each.predict(features))
        return {"challengers": self.centre + self.scale * means, "doubts": self.scale * stds}


@dataclass
class ChallengedModel(TrainedModel):
    """A trained model whose neighbourhoods also hold the challengers' opinions."""

    challengers: Challengers

    def describe(self, queries: Table, k: int) -> tuple[Neighbourhood, np.ndarray]:
        near, found = super().describe(queries, k)
        return replace(near, **self.challengers.opinions(near.query)), found


@dataclass
class ChallengedLearner(Learner):
    """A learner that also fits the challengers on each base."""

    challengers: Challengers = field(kw_only=True)

    def fit(self, base: Table) -> ChallengedModel:
        model = super().fit(base)
        trained = self.challengers.trained_on(base.features, base.y)
        return ChallengedModel(**vars(model), challengers=trained)


@contextmanager
def _plain_settings() -> Iterator[None]:
    with thread_pools().limit(limits=1), config_context(transform_output="default"):
        yield
