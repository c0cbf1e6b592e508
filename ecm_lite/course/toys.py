"""Small synthetic data sets, where the truth is known and a refit is quick."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from ecm_lite.meta_features import Neighbourhood
from ecm_lite.neighbours import NeighbourSearch


def small_forest(seed: int = 0) -> RandomForestRegressor:
    """Make a 30-tree forest, quick enough to refit under a slider."""
    return RandomForestRegressor(n_estimators=30, random_state=seed)


def true_line(x: np.ndarray) -> np.ndarray:
    """Give the noise-free target of `gap_data`."""
    return 2 * x + 1


def gap_data(gap: float = 3, noise: float = 1, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Draw 150 noisy points on a line, from x = 0 to 10, with none in a gap around x = 5.

    Examples
    --------
    >>> X, y = gap_data()
    >>> X.shape, bool((abs(X - 5) < 1.5).any())
    ((150, 1), False)
    """
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10 - gap, 150)
    x = np.where(x > 5 - gap / 2, x + gap, x)
    return x.reshape(-1, 1), true_line(x) + random.normal(0, noise, len(x))


def cloud_data(seed: int = 0, n_rows: int = 200) -> tuple[np.ndarray, np.ndarray]:
    """Draw a tilted cloud of 2-D points, whose target is noisy in the band 0.5 < x1 < 1.5."""
    random = np.random.default_rng(seed)
    x1 = random.uniform(-3, 3, n_rows)
    x2 = 0.5 * x1 + random.uniform(-1.3, 1.3, n_rows)
    noise = np.where(np.abs(x1 - 1) < 0.5, 3, 0.3)
    return np.column_stack([x1, x2]), 2 * x1 + x2 + random.normal(0, noise)


def look_around(
    model: Any, X: np.ndarray, y: np.ndarray, queries: Any, k: int = 5
) -> tuple[Neighbourhood, np.ndarray]:
    """Return the 1-D queries' `Neighbourhood` and its rows, with distances in x's own units."""
    queries = np.reshape(queries, (-1, 1))
    distances, found = NeighbourSearch(X, k).find(queries)
    return Neighbourhood(
        model.predict(queries), distances, y[found], model.predict(X)[found]
    ), found
