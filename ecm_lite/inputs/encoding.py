"""Turn any table into numbers. The regressor never sees them."""

from datetime import date
from numbers import Number
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype, is_object_dtype

MAX_CATEGORIES = 30  # the rarer ones share a column, so that an id cannot build an n x n array


class Encoded(NamedTuple):
    """Some rows of a table, as arrays."""

    numbers: np.ndarray  # the columns of numbers and dates, with NaN for a blank
    flags: np.ndarray  # 0 or 1: for each of those that had blanks, and then for each category
    support: np.ndarray  # how many training rows had each cell's category, or its blank


class Encoder:
    """Learn from the training rows X which columns are text, and which have blanks."""

    def __init__(self, X: Any) -> None:
        table = as_pandas(X).infer_objects()
        table = table.set_axis(range(table.shape[1]), axis="columns")
        self.measured = [column for column in table if _is_measured(table[column])]
        self.text = [column for column in table if column not in self.measured]
        self.categories = {each: _as_text(table[each]).value_counts() for each in self.text}
        is_blank = np.isnan(self._numbers(table))
        self.n_blanks, self.all_blank = is_blank.sum(axis=0), is_blank.all(axis=0)

    def encode(self, X: Any) -> Encoded:
        """Encode rows that have the training columns."""
        table = as_pandas(X)
        numbers = self._numbers(table)
        is_blank = np.isnan(numbers)
        numbers[is_blank & self.all_blank] = 0  # so that every column has a mean
        flags, support = [is_blank[:, self.n_blanks > 0]], np.empty(table.shape)
        support[:, self.measured] = np.where(is_blank, self.n_blanks, np.inf)
        for column, counts in self.categories.items():
            codes = counts.index.get_indexer(_as_text(table.iloc[:, column]))
            width = min(len(counts), MAX_CATEGORIES)
            flags.append(np.minimum(codes, width - 1)[:, None] == np.arange(width))
            support[:, column] = np.where(codes < 0, 0, counts.to_numpy()[codes])
        return Encoded(numbers, np.hstack(flags), support)

    def origins(self) -> np.ndarray:
        """Give the table's column that each of the numbers, and then each flag, comes from."""
        with_blanks = np.array(self.measured, dtype=int)[self.n_blanks > 0]
        widths = [min(len(counts), MAX_CATEGORIES) for counts in self.categories.values()]
        return np.r_[self.measured, with_blanks, np.repeat(self.text, widths)].astype(int)

    def _numbers(self, table: pd.DataFrame) -> np.ndarray:
        if all(dtype.kind in "iuf" for dtype in table.dtypes) and not self.text:
            return np.array(table.to_numpy(dtype=float, na_value=np.nan), order="C")  # for speed
        numbers = np.empty((len(table), len(self.measured)))
        for position, column in enumerate(self.measured):
            values = table.iloc[:, column].infer_objects()
            if values.dtype.kind == "M" or _holds_only(values, date):
                values = pd.to_datetime(values, utc=True) - pd.Timestamp(0, tz="UTC")
            if values.dtype.kind == "m":
                values = values.dt.total_seconds()
            numbers[:, position] = values.to_numpy(dtype=float, na_value=np.nan)
        return numbers


def as_pandas(X: Any) -> pd.DataFrame:
    """View an array, or a data frame of any library, as a pandas DataFrame."""
    if isinstance(X, pd.DataFrame) or not nw.dependencies.is_into_dataframe(X):
        return pd.DataFrame(X)
    frame = nw.from_native(X, eager_only=True)
    return pd.DataFrame({column.name: column.to_numpy() for column in frame.iter_columns()})


def _is_measured(values: pd.Series) -> bool:
    is_typed = is_numeric_dtype(values) or values.dtype.kind in "mM"
    return is_typed or _holds_only(values, Number) or _holds_only(values, date)


def _holds_only(values: pd.Series, kind: type) -> bool:
    """Recognise Python objects of one kind, such as the Decimals that a database returns."""
    known = values.dropna() if is_object_dtype(values) else ()
    return len(known) > 0 and all(isinstance(cell, kind) for cell in known)


def _as_text(values: pd.Series) -> pd.Series:
    """Spell every kind of blank alike, so that "missing" is one category."""
    return values.astype(object).where(values.notna(), "")
