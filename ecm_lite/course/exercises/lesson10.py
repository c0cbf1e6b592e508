"""Exercises for lesson 10."""

import numpy as np

from ecm_lite.course.exercises.draws import numbers
from ecm_lite.course.exercises.exercise import exercise


@exercise(
    draw=lambda r, n: (numbers(r, n), numbers(r, (n, 2 + n % 3))),
    edges=[(np.array([5.0, 0, 9]), np.array([[4.0, 6, 7], [2, 3, 8], [1, 5, 6]]))],
    mistakes={
        "A prediction inside the range should give 0, not a negative number.": (
            lambda f, y: np.maximum(f - y.max(axis=1), y.min(axis=1) - f)
        ),
        "A prediction can also fall below the range.": lambda f, y: np.maximum(
            f - y.max(axis=1), 0
        ),
        "That uses one range for all queries. Each query has its own neighbours.": (
            lambda f, y: np.abs(f - np.clip(f, y.min(), y.max()))
        ),
    },
)
def overshoot(predictions: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return how far each prediction is outside the range of its row of neighbours' targets."""
    inside = np.clip(predictions, targets.min(axis=1), targets.max(axis=1))
    return np.abs(predictions - inside)


@exercise(
    draw=lambda r, n: (numbers(r, n), numbers(r, (n, 2 + n % 3))),
    mistakes={
        "That is the gap to the mean of the draws. It would be zero however much they scatter.": (
            lambda f, draws: np.abs(f - draws.mean(axis=1))
        ),
        "That is the draws' own spread. It would be the same for a terrible prediction.": (
            lambda f, draws: draws.std(axis=1)
        ),
        "That is the expected squared error. We want the absolute one.": (
            lambda f, draws: ((f[:, None] - draws) ** 2).mean(axis=1)
        ),
    },
)
def expected_miss(predictions: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Return each prediction's expected absolute error, given a row of equally likely targets."""
    return np.abs(predictions[:, None] - draws).mean(axis=1)
