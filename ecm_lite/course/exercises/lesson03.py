"""Exercises for lesson 03."""

import numpy as np

from ecm_lite.course.exercises.checker import exercise

X = np.array([[9.0, 12], [3, 4], [0, 1], [6, 8]])


@exercise(
    cases=[(X, np.zeros(2), 2), (X, np.array([3.0, 0]), 3)],
    mistakes={
        "Sort the distances first: the first k rows are not the nearest.": (
            lambda X, query, k: np.linalg.norm(X - query, axis=1)[:k].mean()
        ),
        "That averages over all rows. Keep the k nearest.": (
            lambda X, query, k: np.linalg.norm(X - query, axis=1).mean()
        ),
        "Those are squared distances. Take the square root before you average.": (
            lambda X, query, k: np.sort(((X - query) ** 2).sum(axis=1))[:k].mean()
        ),
        "That is the sum. Divide by k.": (
            lambda X, query, k: np.sort(np.linalg.norm(X - query, axis=1))[:k].sum()
        ),
    },
)
def m1(X: np.ndarray, query: np.ndarray, k: int) -> float:
    """Return the mean Euclidean distance from the query to its k nearest rows of X."""
    distances = np.linalg.norm(X - query, axis=1)
    return np.sort(distances)[:k].mean()


@exercise(
    cases=[(X, np.array([10.0, 0]))],
    mistakes={
        "Each column needs its own mean and spread: pass axis=0.": (
            lambda X, query: (query - X.mean()) / X.std()
        ),
        "Subtract the columns' means first.": lambda X, query: query / X.std(axis=0),
        "Use the mean and spread of the training rows X, not of the query.": (
            lambda X, query: (query - query.mean()) / query.std()
        ),
    },
)
def standardise(X: np.ndarray, query: np.ndarray) -> np.ndarray:
    """Return the query in standard deviations from the mean of the training rows X."""
    return (query - X.mean(axis=0)) / X.std(axis=0)
