"""Handle the user's regressor and distance, and check what they give back."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from pandas.api.types import is_scalar
from sklearn.base import is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_is_fitted

from ecm_lite.inputs.checks import columns_of
from ecm_lite.inputs.encoding import as_pandas
from ecm_lite.inputs.seeding import fresh_copy

USE_PREFIT = (
    "To keep a trained model, pass prefit=True, and fit the ECM on rows that are new to it."
)


def fit_copy(regressor: Any, X: Any, y: np.ndarray, arguments: dict[str, Any]) -> Any:
    """Fit a fresh copy of a regressor. It gets copies of the rows, as some steps work in place."""
    with _suggesting_an_encoder(X):
        return fresh_copy(regressor).fit(deepcopy(X), y.copy(), **arguments)


def predict(regressor: Any, X: Any) -> np.ndarray:
    """Predict one finite number for each row; shape (n, 1) would broadcast against y."""
    # A trained model cannot be given an encoder any more.
    with nullcontext() if isinstance(regressor, Prefit) else _suggesting_an_encoder(X):
        predictions = np.asarray(regressor.predict(deepcopy(X)))
    if predictions.size != len(X):
        raise ValueError(
            f"The regressor gave shape {predictions.shape} for {len(X)} rows. "
            "An ECM needs one number for each row."
        )
    predictions = predictions.reshape(len(X))
    if (is_bad := ~np.isfinite(predictions)).any():
        labels = as_pandas(X).index[is_bad].tolist()
        raise ValueError(
            f"The regressor predicted NaN or infinity for {len(labels)} rows, such as "
            f"{labels[:5]}. Look for blanks in them, or leave them out."
        )
    return predictions


def take_arguments(arguments: dict[str, Any], positions: Any, n_rows: int) -> dict[str, Any]:
    """Slice the arguments of `fit` that have an entry for each row, and keep the others whole."""
    taken = dict(arguments)
    for name, value in arguments.items():
        is_flat_list = isinstance(value, list | tuple) and all(map(is_scalar, value))
        shape = (len(value),) if is_flat_list else getattr(value, "shape", ())
        is_validation_set = re.search(r"eval_|_val$", name)  # which may have as many rows as X
        if shape[:1] == (n_rows,) and not is_validation_set:
            taken[name] = np.asarray(value)[positions]
    return taken


class Prefit:
    """A trained model, behind a `fit` and a `clone` that leave it alone.

    Unlike scikit-learn's `FrozenEstimator`, it asks nothing of the model but `predict`.
    """

    def __init__(self, model: Any) -> None:
        self.regressor_ = model

    def __sklearn_clone__(self) -> Self:
        return self

    def fit(self, X: Any, y: Any) -> Self:
        """Do nothing."""
        return self

    def predict(self, X: Any) -> Any:
        """Ask the model. An XGBoost Booster takes a table only under another method's name."""
        try:
            return getattr(self.regressor_, "inplace_predict", self.regressor_.predict)(X)
        except NotFittedError as error:
            error.args = (f"{error}\nprefit=True needs a trained model. Fit it, or drop prefit.",)
            raise


def in_the_models_columns(model: Any, X: Any) -> Any:
    """Give a trained model the columns that it names, in its order. Some would go by position."""
    attributes = ["feature_names_in_", "feature_names_", "feature_names", "feature_name"]
    names = next((getattr(model, each) for each in attributes if hasattr(model, each)), None)
    wanted = names() if callable(names) else names
    given = {_spelt(name): name for name in columns_of(X) or []}
    if wanted is None or not any(_spelt(name) in given for name in wanted):
        return X  # one of them has no names of its own
    if missing := [name for name in wanted if _spelt(name) not in given]:
        raise ValueError(f"The model was trained with the columns {missing}. Add them to X.")
    kept = [given[_spelt(name)] for name in wanted]
    return X[kept] if isinstance(X, pd.DataFrame) else nw.from_native(X).select(kept).to_native()


def _spelt(name: Any) -> str:
    return str(name).replace(" ", "_")  # as LightGBM stores it


def check_not_trained(regressor: Any, X: Any, y: np.ndarray, arguments: dict[str, Any]) -> None:
    """Refuse a trained regressor if fitting it again on these rows would give another model."""
    try:
        check_is_fitted(regressor)
    except (NotFittedError, TypeError):
        return
    with suppress(Exception):  # it was trained on other columns, or with other arguments
        again = predict(fit_copy(regressor, X, y, arguments), X)
        if np.allclose(predict(regressor, X), again, rtol=0, atol=1e-6 * again.std()):
            return
    raise ValueError(
        "The regressor is already trained, and fitting it again gives another model. "
        f"{USE_PREFIT} To fit it again on these rows, pass sklearn.clone(regressor)."
    )


def check_regressor(estimator: Any, prefit: bool = False) -> None:
    """Refuse anything but a regressor. Unless it is prefit, it must be able to fit again."""
    has_tags = hasattr(estimator, "__sklearn_tags__") and hasattr(estimator, "get_params")
    is_object = hasattr(estimator, "predict") and not isinstance(estimator, type)
    if not is_object or (has_tags and is_classifier(estimator)):
        raise TypeError(f"Pass a regressor object such as LinearRegression(), not {estimator!r}.")
    if prefit:
        return
    if not hasattr(estimator, "fit") or not hasattr(estimator, "get_params"):
        raise TypeError(f"A {type(estimator).__name__} cannot be fitted again. {USE_PREFIT}")
    parts = [estimator, *estimator.get_params().values()]
    if any(isinstance(part, FrozenEstimator) and hasattr(part, "predict") for part in parts):
        raise ValueError(
            "A FrozenEstimator ignores fit, so it would be scored on its own training rows and "
            f"its errors would look too small. Pass the regressor unfrozen. {USE_PREFIT}"
        )


@contextmanager
def _suggesting_an_encoder(X: Any) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        text = [name for name, column in as_pandas(X).items() if column.dtype.kind in "OT"]
        if text and re.search("string|categor|dtype", str(error)):
            error.args = (
                f"{error}\nIf the cause is the text in {text}, put the regressor in a Pipeline "
                "after OneHotEncoder(handle_unknown='ignore'): a cut may hide a category.",
            )
        raise


@contextmanager
def naming_the_cut(base_size: int) -> Iterator[None]:
    """Add to an error what its user cannot see. The error keeps its type."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, DistanceError):
            note = f"The regressor failed in a rehearsal, where it is fitted on {base_size} rows."
            if re.search(r"\bn_samples|number of samples|n_neighbors|n_splits", str(error)):
                note += " Bring more rows, or pass a splitter with larger bases."
            error.args = (f"{error}\n{note}",)
        raise


class DistanceError(ValueError):
    """The user's distance is unknown, failed, or returned the wrong thing."""


@dataclass
class CheckedDistance:
    """The user's own distance, spared the columns that we add for blanks and unseen values."""

    pairwise: Callable[[np.ndarray, np.ndarray], np.ndarray]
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
            raise DistanceError(f"{form} Yours raised: {error}") from error
        right_shape = lengths.shape == (len(queries), len(points))
        if not (right_shape and np.isfinite(lengths).all() and (lengths >= 0).all()):
            raise DistanceError(form)
        return lengths
