"""Turn any table into numbers. The regressor never sees them."""

from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from ecm_lite.inputs.noise import ENOUGH_ROWS
from ecm_lite.inputs.roles import (
    as_dates,
    has_date_type,
    is_date,
    is_id,
    is_measured,
    missing_codes,
)

MAX_FLAGS = 30  # for one column of text, so that the array stays narrow


class Encoded(NamedTuple):
    """Some rows of a table, as arrays."""

    numbers: np.ndarray  # the columns of numbers and dates, with NaN for a blank
    codes: np.ndarray  # the columns of text, with a number for each category, or NaN for a blank
    flags: np.ndarray  # 0 or 1: for each of the numbers that had blanks, and for each category
    support: np.ndarray  # how many training rows had each cell's category, or its blank


class Encoder:
    """Learn from the training rows what each column holds.

    Attributes
    ----------
    measured, text : list of int
        The positions of the columns of numbers and dates, and of the others.
    ids : list of int
        Those that only name the rows. They are encoded as constants.
    horizons : dict
        For each column of dates, a date as far beyond the last as a rehearsal can look. Every
        later date is encoded as that one, or in time every query would be far from all rows.
    missing : dict
        For each column, the numbers that are codes for a blank.
    """

    def __init__(self, X: Any, y: np.ndarray | None = None) -> None:
        table = as_pandas(X).infer_objects().reset_index(drop=True)
        columns = [table.iloc[:, column] for column in range(table.shape[1])]
        self.measured = [i for i, cells in enumerate(columns) if is_measured(cells)]
        self.text = [i for i in range(len(columns)) if i not in self.measured]

        distinct = np.flatnonzero(~table.duplicated())  # a copy of a row repeats its id
        targets = None if y is None else y[distinct]
        self.ids = [i for i, cells in enumerate(columns) if is_id(cells[distinct], targets)]
        if len(self.ids) == len(columns):  # then nothing else could describe a row
            self.ids = [i for i in self.ids if i in self.text]

        self.horizons: dict[int, float] = {}
        self.missing: dict[int, list[float]] = {}
        for column in self.measured:
            if is_date(columns[column]):
                before, last = np.nanquantile(as_seconds(columns[column]), [0.8, 1])
                self.horizons[column] = last + (last - before)
            elif codes := missing_codes(_as_numbers(columns[column])):
                self.missing[column] = codes
        self.categories = {each: self._words(table, each).value_counts() for each in self.text}
        self.flag_of = {each: _flags(counts) for each, counts in self.categories.items()}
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
        codes = np.empty((len(table), len(self.text)))
        for position, (column, counts) in enumerate(self.categories.items()):
            words = self._words(table, column)
            found = counts.index.get_indexer(words)  # -1 for a new category
            flag_of = self.flag_of[column]
            flags.append(flag_of[found, None] == np.arange(flag_of.max() + 1))
            support[:, column] = np.where(found < 0, 0, counts.to_numpy()[found])
            codes[:, position] = np.where(words == "", np.nan, found + 1)
        return Encoded(numbers, codes, np.hstack(flags), support)

    def _numbers(self, table: pd.DataFrame) -> np.ndarray:
        if all(dtype.kind in "iuf" for dtype in table.dtypes) and not (self.text or self.horizons):
            numbers = np.array(table.to_numpy(dtype=float, na_value=np.nan), order="C")  # for speed
        else:
            numbers = np.empty((len(table), len(self.measured)))
            for position, column in enumerate(self.measured):
                read = as_seconds if column in self.horizons else _as_numbers
                numbers[:, position] = read(table.iloc[:, column])
        for values, column in zip(numbers.T, self.measured, strict=True):
            if column in self.ids:
                values[:] = 0
            elif column in self.horizons:
                values[values > self.horizons[column]] = self.horizons[column]
            elif column in self.missing:
                values[np.isin(values, self.missing[column])] = np.nan
        return numbers

    def _words(self, table: pd.DataFrame, column: int) -> pd.Series:
        """Spell every kind of blank alike, so that "missing" is one category."""
        cells = table.iloc[:, column]
        if column in self.ids:
            return pd.Series("id", cells.index, dtype=object)
        return cells.astype(object).where(cells.notna(), "")


def _flags(counts: pd.Series) -> np.ndarray:
    """Number the flag of each category, and lastly of a new one, which shares the rare ones'."""
    n_common = min(int(np.sum(counts >= ENOUGH_ROWS)), MAX_FLAGS - 1)
    of_a_new_one = n_common if n_common < len(counts) else -1
    return np.r_[np.minimum(np.arange(len(counts)), n_common), of_a_new_one]


def as_seconds(dates: pd.Series) -> np.ndarray:
    """Count the seconds since 1970."""
    since = as_dates(dates).dt.as_unit("us") - pd.Timestamp(0, tz="UTC").as_unit("us")
    return since.dt.total_seconds().to_numpy(dtype=float, na_value=np.nan)


def _as_numbers(cells: pd.Series) -> np.ndarray:
    cells = cells.infer_objects()
    if has_date_type(cells):
        return as_seconds(cells)
    if cells.dtype.kind == "m":
        cells = cells.dt.total_seconds()
    return cells.to_numpy(dtype=float, na_value=np.nan)


def as_pandas(X: Any) -> pd.DataFrame:
    """View an array, or a data frame of any library, as a pandas DataFrame."""
    if isinstance(X, pd.DataFrame) or not nw.dependencies.is_into_dataframe(X):
        return pd.DataFrame(X)
    frame = nw.from_native(X, eager_only=True)
    return pd.DataFrame({column.name: column.to_numpy() for column in frame.iter_columns()})
