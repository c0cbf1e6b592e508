"""Exercises for lesson 10."""

import numpy as np

from ecm_lite.course.exercises.draws import count, distinct, numbers, sizes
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


def _within(errors: np.ndarray, order: np.ndarray, limit: float, power: int = 2) -> np.ndarray:
    return np.cumsum(errors[np.argsort(order)] ** power) / np.arange(1, len(errors) + 1) <= limit


def _last(within: np.ndarray) -> int:
    return int(max(np.flatnonzero(within) + 1, default=0))


@exercise(
    draw=lambda r, n: (sizes(r, n), distinct(r, n) - 2, count(r, 30) + 0.01),
    edges=[
        (np.array([1.0, 3, 1]), np.array([0.5, 0.2, 0.9]), 4.0),
        (np.array([2.0, 2]), np.array([0.7, 0.1]), 4.0),
        (np.array([3.0, 2]), np.array([0.1, 0.7]), 1.0),
    ],
    mistakes={
        "You stop at the first MSE above the limit. With more rows, the MSE can fall again.": (
            lambda e, risk, limit: np.cumprod(_within(e, risk, limit)).sum()
        ),
        "You count how many values of n meet the limit. Return the largest such n.": (
            lambda e, risk, limit: _within(e, risk, limit).sum()
        ),
        "Choose rows by their risk. Sorting by the error needs the true targets.": (
            lambda e, risk, limit: _last(_within(e, e, limit))
        ),
        "The limit is on the MSE, so square the errors.": (
            lambda e, risk, limit: _last(_within(e, risk, limit, power=1))
        ),
    },
)
def most_rows_within(errors: np.ndarray, risk: np.ndarray, limit: float) -> int:
    """Return the largest n for which the n rows of lowest risk have an MSE of at most `limit`.

    Return 0 if there is no such n. No two risks are equal.
    """
    n = np.arange(1, len(errors) + 1)
    curve = np.cumsum(errors[np.argsort(risk)] ** 2) / n
    return max(n[curve <= limit], default=0)


def _around_line(x: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return targets - np.polyval(np.polyfit(x, targets, 1), x)


@exercise(
    draw=lambda r, n: (distinct(r, n) - 2, numbers(r, n)),
    edges=[(np.array([0.0, 2, 1]), np.array([1.0, 21, 11]))],
    conventions={
        "Only a convention differs: you divide by k. Divide by k - 2 (ddof=2).": (
            lambda x, y: _around_line(x, y).var()
        ),
        "Only a convention differs: you divide by k - 1. A line uses up two (ddof=2).": (
            lambda x, y: _around_line(x, y).var(ddof=1)
        ),
    },
    mistakes={
        "That is still M6. Take the slope out first.": lambda x, y: y.var(ddof=1),
        "That is a standard deviation. We want its square.": (
            lambda x, y: _around_line(x, y).std(ddof=2)
        ),
    },
)
def scatter_without_slope(x: np.ndarray, targets: np.ndarray) -> float:
    """Return the variance of the targets around their least-squares line. Divide by k - 2."""
    slope, intercept = np.polyfit(x, targets, 1)
    leftover = targets - (slope * x + intercept)
    return (leftover**2).sum() / (len(x) - 2)
