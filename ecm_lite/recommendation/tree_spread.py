"""A challenger for steps, flags and large tables: extra trees that say how far they disagree."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import ExtraTreesRegressor


class TreeSpread(RegressorMixin, BaseEstimator):
    """Extra trees. Unlike a Gaussian process, they can learn from every row of a large table.

    Parameters
    ----------
    n_trees : int, default=20
        How many trees to grow.
    random_state : int, optional
        The seed.

    Examples
    --------
    >>> X = np.linspace(-2, 2, 200).reshape(-1, 1)
    >>> trees = TreeSpread(random_state=0).fit(X, np.sign(X[:, 0]))
    >>> mean, std = trees.predict([[1], [0]], return_std=True)
    >>> round(mean[0]), bool(std[1] > std[0])
    (1, True)
    """

    def __init__(self, n_trees: int = 20, random_state: int | None = None) -> None:
        self.n_trees, self.random_state = n_trees, random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Grow the trees."""
        leaf = max(2, len(y) // 5000)  # so that a stored model stays small
        trees = ExtraTreesRegressor(
            self.n_trees, min_samples_leaf=leaf, random_state=self.random_state
        )
        self.trees_ = trees.fit(X, y)
        return self

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """Give the mean of the trees' answers and, if asked, their standard deviation."""
        answers = np.array([tree.predict(X) for tree in self.trees_])
        mean = answers.mean(axis=0)
        return (mean, answers.std(axis=0)) if return_std else mean
