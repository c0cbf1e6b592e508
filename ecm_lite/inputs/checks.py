"""Check the user's data, so that the stages can trust their arguments."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_scalar
from scipy.sparse import issparse
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from ecm_lite.inputs.encoding import Standardiser
from ecm_lite.rows import Rows

MIN_ROWS = 10


@dataclass
class Layout:
    """What the training table looked like, and how its columns are put on one scale."""

    columns: list[Any] | None
    index: pd.Index
    standardiser: Standardiser

    def checked(self, model: Any, X: Any) -> Any:
        """Return queries as a DataFrame or a 2-D array, if they have the training columns."""
        X = _check_features(X)
        if self.columns and isinstance(X, pd.DataFrame):
            _check_columns(list(X.columns), self.columns)
        return validate_data(model, X, reset=False, skip_check_array=True)

    def rows(self, X: Any, *known: Any) -> Rows:
        """Encode checked rows for the stages."""
        return Rows(X, self.standardiser.transform(X), *known)

    def unseen(self, X: Any) -> pd.DataFrame:
        """Mark the cells of X that hold something which training never showed."""
        return pd.DataFrame(self.standardiser.unseen(X), columns=self.columns)


def training_rows(model: Any, X: Any, y: Any, fit_params: dict[str, Any]) -> tuple[Rows, Layout]:
    """Check and encode the arguments of `fit`."""
    X = validate_data(model, _check_features(X), skip_check_array=True)
    y = check_target(y, len(X)).copy()
    columns = list(X.columns) if isinstance(X, pd.DataFrame) else None
    layout = Layout(columns, index_of(X), Standardiser().fit(X))
    per_row = {
        name: np.asarray(value)
        for name, value in fit_params.items()
        if np.shape(value)[:1] == (len(y),)
    }
    return layout.rows(X, y, per_row), layout


def _check_features(X: Any) -> Any:
    if issparse(X) or (isinstance(X, pd.DataFrame) and hasattr(X, "sparse")):
        raise TypeError("Sparse X is not supported. If it fits in memory, make it dense first.")
    if not isinstance(X, pd.DataFrame):
        X = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    elif X.empty:
        raise ValueError(f"X has shape {X.shape}. Pass at least one row and one column.")
    table = pd.DataFrame(X)
    if not table.loc[:, table.dtypes == np.dtype(object)].map(is_scalar).all(axis=None):
        raise TypeError("Each cell of the X argument must be one string or number, not a list.")
    infinite = np.isinf(table.select_dtypes("floating").astype(float)).any()
    if infinite.any():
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


def check_target(y: Any, n_rows: int) -> np.ndarray:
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
    """Put a model back as it was if its fit fails or is interrupted."""
    before = dict(vars(model))
    try:
        yield
    except BaseException:
        model.__dict__ = before
        raise
