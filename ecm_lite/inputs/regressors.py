"""Handle the user's regressor and distance, and check what they give back."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.frozen import FrozenEstimator

from ecm_lite.distances import Pairwise
from ecm_lite.inputs.encoding import as_pandas
from ecm_lite.rows import Rows


@dataclass
class CheckedRegressor:
    """The user's regressor. It only ever gets copies, since some steps work in place."""

    regressor_: Any
    n_rows: int  # in the whole training table
    base_size: int = 0  # if it was fitted on a cut

    def trained_on(self, rows: Rows) -> Self:
        """Fit a fresh copy."""
        X, y, per_row = deepcopy((rows.X, rows.y, rows.per_row))
        base_size = len(y) if len(y) < self.n_rows else 0
        with _explaining_failure(X, base_size):
            fitted = clone(self.regressor_).fit(X, y, **rows.shared, **per_row)
        return replace(self, regressor_=fitted, base_size=base_size)

    def predict(self, X: Any) -> np.ndarray:
        """Predict one finite number for each row; shape (n, 1) would broadcast against y."""
        with _explaining_failure(X, self.base_size):
            predictions = np.asarray(self.regressor_.predict(deepcopy(X))).reshape(len(X))
            if not np.isfinite(predictions).all():
                raise ValueError("The regressor predicted NaN or infinity. Check it on its own.")
        return predictions


def check_regressor(estimator: Any) -> None:
    """Refuse anything but a regressor that can be refitted."""
    if isinstance(estimator, type) or not hasattr(estimator, "predict") or is_classifier(estimator):
        raise TypeError(f"Pass a regressor object such as LinearRegression(), not {estimator!r}.")
    parts = [estimator, *estimator.get_params().values()]
    if any(isinstance(part, FrozenEstimator) and hasattr(part, "predict") for part in parts):
        raise ValueError(
            "A FrozenEstimator ignores fit, so it would be scored on its own training rows and "
            "its errors would look too small. Pass the regressor unfrozen."
        )


@contextmanager
def _explaining_failure(X: Any, base_size: int) -> Iterator[None]:
    """Add to a regressor's error what its user cannot see. The error keeps its type."""
    try:
        yield
    except Exception as error:
        notes = []
        if base_size:
            notes.append(
                f"The regressor failed in a rehearsal, where it is fitted on {base_size} of the "
                "rows. If it works on them all, bring more rows or pass another splitter."
            )
        text = [name for name, column in as_pandas(X).items() if column.dtype.kind in "OT"]
        if text and isinstance(error, ValueError):
            notes.append(
                f"If the cause is the text in {text}, put the regressor in a Pipeline after "
                "OneHotEncoder(handle_unknown='ignore'): a cut may hide a category."
            )
        if notes:
            error.args = ("\n".join([str(error), *notes]),)
        raise


@dataclass
class CheckedDistance:
    """The user's own distance, spared the columns that we add for blanks and unseen values."""

    pairwise: Pairwise
    n_measured: int
    n_flags: int

    def __call__(self, queries: np.ndarray, points: np.ndarray) -> np.ndarray:
        ours = [*range(self.n_measured, self.n_measured + self.n_flags), -1]
        queries, points = np.delete(queries, ours, axis=1), np.delete(points, ours, axis=1)
        form = (
            "distance(A, B) must take two arrays of rows and return a finite, non-negative matrix "
            "of shape (len(A), len(B)), as sklearn.metrics.pairwise.manhattan_distances does. "
            f"The rows have {points.shape[1]} columns: your numbers, standardised, and then one "
            "for each category of any text."
        )
        try:
            lengths = np.asarray(self.pairwise(queries, points), dtype=float)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{form} Yours raised: {error}") from error
        right_shape = lengths.shape == (len(queries), len(points))
        if not (right_shape and np.isfinite(lengths).all() and (lengths >= 0).all()):
            raise ValueError(form)
        return lengths
