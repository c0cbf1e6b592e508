"""Exercises for lesson 05."""

import numpy as np

from ecm_lite.course.exercises.checker import exercise

WEIGHTS = np.array([0.5, 0.3, 0.2])


@exercise(
    cases=[(np.array([4.0, 1, 9]), np.array([6.0, 1, 4]), WEIGHTS)],
    mistakes={
        "Errors are absolute, or too high and too low cancel.": lambda f, y, w: np.sum(w * (f - y)),
        "Use the weights.": lambda f, y, w: np.abs(f - y).mean(),
        "The weights already sum to 1, so add up rather than average.": (
            lambda f, y, w: np.mean(w * np.abs(f - y))
        ),
    },
)
def m4(fitted: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> float:
    """Return M4, given the neighbours' predictions, targets and weights."""
    return (weights * np.abs(fitted - targets)).sum()


@exercise(
    cases=[(np.array([2.0, 0, 5]), WEIGHTS)],
    mistakes={
        "M5 is measured around M4, the weighted mean, not the plain one.": lambda e, w: e.var(
            ddof=1
        ),
        "Divide by k - 1, not by k.": lambda e, w: np.mean((e - w @ e) ** 2),
        "np.var uses the plain mean and k. M5 uses M4 and k - 1.": lambda e, w: e.var(),
    },
)
def m5(errors: np.ndarray, weights: np.ndarray) -> float:
    """Return M5, given the neighbours' training errors and weights."""
    centre = (weights * errors).sum()
    return ((errors - centre) ** 2).sum() / (len(errors) - 1)


@exercise(
    cases=[(np.array([1.0, 3, 8]),)],
    mistakes={
        "np.var divides by k. Pass ddof=1 to divide by k - 1.": np.var,
        "That is the standard deviation. M6 is its square.": lambda y: y.std(ddof=1),
    },
)
def m6(targets: np.ndarray) -> float:
    """Return M6, given the neighbours' targets."""
    return targets.var(ddof=1)
