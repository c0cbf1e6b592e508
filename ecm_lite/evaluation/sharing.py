"""Let every method on a split use the same regressor fits."""

from copy import copy
from hashlib import sha256
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, clone


class Shared(RegressorMixin, BaseEstimator):
    """A regressor whose clones never fit, or predict, the same arrays twice.

    Parameters
    ----------
    regressor : regressor
        Already seeded, and not to be changed afterwards.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> shared, X, y = Shared(LinearRegression()), np.eye(3), np.arange(3)
    >>> clone(shared).fit(X, y).regressor_ is clone(shared).fit(X, y).regressor_
    True
    """

    def __init__(self, regressor: Any) -> None:
        self.regressor = regressor
        self._fits: dict[bytes, tuple[Any, dict[bytes, np.ndarray]]] = {}

    def __sklearn_clone__(self) -> Self:
        return copy(self)

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Fit, or look the fit up."""
        key = _digest(X) + _digest(y)
        if key not in self._fits:
            self._fits[key] = clone(self.regressor).fit(X, y), {}
        self.regressor_, self._predictions = self._fits[key]
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Predict, or look the predictions up."""
        key = _digest(X)
        if key not in self._predictions:
            self._predictions[key] = self.regressor_.predict(X)
        return self._predictions[key]


def _digest(array: np.ndarray) -> bytes:
    return sha256(np.asarray(array, dtype=float).tobytes()).digest()
