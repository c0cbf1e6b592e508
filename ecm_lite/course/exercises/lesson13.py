"""Exercises for lesson 13."""

import numpy as np

from ecm_lite.course.exercises.checker import exercise
from ecm_lite.course.exercises.draws import (
    count,
    sizes,
)


@exercise(
    draw=lambda r, n: (sizes(r, n), count(r, 9), count(r, 4) / 2),
    edges=[(np.array([10.0, 30, 50, 100]), 60, 2)],
    mistakes={
        "Turn the risk into money first: multiply it by error_cost.": lambda r, c, e: r > c,
        "Those are the rows to accept.": lambda r, c, e: r * e <= c,
        "When the two costs are equal, a review saves nothing.": lambda r, c, e: r * e >= c,
    },
)
def worth_a_review(risk: np.ndarray, review_cost: float, error_cost: float) -> np.ndarray:
    """Return True for each row whose expected loss is more than a review costs."""
    return risk * error_cost > review_cost


@exercise(
    draw=lambda r, n: (sizes(r, n), r.random(n) < 0.5, count(r, 9), count(r, 4) / 2),
    edges=[(np.array([10.0, 30, 50, 100]), np.array([False, False, True, False]), 60, 2)],
    mistakes={
        "A review removes that row's error, so do not pay for both.": (
            lambda errors, seen, c, e: e * errors.sum() + c * seen.sum()
        ),
        "The reviews cost money too.": lambda errors, seen, c, e: e * errors[~seen].sum(),
    },
)
def total_cost(
    errors: np.ndarray, reviewed: np.ndarray, review_cost: float, error_cost: float
) -> float:
    """Return the cost of the reviews, plus that of the errors in the rows not reviewed."""
    return review_cost * reviewed.sum() + error_cost * errors[~reviewed].sum()
