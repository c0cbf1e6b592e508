"""Simulated tables for judging the guard: each has ordinary queries, and most have strange ones."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

N_ROWS, N_QUERIES = 300, 200
Draw = Callable[[Generator, int], np.ndarray]
Spoil = Callable[[Generator, np.ndarray], np.ndarray]


def normal(width: int) -> Draw:
    """Draw independent normal columns."""
    return lambda random, n: random.normal(size=(n, width))


def heavy_tailed(width: int) -> Draw:
    """Draw log-normal columns."""
    return lambda random, n: random.lognormal(0, 1.5, (n, width))


def sparse_counts(width: int, share: float) -> Draw:
    """Draw counts, of which about `share` are above zero."""
    return lambda random, n: random.geometric(0.6, (n, width)) * (random.random((n, width)) < share)


def scattered_blanks(random: Generator, n: int) -> np.ndarray:
    """Draw 100 columns, with a blank in one cell of 200."""
    return np.where(random.random((n, 100)) < 0.005, np.nan, random.normal(size=(n, 100)))


def twins(random: Generator, n: int) -> np.ndarray:
    """Draw two columns that are nearly equal."""
    return random.normal(size=(n, 1)) + random.normal(0, [0, 0.05], (n, 2))


def parts_and_total(random: Generator, n: int) -> np.ndarray:
    """Draw four columns, after their sum."""
    parts = random.normal(size=(n, 4))
    return np.c_[parts.sum(axis=1), parts]


def clusters(share: float) -> Draw:
    """Draw a column with clusters at 0 and, for `share` of the rows, at 20, and a normal one."""
    return lambda random, n: np.c_[
        random.normal(20 * (random.random(n) < share), 0.5), random.normal(size=n)
    ]


def ring(random: Generator, n: int) -> np.ndarray:
    """Draw points near a circle."""
    angle = random.uniform(0, 2 * np.pi, n)
    return np.c_[np.cos(angle), np.sin(angle)] + random.normal(0, 0.03, (n, 2))


def _first(*values: float) -> Spoil:
    """Set the first columns to these values."""
    return lambda random, X: np.c_[np.tile(values, (len(X), 1)), X[:, len(values) :]]


def _opposite(random: Generator, X: np.ndarray) -> np.ndarray:
    x = random.uniform(1, 1.6, len(X)) * random.choice([-1, 1], len(X))
    return np.c_[x, -x]


def _any_column(value: float) -> Spoil:
    def spoil(random: Generator, X: np.ndarray) -> np.ndarray:
        chosen = random.integers(X.shape[1], size=(len(X), 1))
        return np.where(np.arange(X.shape[1]) == chosen, value, X)

    return spoil


KINDS: dict[str, tuple[Draw, Spoil | None]] = {
    "x2 = -x1, where training had x2 = x1": (twins, _opposite),
    "A total that is 3 more than its parts": (parts_and_total, lambda _, X: X + 3 * np.eye(5)[0]),
    "Between two clusters": (clusters(0.5), _first(10)),
    "Beyond two clusters": (clusters(0.5), _first(-10)),
    "Between a large and a small cluster": (clusters(0.1), _first(10)),
    "10 deviations out, in one of 200 columns": (normal(200), _any_column(10)),
    "4 deviations out, in each of five columns": (normal(5), _first(4, 4, 4, 4, 4)),
    "A blank that training saw once": (normal(3), _first(np.nan)),
    "The centre of a ring": (ring, _first(0, 0)),
    "A count of 50, in one of 200 sparse columns": (sparse_counts(200, 0.02), _any_column(50)),
    "200 very sparse columns": (sparse_counts(200, 0.005), None),
    "50 heavy-tailed columns": (heavy_tailed(50), None),
    "100 columns with scattered blanks": (scattered_blanks, None),
}


def draw_kind(name: str, seed: int, idle: Draw | None = None) -> tuple[np.ndarray, ...]:
    """Return X, y, ordinary queries and strange ones. The target ignores any `idle` columns.

    Examples
    --------
    >>> [each.shape for each in draw_kind("The centre of a ring", seed=0, idle=normal(3))]
    [(300, 5), (300,), (200, 5), (200, 5)]
    """
    (draw, spoil), random = KINDS[name], np.random.default_rng(seed)
    X, ordinary = draw(random, N_ROWS), draw(random, N_QUERIES)
    strange = spoil(random, draw(random, N_QUERIES)) if spoil else ordinary[:0]
    y = np.nansum(X[:, :5], axis=1) + random.normal(0, 0.25, N_ROWS)
    if spoil and np.isnan(strange).any():
        X[0] = strange[0]
    if idle:
        X, ordinary, strange = (np.c_[e, idle(random, len(e))] for e in (X, ordinary, strange))
    return X, y, ordinary, strange
