"""Exercises for lesson 09."""

import numpy as np

from ecm_lite.course.checker import exercise


@exercise(
    cases=[(np.array([1.0, 5, 2, 9, 7, 1]), np.array([0, 0, 0, 2, 1, 0]), 3)],
    mistakes={
        "Look at the Trusted rows only.": lambda errors, levels, limit: np.mean(errors > limit),
        "Divide by the number of Trusted rows, not of all rows.": (
            lambda errors, levels, limit: np.mean((errors > limit) & (levels == 0))
        ),
        "That is the share within the threshold.": (
            lambda errors, levels, limit: np.mean(errors[levels == 0] <= limit)
        ),
    },
)
def miss_rate(errors: np.ndarray, levels: np.ndarray, threshold: float) -> float:
    """Of the Trusted rows (level 0), return the share whose error is above the threshold."""
    return (errors[levels == 0] > threshold).mean()


@exercise(
    cases=[(np.array([[1, 2], [3, 4]]), np.array([[3, 4], [1, 4], [1, 9], [7, 7]]))],
    mistakes={
        "Those values all occur in training, but not in one row. Compare whole rows.": (
            lambda train, test: np.isin(test, train).all(axis=1).sum()
        ),
        "One equal value is not a twin. (For arrays, `row in train` means any value.)": (
            lambda train, test: sum(row in train for row in test)
        ),
    },
)
def count_twins(train: np.ndarray, test: np.ndarray) -> int:
    """Return how many test rows are equal, in every column, to some training row."""
    return sum((train == row).all(axis=1).any() for row in test)
