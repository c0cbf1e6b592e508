"""Challengers: other models, fitted on the same base, that give second opinions."""

import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from ecm_lite.inputs import predict_flat

_thread_pools = cache(ThreadpoolController)


class Challengers:
    """Regressors fitted on standardised features and a standardised target."""

    def __init__(self, regressors: Sequence[Any], features: np.ndarray, y: np.ndarray) -> None:
        y = y.astype(float)
        self.centre, self.scale = y.mean(), y.std() or 1.0
        # A neural network magnifies last-digit noise. Rounded inputs and one thread keep its
        # answer the same whatever the units, and whatever n_jobs.
        features, target = features.round(6), ((y - self.centre) / self.scale).round(6)
        with warnings.catch_warnings(), _thread_pools().limit(limits=1):
            # They are stopped early on purpose, and may be sized for more rows than a base has.
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "n_components > n_samples")
            self.fitted = [clone(each).fit(features, target) for each in regressors]

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Return one column for each challenger, in the target's units."""
        with _thread_pools().limit(limits=1):
            opinions = [predict_flat(each, features.round(6)) for each in self.fitted]
        return self.centre + self.scale * np.reshape(opinions, (len(opinions), len(features))).T
