"""Turn any table into the numbers on which distances are measured."""

from datetime import date
from numbers import Number
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype, is_object_dtype
from sklearn.preprocessing import StandardScaler

from ecm_lite.distances import usual_spread

MAX_CATEGORIES = 30  # the rarer ones share a column, so that an id cannot build an n x n array


def as_pandas(X: Any) -> pd.DataFrame:
    """View an array, or a data frame of any library, as a pandas DataFrame."""
    if isinstance(X, pd.DataFrame) or not nw.dependencies.is_into_dataframe(X):
        return pd.DataFrame(X)
    frame = nw.from_native(X, eager_only=True)
    return pd.DataFrame({column.name: column.to_numpy() for column in frame.iter_columns()})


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
        table = _by_position(X)
        self.text_ = [column for column in table if not _is_measured(table[column])]
        self.measured_ = [column for column in table if column not in self.text_]
        self.categories_ = {
            column: _as_text(table[column]).value_counts().index for column in self.text_
        }
        numbers = self._numbers(table)
        self.has_blanks_ = np.isnan(numbers).any(axis=0)
        numbers[:, np.isnan(numbers).all(axis=0)] = 0
        self.scaler_ = StandardScaler().fit(numbers) if self.measured_ else None
        self.centres_ = np.nanmedian(numbers, axis=0)
        self.spreads_ = np.array([usual_spread(each[~np.isnan(each)]) for each in numbers.T])
        self.far_ = 0.0
        self.far_ = np.linalg.norm(np.ptp(self.transform(table)[:, :-1], axis=0)) + 1
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return one row of standardised numbers for each row of X."""
        return self.encode(X)[0]

    def encode(self, X: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return X standardised, X on the guard's scale, and its cells that training never showed.

        A column that was constant has no scale, so the guard takes any other value for unseen.
        """
        table = _by_position(X)
        numbers, unseen = self._numbers(table), np.zeros(table.shape, dtype=bool)
        flags = [np.isnan(numbers)[:, self.has_blanks_]]
        unseen[:, self.measured_] = np.isnan(numbers) & ~self.has_blanks_
        for column, known in self.categories_.items():
            codes = known.get_indexer(_as_text(table[column]))
            width = min(len(known), MAX_CATEGORIES)
            flags.append(np.minimum(codes, width - 1)[:, None] == np.arange(width))
            unseen[:, column] = codes < 0
        # A direction of its own keeps such a row far, yet leaves it its natural neighbours.
        flags.append(unseen.any(axis=1, keepdims=True) * self.far_)

        standardised = self.scaler_.transform(numbers) if self.scaler_ else numbers
        constant = self.spreads_ == 0
        robust = (numbers - self.centres_) / np.where(constant, np.inf, self.spreads_)
        unseen[:, self.measured_] |= constant & _differ(numbers, self.centres_)
        standardised, robust = (
            np.hstack([np.nan_to_num(e), *flags]) for e in (standardised, robust)
        )
        return standardised, robust, unseen

    def _numbers(self, table: pd.DataFrame) -> np.ndarray:
        numbers = np.empty((len(table), len(self.measured_)))
        for position, column in enumerate(self.measured_):
            values = table[column]
            if values.dtype.kind == "M" or _holds_only(values, date):
                values = pd.to_datetime(values, utc=True) - pd.Timestamp(0, tz="UTC")
            if values.dtype.kind == "m":
                values = values.dt.total_seconds()
            numbers[:, position] = values.to_numpy(dtype=float, na_value=np.nan)
        return numbers


def _by_position(X: Any) -> pd.DataFrame:
    table = as_pandas(X).infer_objects()
    return table.set_axis(range(table.shape[1]), axis="columns")


def _is_measured(values: pd.Series) -> bool:
    is_typed = is_numeric_dtype(values) or values.dtype.kind in "mM"
    return is_typed or _holds_only(values, Number) or _holds_only(values, date)


def _holds_only(values: pd.Series, kind: type) -> bool:
    """Recognise Python objects of one kind, such as the Decimals that a database returns."""
    known = values.dropna() if is_object_dtype(values) else ()
    return len(known) > 0 and all(isinstance(cell, kind) for cell in known)


def _differ(numbers: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Compare numbers, either of which may have been rounded, or stored in single precision."""
    with np.errstate(over="ignore"):
        same = (numbers.astype("f4") == others) | (numbers == others.astype("f4"))
    return ~same & (np.abs(numbers - others) > 1e-14 * np.abs(others))


def _as_text(values: pd.Series) -> pd.Series:
    """Spell every kind of blank alike, so that "missing" is one category."""
    return values.astype(object).where(values.notna(), "")
