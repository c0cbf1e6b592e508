"""Handle the user's regressor and distance, and check what they give back."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.frozen import FrozenEstimator

from ecm_lite.distances import Pairwise
from ecm_lite.rows import Rows
from ecm_lite.seeding import seeded


@dataclass
class CheckedRegressor:
    """The user's regressor, with the arguments of its `fit` that are the same for every cut."""

    regressor_: Any
    fit_params: dict[str, Any] = field(default_factory=dict)

    def trained_on(self, rows: Rows) -> Self:
        """Fit a fresh copy."""
        with _naming_the_cure(rows.X):
            fitted = clone(self.regressor_).fit(rows.X, rows.y, **self.fit_params, **rows.per_row)
        return replace(self, regressor_=fitted, fit_params={})

    def predict(self, X: Any) -> np.ndarray:
        """Predict one finite number for each row; shape (n, 1) would broadcast against y."""
        with _naming_the_cure(X):
            predictions = np.asarray(self.regressor_.predict(X)).reshape(len(X))
        if not np.isfinite(predictions).all():
            raise ValueError("The regressor predicted NaN or infinity. Check it on its own first.")
        return predictions


def check_regressor(estimator: Any, seed: int) -> Any:
    """Return a seeded, unfitted copy of a regressor that can be refitted."""
    if isinstance(estimator, type) or not hasattr(estimator, "predict") or is_classifier(estimator):
        raise TypeError(f"Pass a regressor object such as LinearRegression(), not {estimator!r}.")
    parts = [estimator, *estimator.get_params().values()]
    if any(isinstance(part, FrozenEstimator) and hasattr(part, "predict") for part in parts):
        raise ValueError(
            "A FrozenEstimator ignores fit, so it would be scored on its own training rows and "
            "its errors would look too small. Pass the regressor unfrozen."
        )
    return seeded(estimator, seed)


@contextmanager
def _naming_the_cure(X: Any) -> Iterator[None]:
    """Add the usual cure when a regressor rejects the text in a DataFrame."""
    try:
        yield
    except ValueError as error:
        text = X.select_dtypes(["object", "string", "category"]) if hasattr(X, "iloc") else []
        if not list(text):
            raise
        raise ValueError(
            f"The regressor failed: {error}\nIf the cause is the text in {list(text)}, put it in "
            "a Pipeline after OneHotEncoder(handle_unknown='ignore'): a cut may hide a category."
        ) from error


@dataclass
class CheckedDistance:
    """The user's own distance."""

    pairwise: Pairwise

    def __call__(self, queries: np.ndarray, points: np.ndarray) -> np.ndarray:
        form = (
            "distance(A, B) must take two arrays of rows and return a finite, non-negative matrix "
            "of shape (len(A), len(B)), as sklearn.metrics.pairwise.manhattan_distances does."
        )
        try:
            lengths = np.asarray(self.pairwise(queries, points), dtype=float)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{form} Yours raised: {error}") from error
        right_shape = lengths.shape == (len(queries), len(points))
        if not (right_shape and np.isfinite(lengths).all() and (lengths >= 0).all()):
            raise ValueError(form)
        return lengths
