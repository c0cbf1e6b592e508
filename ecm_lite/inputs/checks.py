"""Check the user's data, so that the stages can trust their arguments."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from pandas.api.types import is_scalar
from scipy.sparse import issparse
from sklearn.utils.validation import check_array, column_or_1d
from threadpoolctl import ThreadpoolController

from ecm_lite.inputs.encoding import as_pandas
from ecm_lite.inputs.roles import missing_codes

MIN_ROWS = 10
thread_pools = cache(ThreadpoolController)  # finding them is slow, so it is done once


def check_features(X: Any) -> Any:
    """Return X as a data frame or a 2-D array."""
    if issparse(X) or (isinstance(X, pd.DataFrame) and hasattr(X, "sparse")):
        raise TypeError("Sparse X is not supported. If it fits in memory, make it dense first.")
    if hasattr(X, "collect_schema") and not hasattr(X, "shape"):
        raise TypeError("X is a lazy frame, which has no rows yet. Pass X.collect().")
    if isinstance(X, dict) or (isinstance(X, list) and any(isinstance(e, dict) for e in X[:1])):
        raise TypeError("X is made of dicts. Pass pandas.DataFrame(X).")
    if columns_of(X) is None:
        X = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    table = as_pandas(X)
    if table.empty:
        raise ValueError(f"X has shape {X.shape}. Pass at least one row and one column.")
    return X


def check_cells(X: Any) -> None:
    """Refuse lists and infinity, from which nothing can be learnt or predicted."""
    table = as_pandas(X)
    if not table.loc[:, table.dtypes == np.dtype(object)].map(is_scalar).all(axis=None):
        raise TypeError("Each cell of the X argument must be one string or number, not a list.")
    if (is_bad := is_beyond(table, np.finfo(float).max).any(axis=0)).any():
        raise ValueError(
            f"X holds infinity in the columns {list(table.columns[is_bad])}. "
            "Correct those cells, or replace them with NaN."
        )


def is_beyond(table: pd.DataFrame, limit: float) -> np.ndarray:
    """Mark the floats whose size is above a limit."""
    found = np.zeros(table.shape, dtype=bool)
    for i, (_, cells) in enumerate(table.infer_objects().items()):
        if cells.dtype.kind == "f":
            found[:, i] = np.abs(cells.to_numpy(float, na_value=np.nan)) > limit
    return found


def check_order(table: Any, y: Any, name: str = "y") -> None:
    """Refuse values with the table's index labels in another order: they pair in two ways."""
    if not isinstance(table, pd.DataFrame) or not isinstance(y, pd.Series | pd.DataFrame):
        return
    if not table.index.equals(y.index) and set(table.index) == set(y.index):
        raise ValueError(
            f"{name} has the table's index labels in another order. To pair them by label, pass "
            f"{name}.loc[table.index]. To pair them by position, pass {name}.to_numpy()."
        )


def check_target(y: Any, n_rows: int, least: int = 1) -> np.ndarray:
    """Return y as a flat array of finite numbers, one for each row."""
    if y is None:
        raise ValueError("An ECM requires y to be passed, but the target y is None.")
    y = np.asarray(y)
    if y.ndim > 1 and y.shape[1:] != (1,):
        raise ValueError(f"y has shape {y.shape}, but an ECM has one target. Fit one per column.")
    y = column_or_1d(y, warn=True)
    if y.dtype.kind != "f":
        try:
            y = np.where(pd.isna(y), np.nan, y.astype(object)).astype(float)
        except (TypeError, ValueError) as error:
            raise ValueError(f"y must hold numbers ({error}). Pick a numeric target.") from error
    if bad := np.count_nonzero(~np.isfinite(y)):
        raise ValueError(f"y holds NaN or infinity in {bad} rows. Drop those rows from X and y.")
    if len(y) != n_rows:
        raise ValueError(f"X has {n_rows} rows but y has {len(y)}. Pass one target for each row.")
    if n_rows < least:
        raise ValueError(f"An ECM needs at least {least} rows, but got n_samples={n_rows}.")
    if codes := [code for code in missing_codes(y) if code < 0]:
        raise ValueError(
            f"y is {codes[0]:g} in {np.sum(y == codes[0])} rows, far below its other values. That "
            "is a code for a missing target. Drop those rows from X and y."
        )
    return y.copy()


def number_groups(groups: Any, n_rows: int) -> np.ndarray:
    """Number the groups from 0. Without groups, each row is its own."""
    if groups is None:
        return np.arange(n_rows)
    if np.shape(groups) != (n_rows,):
        raise ValueError(f"groups must have one entry for each of the {n_rows} rows.")
    numbers = pd.factorize(pd.Series(groups))[0]
    if numbers.min() < 0 or numbers.max() < 1:
        raise ValueError("groups must name a group for every row, and at least two groups.")
    return numbers


def check_cuts(cuts: Sequence[Any], group_of_row: np.ndarray) -> None:
    """Refuse cuts that are malformed, or put a row or a group on both sides."""
    if not cuts:
        raise ValueError("The splitter made no cuts. Leave splitter=None to use the default.")
    for cut in cuts:
        if len(cut) != 2 or np.asarray(cut[0]).dtype == bool:
            raise ValueError("Each cut must be two arrays of row positions: (base, validation).")
        if np.concatenate(cut).max() >= len(group_of_row):
            raise ValueError(
                f"A cut names a row beyond the {len(group_of_row)} rows of X. "
                "Make the cuts for these rows."
            )
        if np.isin(group_of_row[cut[0]], group_of_row[cut[1]]).any():
            raise ValueError(
                "The splitter put a row or a group on both sides of a cut. "
                "Use a splitter that keeps them apart, such as GroupKFold or the default."
            )


def check_bases(cuts: Sequence[Any], is_copy: np.ndarray, k: int) -> None:
    """Refuse cuts that leave fewer than k neighbours."""
    n_rows = np.count_nonzero(~is_copy)
    if (smallest := min(int(np.sum(~is_copy[base])) for base, _ in cuts)) < k:
        raise ValueError(
            f"n_neighbors={k}, but the smallest base has only {smallest} different rows. Lower "
            f"n_neighbors, or bring at least {np.ceil(n_rows * k / max(smallest, 1)):.0f} rows."
        )


def columns_of(X: Any) -> list[Any] | None:
    """Return a data frame's column names, or None for an array."""
    if isinstance(X, pd.DataFrame):  # narwhals refuses repeated names
        return list(X.columns)
    return nw.from_native(X).columns if nw.dependencies.is_into_dataframe(X) else None


def index_of(X: Any) -> pd.Index:
    """Return a DataFrame's index, or an array's row numbers."""
    return X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(X))


@contextmanager
def all_or_nothing(model: Any) -> Iterator[None]:
    """Put a model back as it was if its fit fails, and the thread settings in any case."""
    before = dict(vars(model))
    try:
        # Cuts that run in threads can restore each other's temporary limits in the wrong order.
        with thread_pools().limit(limits=None):
            yield
    except BaseException:
        model.__dict__ = before
        raise
