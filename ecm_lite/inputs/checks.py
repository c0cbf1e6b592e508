"""Check the user's data, so that the stages can trust their arguments."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from pandas.api.types import is_scalar
from scipy.sparse import issparse
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from ecm_lite.inputs import traps
from ecm_lite.inputs.arguments import sort_arguments
from ecm_lite.inputs.encoding import Standardiser, as_pandas
from ecm_lite.inputs.regressors import check_regressor
from ecm_lite.inputs.threads import thread_pools
from ecm_lite.rows import Rows

MIN_ROWS = 10


@dataclass
class Layout:
    """What the training table looked like, and how its columns are put on one scale."""

    columns: list[Any] | None
    index: pd.Index
    standardiser: Standardiser

    def checked(self, model: Any, X: Any) -> Any:
        """Return queries as a data frame or a 2-D array, if they have the training columns."""
        X = _check_features(X)
        if self.columns and (columns := _columns_of(X)):
            _check_columns(columns, self.columns)
        return validate_data(model, X, reset=False, skip_check_array=True)

    def rows(self, X: Any) -> Rows:
        """Encode checked rows for the stages."""
        return Rows(X, *self.standardiser.encode(X))


def training_rows(
    model: Any, X: Any, y: Any, groups: Any, fit_params: dict[str, Any]
) -> tuple[Rows, Layout]:
    """Check and encode the arguments of `fit`."""
    check_regressor(model.estimator)
    traps.warn_if_reordered(X, y, stacklevel=4)
    X = validate_data(model, _check_features(X), skip_check_array=True)
    y = _check_target(y, len(X)).copy()
    layout = Layout(_columns_of(X), index_of(X), Standardiser().fit(X))
    per_row, shared = sort_arguments(model.estimator, fit_params, groups, len(y))
    return replace(layout.rows(X), y=y, per_row=per_row, shared=shared), layout


def warn_of_traps(model: Any, rows: Rows, groups: Any) -> None:
    """Tell the user of anything in a finished fit that will make its levels mislead."""
    notes = traps.table_traps(rows.X, rows.y, groups, model._layout.standardiser.text_)
    notes.append(traps.lost_fit_note(model.estimator, deepcopy(rows.X), model._model.predictions))
    for note in filter(None, notes):
        warnings.warn(note, stacklevel=3)


def _columns_of(X: Any) -> list[Any] | None:
    if isinstance(X, pd.DataFrame):  # narwhals refuses repeated names
        return list(X.columns)
    return nw.from_native(X).columns if nw.dependencies.is_into_dataframe(X) else None


def _check_features(X: Any) -> Any:
    if issparse(X) or (isinstance(X, pd.DataFrame) and hasattr(X, "sparse")):
        raise TypeError("Sparse X is not supported. If it fits in memory, make it dense first.")
    if hasattr(X, "collect_schema") and not hasattr(X, "shape"):
        raise TypeError("X is a lazy frame, which has no rows yet. Pass X.collect().")
    if _columns_of(X) is None:
        X = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    table = as_pandas(X)
    if table.empty:
        raise ValueError(f"X has shape {X.shape}. Pass at least one row and one column.")
    objects = table.loc[:, table.dtypes == np.dtype(object)]
    if not objects.map(is_scalar).all(axis=None):
        raise TypeError("Each cell of the X argument must be one string or number, not a list.")
    if (infinite := table.isin([np.inf, -np.inf]).any()).any():
        raise ValueError(
            f"X holds infinity in the columns {list(infinite.index[infinite])}. "
            "Correct those cells, or replace them with NaN."
        )
    return X


def _check_columns(given: list[Any], fitted: list[Any]) -> None:
    if given == fitted:
        return
    missing = [column for column in fitted if column not in given]
    extra = [column for column in given if column not in fitted]
    fault = f"missing {missing}, unexpected {extra}" if missing or extra else "in another order"
    raise ValueError(f"The columns of X differ from those at fit: {fault}. Pass X[{fitted}].")


def _check_target(y: Any, n_rows: int) -> np.ndarray:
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
    if n_rows < MIN_ROWS:
        raise ValueError(f"An ECM needs at least {MIN_ROWS} rows, but got n_samples={n_rows}.")
    return y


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
