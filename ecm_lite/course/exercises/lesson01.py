"""Exercises for lesson 01."""

import numpy as np

from ecm_lite.course.exercises.draws import count, numbers
from ecm_lite.course.exercises.exercise import exercise

LOADS = np.array([1.0, 2, 3, 7, 8])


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
        "That covers every query. Keep only those above low and below high.": (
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


def _ends(x: np.ndarray, step: int = 1) -> np.ndarray:
    widest = np.flatnonzero(np.diff(x) == np.diff(x).max())[::step][0]
    return x[widest : widest + 2]


@exercise(
    draw=lambda r, n: (r.permutation([9.5, *numbers(r, n - 1)]),),
    edges=[(LOADS,), (np.array([5.0, 1, 3]),), (np.array([4.0, -2]),)],
    mistakes={
        "That takes the loads in the order given. They may not be sorted.": _ends,
        "Of equally wide gaps, take the lowest.": lambda x: _ends(np.sort(x), -1),
        "That is the gap's width. We want its two ends.": lambda x: np.diff(np.sort(x)).max(),
        "That is the whole range. We want a stretch with no load inside it.": (
            lambda x: (x.min(), x.max())
        ),
    },
)
def widest_gap(x: np.ndarray) -> tuple[float, float]:
    """Return (low, high): the two loads in x with the widest empty stretch between them.

    The loads come in any order. Of equally wide gaps, take the lowest.
    """
    loads = np.sort(x)
    widest = np.diff(loads).argmax()
    return loads[widest], loads[widest + 1]
