"""Other ways to score a prediction's risk. Their settings were chosen on the tuning sets.

Each takes the training rows, the regressor's out-of-fold predictions for them, and the queries,
and returns one risk for each query. They give no levels.
"""

import warnings
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

Array = np.ndarray


def import_quietly(name: str) -> ModuleType:
    """Import a library without keeping its changes to the warning filters, as crepes makes."""
    with warnings.catch_warnings():
        return import_module(name)


def _forest(leaf: int) -> RandomForestRegressor:
    return RandomForestRegressor(min_samples_leaf=leaf, max_features=0.5, random_state=0)


def _crepes(queries: Array, **fit: Any) -> Array:
    return import_quietly("crepes.extras").DifficultyEstimator().fit(**fit).apply(queries)


def neighbour_distance(X: Array, y: Array, held_out: Array, queries: Array, k: int = 50) -> Array:
    """Average the distance to the nearest rows, on standardised and unclipped features."""
    scale = StandardScaler().fit(X).transform
    return NearestNeighbors(n_neighbors=k).fit(scale(X)).kneighbors(scale(queries))[0].mean(axis=1)


def residual_forest(X: Array, y: Array, held_out: Array, queries: Array, leaf: int = 1) -> Array:
    """Predict the out-of-fold absolute error from the features, with a forest."""
    return _forest(leaf).fit(X, np.abs(y - held_out)).predict(queries)


def crepes_distance(X: Array, y: Array, held_out: Array, queries: Array, k: int = 50) -> Array:
    """Ask crepes for the distance to the neighbours."""
    return _crepes(queries, X=X, k=k)


def crepes_targets(X: Array, y: Array, held_out: Array, queries: Array, k: int = 50) -> Array:
    """Ask crepes for the spread of the neighbours' targets."""
    return _crepes(queries, X=X, y=y, k=k)


def crepes_residuals(X: Array, y: Array, held_out: Array, queries: Array, k: int = 25) -> Array:
    """Ask crepes for the neighbours' out-of-fold errors."""
    return _crepes(queries, X=X, residuals=y - held_out, k=k)


def crepes_variance(X: Array, y: Array, held_out: Array, queries: Array, leaf: int = 1) -> Array:
    """Ask crepes for the variance among trees. Each regressor is lent a forest for it."""
    return _crepes(queries, learner=_forest(leaf).fit(X, y))


def mapie(X: Array, y: Array, held_out: Array, queries: Array, leaf: int = 8) -> Array:
    """Ask MAPIE's residual-normalised score, with a forest, for its interval's relative width."""
    from mapie.conformity_scores import ResidualNormalisedScore

    # Calibration scales all widths alike and cannot change their order, so it gets few rows.
    score = ResidualNormalisedScore(_forest(leaf), split_size=len(y) - 2, random_state=0)
    score.get_signed_conformity_scores(y, held_out, X=X)
    centres, unit = np.zeros((len(queries), 1)), np.ones(1)
    return score.get_estimation_distribution(centres, unit, X=queries).ravel()


PEERS: dict[str, Callable[..., Array]] = {
    peer.__name__: peer
    for peer in (
        neighbour_distance,
        residual_forest,
        crepes_distance,
        crepes_targets,
        crepes_residuals,
        crepes_variance,
        mapie,
    )
}
