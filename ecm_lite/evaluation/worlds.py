"""Simulated worlds, in which the true mean and noise of every row are known."""

from collections.abc import Callable

import numpy as np

N_ROWS = 900
Shape = Callable[[np.ndarray], np.ndarray | float]


def _smooth(X: np.ndarray) -> np.ndarray:
    return 2 * np.sin(1.5 * X[:, 0]) + X[:, 1] * X[:, 2] + 0.5 * X[:, 3] ** 2


def _stepped(X: np.ndarray) -> np.ndarray:
    return 3.0 * (X[:, 0] > 0.3) + 2 * (X[:, 1] > -0.5) * (X[:, 2] > 0) + np.floor(X[:, 3])


# The number of features, the mean, and the noise's standard deviation.
WORLDS: dict[str, tuple[int, Shape, Shape]] = {
    "smooth": (4, _smooth, lambda X: 0.3),
    "stepped": (4, _stepped, lambda X: 0.3),
    "noise that varies": (4, _smooth, lambda X: 0.4 * np.exp(0.8 * X[:, 1])),
    "idle features": (12, _smooth, lambda X: 0.2 + 0.6 * (X[:, 4] > 0.5)),
}


def draw_world(name: str, seed: int) -> tuple[np.ndarray, ...]:
    """Return X, y, and each row's true mean and noise.

    Examples
    --------
    >>> X, y, mean, noise = draw_world("smooth", seed=1)
    >>> X.shape, float((y - mean).std().round(1))
    ((900, 4), 0.3)
    """
    width, mean, noise = WORLDS[name]
    random = np.random.default_rng([seed, list(WORLDS).index(name)])
    X = random.normal(size=(N_ROWS, width)) + 0.4 * random.normal(size=(N_ROWS, 1))
    return X, random.normal(mean(X), noise(X)), np.asarray(mean(X)), noise(X) + np.zeros(N_ROWS)
