"""Turn any table into the standardised numbers on which distances are measured."""

from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype, is_timedelta64_dtype
from sklearn.preprocessing import StandardScaler

MAX_CATEGORIES = 30  # the rarer ones share a column, so that an id cannot build an n x n array


class Standardiser:
    """Put every column on one scale. The regressor never sees the result.

    Numbers and dates are standardised. A missing one sits at the mean and sets a 0/1 flag. Text
    is one-hot encoded. What training never showed (a new category, or a blank in a column that
    had none) is placed further away than any two training rows are from each other, along a
    last column that is otherwise zero.

    Examples
    --------
    >>> Standardiser().fit([[0], [10]]).transform([[5], [20]])
    array([[0., 0.],
           [3., 0.]])
    """

    def fit(self, X: Any) -> Self:
        """Learn the scales and the categories."""
        table = _by_position(X).infer_objects()
        self.text_ = [column for column in table if not _is_measured(table[column])]
        self.measured_ = [column for column in table if column not in self.text_]
        self.categories_ = {
            column: _as_text(table[column]).value_counts().index for column in self.text_
        }
        numbers = self._numbers(table)
        self.has_blanks_ = np.isnan(numbers).any(axis=0)
        numbers[:, np.isnan(numbers).all(axis=0)] = 0
        self.scaler_ = StandardScaler().fit(numbers) if self.measured_ else None
        encoded = self._encode(table)[0]
        self.far_ = np.linalg.norm(np.ptp(encoded, axis=0)) + 1
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return one row of numbers for each row of X."""
        encoded, unseen = self._encode(_by_position(X))
        # A direction of its own keeps such a row far, yet leaves it its natural neighbours.
        return np.column_stack([encoded, unseen.any(axis=1) * self.far_])

    def unseen(self, X: Any) -> np.ndarray:
        """Mark the cells of X that hold something which training never showed."""
        return self._encode(_by_position(X))[1]

    def _encode(self, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        unseen = np.zeros(table.shape, dtype=bool)
        blocks = []
        if self.scaler_ is not None:
            numbers = self._numbers(table)
            blank = np.isnan(numbers)
            blocks += [np.nan_to_num(self.scaler_.transform(numbers)), blank[:, self.has_blanks_]]
            unseen[:, self.measured_] = blank & ~self.has_blanks_
        for column, known in self.categories_.items():
            codes = known.get_indexer(_as_text(table[column]))
            width = min(len(known), MAX_CATEGORIES)
            blocks.append(np.minimum(codes, width - 1)[:, None] == np.arange(width))
            unseen[:, column] = codes < 0
        return np.hstack(blocks, dtype=float), unseen

    def _numbers(self, table: pd.DataFrame) -> np.ndarray:
        numbers = np.empty((len(table), len(self.measured_)))
        for position, column in enumerate(self.measured_):
            values = table[column]
            if is_datetime64_any_dtype(values):
                values = pd.to_datetime(values, utc=True) - pd.Timestamp(0, tz="UTC")
            if is_timedelta64_dtype(values):
                values = values.dt.total_seconds()
            numbers[:, position] = values.to_numpy(dtype=float, na_value=np.nan)
        return numbers


def _by_position(X: Any) -> pd.DataFrame:
    table = pd.DataFrame(X)
    return table.set_axis(range(table.shape[1]), axis="columns")


def _is_measured(values: pd.Series) -> bool:
    return is_numeric_dtype(values) or values.dtype.kind in "mM"


def _as_text(values: pd.Series) -> pd.Series:
    """Spell every kind of blank alike, so that "missing" is one category."""
    return values.astype(object).where(values.notna(), "")
