"""Exercises for lesson 11."""

import numpy as np

from ecm_lite.course.exercises.checker import exercise
from ecm_lite.course.exercises.draws import (
    numbers,
    sizes,
)

ERRORS = np.array([4.0, 1, 9, 2, 7, 3, 12, 5, 6, 20])


@exercise(
    draw=lambda r, n: (sizes(r, n + 2), r.choice([0.25, 0.5, 0.625, 0.75])),
    edges=[(ERRORS, 0.75), (ERRORS, 0.5)],
    mistakes={
        "Use n + 1: the query counts as one of the rows.": (
            lambda e, c: np.sort(e)[int(np.ceil(len(e) * c)) - 1]
        ),
        "Ranks count from 1, and Python's positions from 0.": (
            lambda e, c: np.sort(e)[int(np.ceil((len(e) + 1) * c))]
        ),
        "np.quantile interpolates, and falls a little short. Take the rank itself.": np.quantile,
    },
)
def half_width(errors: np.ndarray, confidence: float) -> float:
    """Return the conformal half-width from the calibration errors. Assume there are enough."""
    rank = int(np.ceil((len(errors) + 1) * confidence))
    return np.sort(errors)[rank - 1]


@exercise(
    draw=lambda r, n: (numbers(r, n), -sizes(r, n), sizes(r, n)),
    edges=[(np.array([1.0, 5, 9, 2, 3]), np.array([0.0, 6, 2, 2, 0]), np.array([2.0, 8, 4, 3, 4]))],
    mistakes={
        "A target exactly on a bound is inside.": lambda y, lo, hi: np.mean((lo < y) & (y < hi)),
        "Check both bounds.": lambda y, lo, hi: np.mean(y <= hi),
    },
)
def coverage(y: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> float:
    """Return the share of the targets that lie within their intervals, bounds included."""
    return ((lower <= y) & (y <= upper)).mean()
