"""Exercises for lesson 02."""

import numpy as np

from ecm_lite.course.exercises.checker import exercise


@exercise(
    cases=[(np.array([0.5, 2, 3, 5, 9]), 2, 5)],
    mistakes={
        "An error equal to a threshold gets the better label: use > rather than >=.": (
            lambda errors, lower, upper: (errors >= lower).astype(int) + (errors >= upper)
        ),
        "In NumPy, True + True is True. Turn one side into numbers with .astype(int).": (
            lambda errors, lower, upper: (errors > lower) + (errors > upper)
        ),
        "The order is reversed: 0 is for the smallest errors.": (
            lambda errors, lower, upper: (errors <= lower).astype(int) + (errors <= upper)
        ),
    },
)
def three_labels(errors: np.ndarray, lower: float, upper: float) -> np.ndarray:
    """Return 0 for each error up to `lower`, 1 for each up to `upper`, and 2 for the rest."""
    return (errors > lower).astype(int) + (errors > upper)


@exercise(
    cases=[(np.array([0.5, 1, 2, 3, 9]), 2), (np.array([1.0, 1, 1, 8]), 4)],
    mistakes={
        "An error equal to the tolerance is acceptable.": lambda e, limit: np.mean(e < limit),
        "That is the share of errors that are too large.": lambda e, limit: np.mean(e > limit),
        "Give a share from 0 to 1, not a percentage.": lambda e, limit: 100 * np.mean(e <= limit),
    },
)
def cutoff_for(errors: np.ndarray, tolerance: float) -> float:
    """Return the cut-off, from 0 to 1, that labels Trusted just the errors up to `tolerance`."""
    return (errors <= tolerance).mean()
