"""Other ways to score a prediction's risk. Their settings were chosen on the tuning sets.

Each takes what is `Given`, and one setting, and returns a risk for each query. They give no levels.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from ecm_lite.recommendation.gaussian_process import expected_gap
from ecm_lite.recommendation.noisy_process import NoisyProcess

Array = np.ndarray
OPTIONAL = ("mapie", "quantile_forest")  # each needs the library of its name


@dataclass
class Given:
    """The training rows and the queries, with the regressor's predictions for each."""

    X: Array
    y: Array
    held_out: Array  # out of fold
    queries: Array
    prediction: Array

    def standardised(self) -> tuple[Array, Array]:
        """Return the training rows and the queries, on the scale of the former."""
        scaler = StandardScaler().fit(self.X)
        return scaler.transform(self.X), scaler.transform(self.queries)


def import_quietly(name: str) -> ModuleType:
    """Import a library without keeping its changes to the warning filters, as crepes makes."""
    with warnings.catch_warnings():
        return import_module(name)


def _forest(leaf: int) -> RandomForestRegressor:
    return RandomForestRegressor(min_samples_leaf=leaf, max_features=0.5, random_state=0)


def _crepes(queries: Array, **fit: Any) -> Array:
    return import_quietly("crepes.extras").DifficultyEstimator().fit(**fit).apply(queries)


def neighbour_distance(given: Given, k: int = 50) -> Array:
    """Average the distance to the nearest rows, on standardised and unclipped features."""
    X, queries = given.standardised()
    return NearestNeighbors(n_neighbors=k).fit(X).kneighbors(queries)[0].mean(axis=1)


def residual_forest(given: Given, leaf: int = 1) -> Array:
    """Predict the out-of-fold absolute error from the features, with a forest."""
    return _forest(leaf).fit(given.X, np.abs(given.y - given.held_out)).predict(given.queries)


def crepes_distance(given: Given, k: int = 50) -> Array:
    """Ask crepes for the distance to the neighbours."""
    return _crepes(given.queries, X=given.X, k=k)


def crepes_targets(given: Given, k: int = 50) -> Array:
    """Ask crepes for the spread of the neighbours' targets."""
    return _crepes(given.queries, X=given.X, y=given.y, k=k)


def crepes_residuals(given: Given, k: int = 50) -> Array:
    """Ask crepes for the neighbours' out-of-fold errors."""
    return _crepes(given.queries, X=given.X, residuals=given.y - given.held_out, k=k)


def crepes_variance(given: Given, leaf: int = 1) -> Array:
    """Ask crepes for the variance among trees. Each regressor is lent a forest for it."""
    return _crepes(given.queries, learner=_forest(leaf).fit(given.X, given.y))


def mapie(given: Given, leaf: int = 8) -> Array:
    """Ask MAPIE's residual-normalised score, with a forest, for its interval's relative width."""
    from mapie.conformity_scores import ResidualNormalisedScore

    # Calibration scales all widths alike and cannot change their order, so it gets few rows.
    score = ResidualNormalisedScore(_forest(leaf), split_size=len(given.y) - 2, random_state=0)
    score.get_signed_conformity_scores(given.y, given.held_out, X=given.X)
    centres, unit = np.zeros((len(given.queries), 1)), np.ones(1)
    return score.get_estimation_distribution(centres, unit, X=given.queries).ravel()


def gaussian_process(given: Given, leaf: int = 20) -> Array:
    """Give the expected error under a Gaussian process whose noise depends on the features."""
    (X, queries), centre, scale = given.standardised(), given.y.mean(), given.y.std()
    process = NoisyProcess(n_trees=100, leaf=leaf, steps=30, random_state=0)
    mean, std = process.fit(X, (given.y - centre) / scale).predict(queries, return_std=True)
    return expected_gap(centre + scale * mean - given.prediction, scale * std)


def extra_trees_gap(given: Given, leaf: int = 3) -> Array:
    """Give the disagreement with extra trees: the expected error under their mean and spread."""
    trees = ExtraTreesRegressor(min_samples_leaf=leaf, random_state=0).fit(given.X, given.y)
    opinions = np.array([tree.predict(given.queries) for tree in trees])
    return expected_gap(opinions.mean(axis=0) - given.prediction, opinions.std(axis=0))


def quantile_forest(given: Given, leaf: int = 3) -> Array:
    """Give the expected error under a quantile regression forest's distribution of the target."""
    from quantile_forest import RandomForestQuantileRegressor

    forest = RandomForestQuantileRegressor(
        min_samples_leaf=leaf, max_samples_leaf=None, random_state=0
    )
    quantiles = forest.fit(given.X, given.y).predict(given.queries, list(np.arange(0.01, 1, 0.02)))
    return np.abs(quantiles - given.prediction[:, None]).mean(axis=1)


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
        gaussian_process,
        extra_trees_gap,
        quantile_forest,
    )
}
