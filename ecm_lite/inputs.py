"""The package's edge: check what users bring, so that the stages can trust their arguments."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_scalar
from scipy.sparse import issparse
from sklearn.base import clone, is_classifier
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_array, check_random_state, column_or_1d, validate_data

MIN_ROWS = 10
THIN_CLASS = 10


def check_features(model: Any, X: Any, *, reset: bool) -> Any:
    """Return X as a DataFrame or a 2-D array, with the columns that `model` was fitted on."""
    if issparse(X) or (isinstance(X, pd.DataFrame) and hasattr(X, "sparse")):
        raise TypeError("Sparse X is not supported. If it fits in memory, make it dense first.")
    if not isinstance(X, pd.DataFrame):
        X = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    elif X.empty:
        raise ValueError(f"X has shape {X.shape}. Pass at least one row and one column.")
    columns = list(X.columns) if isinstance(X, pd.DataFrame) else None
    if reset:
        model._columns = columns
    elif columns and model._columns:
        _check_columns(columns, model._columns)
    validate_data(model, X, reset=reset, skip_check_array=True)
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


def seeded(estimator: Any, seed: int) -> Any:
    """Clone an estimator, and give `seed` to each of its parts that has none."""
    unseeded = [
        name
        for name, value in estimator.get_params().items()
        if name.split("__")[-1] == "random_state" and value is None
    ]
    return clone(estimator).set_params(**dict.fromkeys(unseeded, seed))


def check_seed(random_state: Any) -> int:
    """Settle on one whole number, so that `retune` repeats what `fit` drew."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def check_settings(model: Any) -> None:
    """Refuse bad parameters before any time is spent on fitting."""

    def require(name: str, valid: bool, form: str) -> None:
        if not valid:
            raise ValueError(f"{name} must be {form}. Got {getattr(model, name)!r}.")

    def is_list_of(values: Any, method: str) -> bool:
        return isinstance(values, list | tuple) and all(hasattr(each, method) for each in values)

    for name in ("n_neighbors", "max_neighbors"):  # M5 and M6 divide by k - 1
        k = getattr(model, name)
        require(
            name, isinstance(k, Integral) and int(k) > 1, "a whole number of at least 2, like 5"
        )
    check_cutoffs(model.cutoffs)
    require(
        "distance",
        callable(model.distance) or model.distance in ("auto", "euclidean"),
        "'auto', 'euclidean' or a function of two arrays of rows",
    )
    require(
        "assessor",
        model.assessor in ("forest", "svm")
        or (hasattr(model.assessor, "predict") and not isinstance(model.assessor, type)),
        "'forest', 'svm' or a scikit-learn estimator such as LogisticRegression()",
    )
    require("guard", model.guard in (True, False), "True or False")
    functions = model.meta_feature_functions
    require(
        "meta_feature_functions",
        functions is None or (is_list_of(functions, "__call__") and len(functions) > 0),
        "a list of functions, such as [*SIX, my_function]",
    )
    require("challengers", is_list_of(model.challengers, "predict"), "a list of regressors")


def check_cutoffs(cutoffs: Any) -> None:
    """Refuse anything but two shares in rising order."""
    try:
        lower, upper = cutoffs
        valid = 0 < lower <= upper <= 1
    except (TypeError, ValueError):
        valid = False
    if not valid:
        raise ValueError(
            "cutoffs must be two shares above 0 and at most 1, the smaller first, "
            f"such as (0.80, 0.95). Got {cutoffs!r}."
        )


def check_cuts(cuts_by_splitter: list[list[Any]], k: int, n_rows: int) -> int:
    """Refuse cuts that leak or cannot supply k neighbours. Return the smallest base's size."""
    cuts = [cut for each in cuts_by_splitter for cut in each]
    if not cuts:
        raise ValueError("The splitter made no cuts. Leave splitter=None to use the default.")
    if any(np.isin(validation, base).any() for base, validation in cuts):
        raise ValueError("The splitter put a row on both sides of a cut. Keep the two apart.")
    smallest = min(len(base) for base, _ in cuts)
    if smallest < k:
        raise ValueError(
            f"n_neighbors={k}, but the smallest base has only {smallest} rows. Lower n_neighbors, "
            f"or bring at least {int(np.ceil(n_rows * k / max(smallest, 1)))} rows."
        )
    return smallest


def warn_if_thin(labels: np.ndarray) -> None:
    """Warn when the assessor has too few examples of the worst label to learn from."""
    worst = np.count_nonzero(labels == labels.max())
    if worst < THIN_CLASS:
        warnings.warn(
            f"Only {worst} rehearsed errors have the worst label, too few to learn it well. "
            "Bring more rows, or lower the upper cut-off.",
            stacklevel=4,
        )


def index_of(X: Any) -> pd.Index:
    """Return a DataFrame's index, or an array's row numbers."""
    return X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(X))


def take(data: Any, rows: np.ndarray) -> Any:
    """Select rows by position, never by index label."""
    return data.iloc[rows] if hasattr(data, "iloc") else np.asarray(data)[rows]


def take_params(params: dict[str, Any], rows: np.ndarray, n_rows: int) -> dict[str, Any]:
    """Slice those fit parameters, such as sample_weight, that have one entry for each row."""
    return {
        name: take(value, rows) if np.shape(value)[:1] == (n_rows,) else value
        for name, value in params.items()
    }


def predict_flat(model: Any, X: Any) -> np.ndarray:
    """Predict one finite number for each row; shape (n, 1) would broadcast against y."""
    predictions = np.asarray(model.predict(X)).reshape(len(X))
    if not np.isfinite(predictions).all():
        raise ValueError("The regressor predicted NaN or infinity. Check it on its own first.")
    return predictions


@contextmanager
def naming_the_cure(X: Any) -> Iterator[None]:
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


@contextmanager
def all_or_nothing(model: Any) -> Iterator[None]:
    """Put a model back as it was if its fit fails or is interrupted."""
    before = dict(vars(model))
    try:
        yield
    except BaseException:
        model.__dict__ = before
        raise
