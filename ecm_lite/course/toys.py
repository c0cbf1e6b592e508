"""Small synthetic data sets, where the truth is known and a refit is quick."""

import numpy as np
from sklearn.ensemble import RandomForestRegressor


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
