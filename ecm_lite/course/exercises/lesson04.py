"""Exercises for lesson 04."""

import numpy as np

from ecm_lite.course.exercises.draws import Random, count, numbers, shares, sizes
from ecm_lite.course.exercises.exercise import exercise


def neighbours_case(r: Random, n: int) -> tuple[np.ndarray, ...]:
    """Draw the rows and weights of some neighbours, and all n targets and predictions."""
    k = 1 + count(r, n - 1)
    return r.permutation(n)[:k], shares(r, k), numbers(r, n), numbers(r, n)


# So that rounding at any step shows in the answer.
ENDLESS_DECIMALS = np.array([2, 0]), np.array([1, 2]) / 3, np.arange(1, 4) / 7, np.arange(4, 7) / 9


def _summing_to_one(values: np.ndarray) -> np.ndarray:
    return values / values.sum()


@exercise(
    draw=lambda r, n: (sizes(r, n) * (r.random(n) < 0.9),),
    edges=[(np.array([0.0, 2, 0]),), (np.array([1e-6, 3e-6, 1]),), (np.array([1.0, 3]),)],
    mistakes={
        "Right, until a distance is zero. Then you get nan, and you need the other rule.": (
            lambda d: _summing_to_one(1 / d)
        ),
        "The weights of very close neighbours are off, as if each distance were a little larger.": (
            lambda d: _summing_to_one(1 / (d + 1e-9))
        ),
        "Several neighbours can be at distance zero. They share the weight equally.": (
            lambda d: 1.0 * (d == 0) if (d == 0).any() else _summing_to_one(1 / d)
        ),
        "A neighbour at distance zero gets no weight from you. It should get the most.": (
            lambda d: _summing_to_one(np.where(d == 0, 0, 1 / d))
        ),
    },
)
def neighbour_weights(distances: np.ndarray) -> np.ndarray:
    """Return one weight for each distance, summing to 1. Some distances may be exactly zero."""
    touching = distances == 0
    closeness = touching if touching.any() else 1 / distances
    return closeness / closeness.sum()


@exercise(
    draw=lambda r, n: (numbers(r, 1)[0], *neighbours_case(r, n)),
    edges=[(1 / 7, *ENDLESS_DECIMALS)],
    decimals=1,
    mistakes={
        "M3 is right. In M2, take each absolute value before you average, or the sides cancel.": (
            lambda f, i, w, y, p: (abs(f - p[i].mean()), abs(f - w @ y[i]))
        ),
        "M3 is right. M2 is a plain mean: it has no weights.": (
            lambda f, i, w, y, p: (w @ abs(f - p[i]), abs(f - w @ y[i]))
        ),
        "M3 is right. Your M2 averages over all the training rows, not just the neighbours.": (
            lambda f, i, w, y, p: (abs(f - p).mean(), abs(f - w @ y[i]))
        ),
        "M2 is right. In M3, average the targets first, and take the absolute value last.": (
            lambda f, i, w, y, p: (abs(f - p[i]).mean(), w @ abs(f - y[i]))
        ),
        "M2 is right. M3 is never negative.": (
            lambda f, i, w, y, p: (abs(f - p[i]).mean(), f - w @ y[i])
        ),
        "M2 compares with the neighbours' predictions, and M3 with their targets.": (
            lambda f, i, w, y, p: (abs(f - y[i]).mean(), abs(f - w @ p[i]))
        ),
    },
)
def m2_m3(
    prediction: float, rows: np.ndarray, weights: np.ndarray, y: np.ndarray, fitted: np.ndarray
) -> tuple[float, float]:
    """Return (M2, M3). `y` and `fitted` cover all training rows; `rows` are the neighbours.

    `weights` has one weight for each of `rows`, in the same order.
    """
    m2 = np.abs(prediction - fitted[rows]).mean()
    m3 = abs(prediction - (weights * y[rows]).sum())
    return m2, m3
