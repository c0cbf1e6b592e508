"""Exercises for lesson 06."""

import numpy as np

from ecm_lite.course.exercises.checker import exercise

POSITIONS = np.array([5.0, 1, 9, 3, 7, 2])


@exercise(
    cases=[(POSITIONS, 3, 0), (POSITIONS, 3, 2)],
    mistakes={
        "Those are the positions themselves. Use np.argsort to get row numbers.": (
            lambda p, n, b: np.array_split(np.sort(p), n)[b]
        ),
        "Sort the rows by position before you cut.": (
            lambda p, n, b: np.array_split(np.arange(len(p)), n)[b]
        ),
        "Every n-th row is spread over the whole range. Take a stretch of them.": (
            lambda p, n, b: np.argsort(p)[b::n]
        ),
    },
)
def bucket_rows(positions: np.ndarray, n_buckets: int, bucket: int) -> np.ndarray:
    """Return the row numbers in one bucket (counted from 0), lowest position first."""
    return np.array_split(np.argsort(positions), n_buckets)[bucket]


@exercise(
    cases=[
        (np.array([0.0, 1, 2, 9]), np.array([2.5, 5, 8.5])),
        (np.arange(1, 7), np.arange(7, 10)),
    ],
    mistakes={
        "Each validation row needs its nearest base row: take min first, then max.": (
            lambda base, held: np.abs(held[:, None] - base).max()
        ),
        "That is the easiest validation row. We want the most remote.": (
            lambda base, held: np.abs(held[:, None] - base).min()
        ),
        "Take the minimum over the base rows: check the axis.": (
            lambda base, held: np.abs(held[:, None] - base).min(axis=0).max()
        ),
    },
)
def reach(base: np.ndarray, validation: np.ndarray) -> float:
    """Return the furthest that any 1-D validation row is from its nearest base row."""
    return max(np.abs(base - row).min() for row in validation)
