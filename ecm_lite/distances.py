"""What "near" means for each kind of regressor."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVR, NuSVR
from sklearn.utils import check_array

Pairwise = Callable[[np.ndarray, np.ndarray], np.ndarray]
ENOUGH_ROWS = 3  # one or two rows may be mistakes, so the guard believes nothing that only they say


@dataclass
class Distance:
    """A distance, written as "move the rows to these points, then use a ruler".

    Attributes
    ----------
    name : {"euclidean", "coefficients", "importances", "kernel", "custom"}
        Which kind it is.
    weights : ndarray or None
        How much each standardised input of the regressor is stretched.
    """

    name: str
    weights: np.ndarray | None = None
    steps: list[Any] = field(default_factory=list)
    pairwise: Pairwise | None = None

    def points(self, X: Any, standardised: np.ndarray) -> np.ndarray:
        """Place rows in the space where their neighbours are found."""
        if self.weights is None:
            return standardised
        return np.nan_to_num(_through(self.steps, X)) * self.weights

    def from_ruler(self, length: np.ndarray) -> np.ndarray:
        """Turn straight-line lengths between points into distances. The order never changes."""
        if self.name == "kernel":
            return np.sqrt(-2 * np.expm1(-(length**2)))  # sqrt(2 - 2 K) for the RBF kernel K
        return length


def fit_distance(distance: str | Pairwise, regressor: Any, X: Any) -> Distance:
    """Choose the distance for a regressor that was fitted on X.

    Parameters
    ----------
    distance : {"auto", "euclidean"} or callable
        "auto" weights a linear model's features by coefficient and a forest's by importance, uses
        the kernel's own distance for an RBF SVR, and is Euclidean otherwise. A callable takes two
        arrays of standardised rows and returns the matrix of distances between them.
    regressor : fitted regressor
        Pipelines, target transformers and searches are looked through.
    X : DataFrame or ndarray
        The regressor's training rows.

    Returns
    -------
    Distance

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    >>> fit_distance("auto", LinearRegression().fit(X, 3 * X[:, 0]), X).weights.round(2)
    array([1.41, 0.  ])
    """
    if callable(distance):
        return Distance("custom", pairwise=distance)
    steps, core = _unwrap(regressor)
    is_rbf = isinstance(core, SVR | NuSVR) and core.kernel == "rbf"
    importances = getattr(core, "feature_importances_", None)
    if distance == "euclidean" or not (is_rbf or importances is not None or hasattr(core, "coef_")):
        return Distance("euclidean")
    inputs = _through(steps, X)
    if issparse(inputs):
        return Distance("euclidean")

    as_array = FunctionTransformer(partial(check_array, dtype=float, ensure_all_finite=False))
    scaler = StandardScaler().fit(inputs := as_array.transform(inputs))
    steps = [*steps, as_array, scaler]
    if is_rbf:
        return Distance("kernel", np.sqrt(_gamma(core, inputs)) * scaler.scale_, steps)
    strengths = np.abs(np.ravel(core.coef_ if importances is None else importances))
    if len(strengths) != inputs.shape[1] or not np.nan_to_num(strengths).any():
        return Distance("euclidean")  # the regressor has no opinion on its inputs
    if importances is None:
        name, weights = "coefficients", np.nan_to_num(strengths * scaler.scale_)
    else:
        name, weights = "importances", np.sqrt(strengths)
    return Distance(name, weights / np.sqrt(np.mean(weights**2)), steps)


def usual_spread(values: np.ndarray) -> float:
    """Measure how far values stray from their median, leaving out the wildest 5%. 0 if constant."""
    gaps = np.sort(np.abs(values - np.median(values)))
    gaps = gaps[gaps > 1e-14 * np.abs(np.median(values))]  # so that a rare 0/1 flag has a spread
    if len(gaps) < ENOUGH_ROWS:
        return 0.0
    return float(gaps[min(int(0.95 * (len(gaps) - 1)), len(gaps) - ENOUGH_ROWS)])


def _unwrap(model: Any) -> tuple[list[Any], Any]:
    """Return the transformers that X passes through, and the regressor at the end."""
    if isinstance(model, Pipeline):
        inner_steps, core = _unwrap(model[-1])
        steps = [step for _, step in model.steps[:-1] if hasattr(step, "transform")]
        return steps + inner_steps, core
    for wrapped in ("regressor_", "best_estimator_"):
        if hasattr(model, wrapped):
            return _unwrap(getattr(model, wrapped))
    return [], model


def _through(steps: list[Any], X: Any) -> Any:
    X = deepcopy(X)  # a step may work in place
    for step in steps:
        X = step.transform(X)
    return X


def _gamma(svr: SVR, inputs: np.ndarray) -> float:
    if svr.gamma == "scale":
        return 1 / (inputs.shape[1] * (inputs.var() or 1))
    return 1 / inputs.shape[1] if svr.gamma == "auto" else svr.gamma
