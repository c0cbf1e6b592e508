"""Exercises for lesson 01."""

import numpy as np

from ecm_lite.course.exercises.checker import exercise
from ecm_lite.course.exercises.draws import (
    count,
    numbers,
)

LOADS = np.array([1.0, 2, 3, 7, 8])


@exercise(
    draw=lambda r, n: (numbers(r, n), numbers(r, 1)[0] + 0.25 * count(r, 2)),
    edges=[(LOADS, 4.5), (LOADS, 10.0), (LOADS, 6.0)],
    mistakes={
        "A distance is never negative: use np.abs.": lambda x, query: np.min(x - query),
        "A distance has no sign: use np.abs.": lambda x, query: np.min(query - x),
        "That is the nearest row's position. We want how far away it is.": (
            lambda x, query: np.abs(x - query).argmin()
        ),
        "That averages over all rows. Take the nearest.": lambda x, query: np.abs(x - query).mean(),
    },
)
def distance_to_nearest(x: np.ndarray, query: float) -> float:
    """Return how far the query is from the closest of the training values x."""
    return np.abs(x - query).min()


@exercise(
    draw=lambda r, n: (
        r.permutation([0, *numbers(r, n)]),
        r.random(n + 1) < 0.5,
        0.25 - count(r, 5),
        count(r, 7) - 0.25,
    ),
    edges=[(np.arange(8.0), np.array([1, 0, 0, 1, 1, 0, 1, 1], dtype=bool), 2.5, 5.5)],
    mistakes={
        "Divide by the queries inside the range, not by all queries.": (
            lambda x, warned, low, high: np.mean(warned & (x > low) & (x < high))
        ),
        "That covers every query. Keep those above low and below high, joined with &.": (
            lambda x, warned, low, high: warned.mean()
        ),
        "That is a count. We want a share.": (
            lambda x, warned, low, high: warned[(x > low) & (x < high)].sum()
        ),
    },
)
def share_warned_between(x: np.ndarray, warned: np.ndarray, low: float, high: float) -> float:
    """Of the queries x between low and high, return the share for which `warned` is True."""
    return warned[(x > low) & (x < high)].mean()
