"""Exercises for lesson 05."""

import numpy as np

from ecm_lite.course.exercises.draws import distinct, numbers
from ecm_lite.course.exercises.exercise import exercise
from ecm_lite.course.exercises.lesson04 import ENDLESS_DECIMALS, neighbours_case


def _three(errors: np.ndarray, w: np.ndarray, y: np.ndarray, ddofs: tuple[int, int]) -> tuple:
    m5 = ((errors - w @ errors) ** 2).sum() / (len(errors) - ddofs[0])
    return w @ errors, m5, y.var(ddof=ddofs[1])


@exercise(
    draw=neighbours_case,
    edges=[ENDLESS_DECIMALS],
    decimals=1,
    conventions={
        f"Only a convention differs: your {which} by k. We divide by k - 1 (ddof=1).": (
            lambda i, w, y, p, ddofs=ddofs: _three(abs(p - y)[i], w, y[i], ddofs)
        )
        for which, ddofs in [
            ("M5 divides", (0, 1)),
            ("M6 divides", (1, 0)),
            ("M5 and M6 divide", (0, 0)),
        ]
    },
    mistakes={
        "Errors are absolute, or too high and too low cancel.": (
            lambda i, w, y, p: _three((p - y)[i], w, y[i], (1, 1))
        ),
        "M4 and M6 are right. M5 is measured around M4, the weighted mean, not the plain one.": (
            lambda i, w, y, p: (w @ abs(p - y)[i], abs(p - y)[i].var(ddof=1), y[i].var(ddof=1))
        ),
        "M4 and M5 are right. Your M6 covers all the training rows, not just the neighbours.": (
            lambda i, w, y, p: _three(abs(p - y)[i], w, y, (1, 1))
        ),
    },
)
def m4_m5_m6(
    rows: np.ndarray, weights: np.ndarray, y: np.ndarray, fitted: np.ndarray
) -> tuple[float, float, float]:
    """Return (M4, M5, M6). `y` and `fitted` cover all training rows; `rows` are the neighbours.

    `weights` has one weight for each of `rows`, in the same order. So k is `len(rows)`.
    """
    errors = np.abs(fitted[rows] - y[rows])
    m4 = (weights * errors).sum()
    m5 = ((errors - m4) ** 2).sum() / (len(rows) - 1)
    return m4, m5, y[rows].var(ddof=1)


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
