"""Exercises for lesson 12."""

import numpy as np

from ecm_lite.course.exercises.checker import exercise
from ecm_lite.course.exercises.draws import (
    count,
    distinct,
    sizes,
)


@exercise(
    draw=lambda r, n: (distinct(r, n + 1), r.permutation(n + 1)[: n // 2], count(r, n // 2 + 1)),
    edges=[(np.array([0.9, 0.1, 0.5, 0.8, 0.7]), np.array([0, 2]), 2)],
    mistakes={
        "You would pay twice for a row that is already known.": lambda r, known, n: np.argsort(-r)[
            :n
        ],
        "Those are the safest rows. argsort puts the smallest first.": (
            lambda r, known, n: [row for row in np.argsort(r) if row not in known][:n]
        ),
        "Those are positions among the unknown rows. Give positions in the whole pool.": (
            lambda r, known, n: np.argsort(-np.delete(r, known))[:n]
        ),
    },
)
def next_batch(risk: np.ndarray, known: np.ndarray, n: int) -> np.ndarray:
    """Return the n riskiest row numbers that are not in the list `known`, riskiest first."""
    unknown = np.setdiff1d(np.arange(len(risk)), known)
    return unknown[np.argsort(-risk[unknown])[:n]]


@exercise(
    draw=lambda r, n: (
        10 * np.cumsum(r.integers(1, 4, n)),
        r.permutation([1, *sizes(r, n - 1)]),
        count(r, 6),
    ),
    edges=[(np.array([30, 40, 50, 60]), np.array([0.9, 0.5, 0.3, 0.4]), 0.5)],
    mistakes={
        "That is the round. Look up its size.": lambda sizes, mse, goal: np.argmax(mse <= goal),
        "Meeting the goal exactly is enough.": lambda sizes, mse, goal: sizes[mse < goal][0],
    },
)
def cost_to_reach(sizes: np.ndarray, mse: np.ndarray, goal: float) -> int:
    """Return the first number of experiments at which the MSE is at most the goal."""
    return sizes[mse <= goal][0]
