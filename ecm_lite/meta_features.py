"""The six meta-features: questions about a prediction that need no true answer.

Each takes a `Neighbourhood` and returns one number for each query.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Neighbourhood:
    """All that a meta-feature may know about n queries. Their true targets are not here.

    Attributes
    ----------
    prediction : ndarray of shape (n,)
        The regressor's prediction for each query, f(x).
    distances : ndarray of shape (n, k)
        The distance to each neighbour, nearest first, d(x, x').
    targets : ndarray of shape (n, k)
        The neighbours' true targets, y'.
    fitted : ndarray of shape (n, k)
        The regressor's predictions for the neighbours, f(x').
    query : ndarray of shape (n, n_features)
        The queries' standardised features.
    challengers, doubts : ndarray of shape (n, n_challengers)
        Empty in the talk's method. The estimator can fill them with the predictions of other
        models, and with their standard deviations (NaN if unstated).

    Examples
    --------
    >>> near = Neighbourhood(
    ...     prediction=np.array([5.0]), distances=np.array([[0.5, 1.5, 1.5]]),
    ...     targets=np.array([[6.0, 2, 7]]), fitted=np.array([[4.0, 2, 8]]))
    >>> near.weights.round(1), near.errors
    (array([[0.6, 0.2, 0.2]]), array([[2., 0., 1.]]))
    >>> average_training_error(near).round(1)
    array([1.4])
    """

    prediction: np.ndarray
    distances: np.ndarray
    targets: np.ndarray
    fitted: np.ndarray
    query: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    challengers: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    doubts: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))

    @property
    def errors(self) -> np.ndarray:
        """The neighbours' training errors, `e' = |f(x') - y'|`."""
        return np.abs(self.fitted - self.targets)

    @property
    def weights(self) -> np.ndarray:
        """Inverse distances that sum to 1. Neighbours at distance zero share all the weight."""
        touching = self.distances == 0
        inverse = 1 / np.where(touching, 1, self.distances)
        any_touching = touching.any(axis=1, keepdims=True)
        inverse = np.where(any_touching, touching, inverse)
        return inverse / inverse.sum(axis=1, keepdims=True)

    def nearest(self, k: int) -> Self:
        """Keep only the k nearest neighbours."""
        return replace(
            self,
            distances=self.distances[:, :k],
            targets=self.targets[:, :k],
            fitted=self.fitted[:, :k],
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Put the queries of several neighbourhoods one after another."""
        names = vars(parts[0])
        return cls(**{name: np.concatenate([vars(part)[name] for part in parts]) for name in names})


MetaFeature = Callable[[Neighbourhood], Any]


def average_distance(near: Neighbourhood) -> np.ndarray:
    """M1: how far away the neighbours are."""
    return near.distances.mean(axis=1)


def average_prediction_distance(near: Neighbourhood) -> np.ndarray:
    """M2: how far the prediction is from the neighbours' predictions."""
    return np.abs(near.prediction[:, None] - near.fitted).mean(axis=1)


def deviation_from_targets(near: Neighbourhood) -> np.ndarray:
    """M3: how far the prediction is from the neighbours' true targets."""
    return np.abs(near.prediction - (near.weights * near.targets).sum(axis=1))


def average_training_error(near: Neighbourhood) -> np.ndarray:
    """M4: how wrong the regressor was on the neighbours."""
    return (near.weights * near.errors).sum(axis=1)


def training_error_variance(near: Neighbourhood) -> np.ndarray:
    """M5: how uneven the regressor's errors on the neighbours are."""
    k = near.errors.shape[1]
    return ((near.errors - average_training_error(near)[:, None]) ** 2).sum(axis=1) / (k - 1)


def target_variability(near: Neighbourhood) -> np.ndarray:
    """M6: how much the neighbours' true targets differ among themselves."""
    return near.targets.var(axis=1, ddof=1)


SIX = (
    average_distance,
    average_prediction_distance,
    deviation_from_targets,
    average_training_error,
    training_error_variance,
    target_variability,
)


def original_features(near: Neighbourhood) -> np.ndarray:
    """The query's own standardised features: the authors' baseline uses these and no more."""
    return near.query


def meta_feature_table(near: Neighbourhood, functions: Sequence[MetaFeature] = SIX) -> pd.DataFrame:
    """Compute meta-features, and name each column after its function.

    Parameters
    ----------
    near : Neighbourhood
        The queries and their neighbours.
    functions : sequence of callables, default=SIX
        Each returns an array of shape (n,), or (n, p) for p numbered columns.

    Returns
    -------
    DataFrame
        One row for each query.

    Examples
    --------
    >>> near = Neighbourhood(
    ...     np.array([5.0]), np.array([[0.5, 1.5, 1.5]]), np.array([[6.0, 2, 7]]),
    ...     np.array([[4.0, 2, 8]]))
    >>> meta_feature_table(near).round(2).iloc[0].tolist()
    [1.17, 2.33, 0.4, 1.4, 1.24, 7.0]
    """
    n = len(near.prediction)
    names, blocks = [], []
    for function in functions:
        name = name_of(function)
        values = np.asarray(function(near), dtype=float)
        if values.ndim not in (1, 2) or len(values) != n or not np.isfinite(values).all():
            raise ValueError(
                f"The meta-feature {name} must return one finite number for each of the {n} "
                f"queries, as near.distances.mean(axis=1) does. It returned shape {values.shape} "
                f"with {np.count_nonzero(~np.isfinite(values))} NaN or infinite values."
            )
        names += [name] if values.ndim == 1 else [f"{name}_{i + 1}" for i in range(values.shape[1])]
        blocks.append(values)
    return pd.DataFrame(np.column_stack(blocks), columns=names)


def sources(near: Neighbourhood, functions: Sequence[MetaFeature]) -> list[MetaFeature]:
    """Give the function behind each column of `meta_feature_table`."""
    widths = [meta_feature_table(near, [function]).shape[1] for function in functions]
    return [each for each, width in zip(functions, widths, strict=True) for _ in range(width)]


def name_of(function: MetaFeature) -> str:
    """Return the name under which a meta-feature's column appears."""
    if isinstance(function, partial):
        return name_of(function.func)
    return getattr(function, "__name__", type(function).__name__)
