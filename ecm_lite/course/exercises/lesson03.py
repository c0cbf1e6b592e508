"""Exercises for lesson 03."""

import numpy as np

from ecm_lite.course.exercises.draws import Random, count, numbers
from ecm_lite.course.exercises.exercise import exercise


def _training_and_rows(r: Random, n: int) -> tuple[np.ndarray, np.ndarray]:
    X = numbers(r, (n, 1 + n % 3))
    X *= r.choice([1 / 64, 1, 1, 100])  # spreads far below 1, and far above
    is_constant = r.random(X.shape[1]) < 0.3
    X[:, is_constant] = X[0, is_constant]
    return X, numbers(r, (count(r, 3), X.shape[1]))


def _scaled(X: np.ndarray, rows: np.ndarray, spread: np.ndarray) -> np.ndarray:
    return (rows - X.mean(axis=0)) / np.where(spread == 0, 1, spread)


@exercise(
    draw=_training_and_rows,
    edges=[
        (np.array([[1.0], [5]]), np.array([[7.0]])),
        (np.array([[0], [4]]), np.array([[1]])),  # integers
        (np.array([[0], [2e-5]]), np.array([[1.0]])),
    ],
    conventions={
        "Only a convention differs: that spread divides by n - 1, as in pandas. We use ddof=0.": (
            lambda X, rows: _scaled(X, rows, X.std(axis=0, ddof=1))
        ),
    },
    mistakes={
        "A column that never varies comes out as inf or nan. Its spread is zero.": (
            lambda X, rows: (rows - X.mean(axis=0)) / X.std(axis=0)
        ),
        "Use the mean and the spread of the training rows X, not those of the new rows.": (
            lambda X, rows: _scaled(rows, rows, rows.std(axis=0))
        ),
        "Those use one mean and one spread for the whole table. Each column needs its own.": (
            lambda X, rows: (rows - X.mean()) / (X.std() or 1)
        ),
    },
)
def scale_like(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Standardise `rows` by the training rows X. A column that is constant in X is only centred.

    The spread is NumPy's standard deviation, which divides by n.
    """
    spread = X.std(axis=0)
    return (rows - X.mean(axis=0)) / np.where(spread == 0, 1, spread)


def _pick(distances: np.ndarray, k: int, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return order[:k], distances[order[:k]]


def _lengths(X: np.ndarray, query: np.ndarray) -> np.ndarray:
    return np.linalg.norm(X - query, axis=1)


def _order(distances: np.ndarray) -> np.ndarray:
    return np.argsort(distances.round(9), kind="stable")


@exercise(
    draw=lambda r, n: (numbers(r, (n, 1 + n % 3)), numbers(r, 1 + n % 3), count(r, n)),
    edges=[
        (np.array([[0.1], [0.3], [5], [6]]), np.array([0.2]), 1),  # in floats, 0.3 is nearer
        (np.array([[1 + 1e-9], [1], [5], [6]]), np.array([0.0]), 1),
        (np.array([[1 + 1e-10], [1], [5], [6]]), np.array([0.0]), 1),
    ],
    mistakes={
        "Distances that differ only after 9 decimals must tie. In your order they do not.": (
            lambda X, q, k: _pick(_lengths(X, q), k, np.argsort(_lengths(X, q), kind="stable"))
        ),
        "In your order, distances tie that should not. Keep 9 decimals when you sort.": (
            lambda X, q, k: _pick(_lengths(X, q), k, _order(_lengths(X, q).round(6)))
        ),
        "Those are squared distances. Take the square root.": (
            lambda X, q, k: _pick(_lengths(X, q) ** 2, k, _order(_lengths(X, q)))
        ),
        "The two parts are swapped: the row numbers come first.": (
            lambda X, q, k: _pick(_lengths(X, q), k, _order(_lengths(X, q)))[::-1]
        ),
        "The rows are right. Return only their distances, in the same order.": (
            lambda X, q, k: (_order(_lengths(X, q))[:k], _lengths(X, q))
        ),
    },
)
def nearest(X: np.ndarray, query: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return (row numbers, distances) of the k rows of X nearest to the query, nearest first.

    Distances that are equal when rounded to 9 decimals are tied, and the earlier row wins.
    (np.argsort keeps ties in order only with kind="stable".)
    """
    distances = np.linalg.norm(X - query, axis=1).round(9)
    rows = np.argsort(distances, kind="stable")[:k]
    return rows, distances[rows]
