"""What an ECM remembers of its training table, so that it can read queries in the same way."""

from dataclasses import dataclass
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from pandas.api.types import is_scalar

from ecm_lite.inputs.checks import check_features, columns_of
from ecm_lite.inputs.encoding import as_pandas
from ecm_lite.inputs.roles import as_dates, is_date
from ecm_lite.inputs.table import Standardiser, Table

TRUTH = {"true": 1, "false": 0}


@dataclass(frozen=True)
class Layout:
    """The training table's column names, row labels, cells and scale."""

    names: list[Any] | None  # an array has none
    index: pd.Index
    rows: pd.DataFrame | None  # models in stored formats 1 and 2 did not keep them
    standardiser: Standardiser

    def columns_in(self, X: Any) -> pd.DataFrame:
        """Pick the training columns out of some queries: by name, if both tables have names."""
        given, width = columns_of(X), self.width
        if given and self.names and given != self.names:
            if missing := [name for name in self.names if name not in given]:
                raise ValueError(f"X lacks the columns {missing}. Add them, or correct the names.")
            if twice := [name for name in self.names if given.count(name) > 1]:
                raise ValueError(f"X has the columns {twice} more than once. Keep one of each.")
            X = as_pandas(X)[self.names]
        cells = as_pandas(check_features(X))
        if cells.shape[1] != width:
            raise ValueError(
                f"X has {cells.shape[1]} features, but EmpiricalConfidenceRegressor is expecting "
                f"{width} features as input. Pass the training columns, in their order."
            )
        cells = cells.set_axis(self.names or range(width), axis="columns")
        for i in np.flatnonzero(cells.dtypes == np.dtype(object)).tolist():
            if not (is_one := cells.iloc[:, i].map(is_scalar)).all():  # a list is read as text
                cells.isetitem(i, cells.iloc[:, i].where(is_one, cells.iloc[:, i].map(str)))
        return cells

    @property
    def width(self) -> int:
        """The number of columns."""
        encoder = self.standardiser.encoder
        return len(encoder.measured) + len(encoder.text)

    def typed(self, cells: pd.DataFrame) -> pd.DataFrame:
        """Give each column its training type. A cell that cannot have that type becomes blank."""
        encoder, typed = self.standardiser.encoder, cells.copy(deep=False)
        kinds = [None] * self.width if self.rows is None else self.rows.dtypes
        for column, (given, kind) in enumerate(zip(cells.dtypes, kinds, strict=True)):
            if given.kind in "iufbmM" and (kind is None or given == kind):
                continue
            values = cells.iloc[:, column]
            if column in encoder.text:
                values = values if kind is None else _text(values, self.training(column))
            elif kind is not None and kind.kind not in "iuf" and is_date(self.training(column)):
                values = _dates(values, kind)
            else:
                values = _numbers(values, kind)
            typed.isetitem(column, values)
        return typed

    def training(self, column: int) -> pd.Series:
        """Give one column of the training rows."""
        assert self.rows is not None
        return self.rows.iloc[:, column]

    def for_regressor(self, typed: pd.DataFrame, X: Any) -> Any:
        """Give typed cells as an array if training had one, and otherwise as a frame like X."""
        if self.names is None:
            return np.ascontiguousarray(typed.to_numpy())
        if isinstance(X, pd.DataFrame) or columns_of(X) is None:
            return typed
        if typed.equals(as_pandas(X)):
            return X
        cells = typed.astype(object).where(typed.notna(), None).to_dict("list")
        return nw.from_dict(cells, backend=nw.get_native_namespace(X)).to_native()

    def table(self, cells: pd.DataFrame, X: Any = None) -> Table:
        """Encode cells that are in the training columns, and came from X."""
        return Table.of(self.for_regressor(self.typed(cells), X), self.standardiser)


def _numbers(cells: pd.Series, kind: Any) -> pd.Series:
    if cells.dtype.kind not in "iufb":
        cells = cells.astype(object)
        is_text = np.array([isinstance(cell, str) for cell in cells])
        words = [TRUTH.get(cell.lower(), cell) for cell in cells[is_text]]
        cells[is_text] = pd.to_numeric(pd.Series(words, dtype=object), errors="coerce").to_numpy()
        if kind is not None and kind.kind == "O":
            return cells
        cells = pd.to_numeric(cells, errors="coerce")
    if kind is None or kind.kind not in "iufb":
        return cells
    with np.errstate(all="ignore"):
        try:
            cast = cells.astype(kind)
        except (TypeError, ValueError):
            return cells.astype(float)
    # A blank, or 2.5, has no place among whole numbers.
    is_exact = np.array_equal(cast.astype(float), cells.astype(float), equal_nan=True)
    return cast if is_exact or kind.kind == "f" else cells.astype(float)


def _dates(cells: pd.Series, kind: Any) -> pd.Series:
    dates = as_dates(cells)
    if kind.kind == "M":
        return dates.dt.tz_convert(getattr(kind, "tz", None))
    return cells.astype(kind).where(dates.notna())


def _text(cells: pd.Series, training: pd.Series) -> pd.Series:
    """Spell each category as training did: the number 1067 is the code "01067"."""
    known = pd.Series(training.dropna().unique(), dtype=object)
    values = cells.astype(object)
    is_text = known.map(type).eq(str).all()
    others = [value for value in values.dropna().unique() if isinstance(value, str) != is_text]
    if others:
        by_number = dict(zip(pd.to_numeric(known, errors="coerce"), known, strict=True))
        spelt = {}
        for value in others:
            number = pd.to_numeric(value, errors="coerce")
            spelt[value] = by_number.get(number, str(value).removesuffix(".0"))
        values = values.map(lambda value: spelt.get(value, value)).astype(object)
    if not isinstance(training.dtype, pd.CategoricalDtype):
        return values.astype(training.dtype)
    # A model may use the categories' positions, so new ones come last.
    new = values[~values.isin(training.cat.categories)].dropna().unique()
    return values.astype(training[:0].cat.add_categories(new).dtype)
