"""What "near" means for each kind of regressor."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR, NuSVR

from ecm_lite.inputs.encoding import as_pandas
from ecm_lite.inputs.regressors import CheckedDistance, DistanceError
from ecm_lite.inputs.table import Table

Pairwise = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass
class Distance:
    """A distance, written as "move the rows to these points, and measure straight lines".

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

    def points(self, rows: Table) -> np.ndarray:
        """Place rows in the space where their neighbours are found."""
        if self.weights is None:
            return rows.standardised
        return np.nan_to_num(_through(self.steps, rows.X)) * self.weights

    def from_euclidean(self, length: np.ndarray) -> np.ndarray:
        """Turn straight-line lengths between points into distances. The order never changes."""
        if self.name == "kernel":
            return np.sqrt(-2 * np.expm1(-(length**2)))  # sqrt(2 - 2 K) for the RBF kernel K
        return length


def distance_for_table(distance: str | Pairwise, rows: Table) -> str | Pairwise:
    """With text, dates or ids, "auto" is Euclidean, since only our encoding knows their roles."""
    encoder = rows.standardiser.encoder
    if callable(distance):
        return CheckedDistance(distance, len(encoder.measured), sum(encoder.n_blanks > 0))
    has_roles = encoder.text or encoder.horizons or encoder.ids
    return "euclidean" if has_roles and distance == "auto" else distance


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
    if distance == "euclidean":
        return Distance("euclidean")
    if distance != "auto":
        raise DistanceError(
            f"distance must be 'auto', 'euclidean' or a function. Got {distance!r}."
        )
    steps, core = _unwrap(regressor)
    is_rbf = isinstance(core, SVR | NuSVR) and core.kernel == "rbf"
    strengths: Any
    name, strengths = "importances", getattr(core, "feature_importances_", None)
    if strengths is None:
        name, strengths = "coefficients", getattr(core, "coef_", None)
    if strengths is None and not is_rbf:
        return Distance("euclidean")
    inputs = _through(steps, X)
    if issparse(inputs):
        return Distance("euclidean")

    inputs = _as_floats(inputs)
    scaler = StandardScaler().fit(np.where(np.isnan(inputs).all(axis=0), 0, inputs))
    steps = [*steps, _Scaling(scaler.mean_, scaler.scale_)]
    if is_rbf:
        return Distance("kernel", np.sqrt(_gamma(core, inputs)) * scaler.scale_, steps)
    strengths = np.nan_to_num(np.abs(np.ravel(strengths)))
    if len(strengths) != inputs.shape[1] or not strengths.any():
        return Distance("euclidean")  # the regressor has no opinion on its inputs
    if name == "coefficients":
        weights = np.nan_to_num(strengths * scaler.scale_)  # the effect of one standard deviation
    else:
        weights = np.sqrt(strengths)
    return Distance(name, weights / np.sqrt(np.mean(weights**2)), steps)


@dataclass
class _Scaling:
    """What a fitted StandardScaler does, without its slow checks."""

    means: np.ndarray
    deviations: np.ndarray

    def transform(self, X: Any) -> np.ndarray:
        return (_as_floats(X) - self.means) / self.deviations


def _as_floats(X: Any) -> np.ndarray:
    return as_pandas(X).to_numpy(dtype=float, na_value=np.nan)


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
