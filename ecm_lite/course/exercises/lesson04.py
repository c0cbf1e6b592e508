"""Exercises for lesson 04."""

import numpy as np

from ecm_lite.course.exercises.checker import exercise

DISTANCES, TARGETS = np.array([1.0, 2, 4]), np.array([7.0, 14, 0])


@exercise(
    cases=[(5.0, np.array([3.0, 6, 9]))],
    mistakes={
        "Take each absolute value before averaging, or the two sides cancel.": (
            lambda f, fitted: abs(np.mean(f - fitted))
        ),
        "The differences need np.abs.": lambda f, fitted: np.mean(f - fitted),
        "That is the sum. Divide by k.": lambda f, fitted: np.abs(f - fitted).sum(),
    },
)
def m2(prediction: float, fitted: np.ndarray) -> float:
    """Return M2, given f(x) and the regressor's predictions for the neighbours."""
    return np.abs(prediction - fitted).mean()


@exercise(
    cases=[(5.0, TARGETS, DISTANCES), (9.0, TARGETS, DISTANCES)],
    mistakes={
        "The weights must sum to 1: divide them by their sum.": (
            lambda f, y, d: abs(f - np.sum(y / d))
        ),
        "That is the plain mean. Nearer neighbours count for more.": lambda f, y, d: abs(
            f - y.mean()
        ),
        "Weight by 1 / distance, not by distance.": lambda f, y, d: abs(
            f - np.average(y, weights=d)
        ),
        "Average the targets first, and take the absolute value last.": (
            lambda f, y, d: np.average(abs(f - y), weights=1 / d)
        ),
        "M3 is never negative.": lambda f, y, d: f - np.average(y, weights=1 / d),
    },
)
def m3(prediction: float, targets: np.ndarray, distances: np.ndarray) -> float:
    """Return M3, given f(x) and the neighbours' targets and distances (none of them zero)."""
    weights = (1 / distances) / (1 / distances).sum()
    return abs(prediction - (weights * targets).sum())
