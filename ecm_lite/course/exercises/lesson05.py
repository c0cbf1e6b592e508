"""Exercises for lesson 05."""

import numpy as np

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
