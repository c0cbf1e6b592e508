"""Exercises for lesson 12."""

import numpy as np

from ecm_lite.course.exercises.checker import exercise


@exercise(
    cases=[(np.array([0.9, 0.1, 0.5, 0.8, 0.7]), np.array([0, 2]), 2)],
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
    cases=[(np.array([30, 40, 50, 60]), np.array([0.9, 0.5, 0.3, 0.4]), 0.5)],
    mistakes={
        "That is the round. Look up its size.": lambda sizes, mse, goal: np.argmax(mse <= goal),
        "Meeting the goal exactly is enough.": lambda sizes, mse, goal: sizes[mse < goal][0],
    },
)
def cost_to_reach(sizes: np.ndarray, mse: np.ndarray, goal: float) -> int:
    """Return the first number of experiments at which the MSE is at most the goal."""
    return sizes[mse <= goal][0]
