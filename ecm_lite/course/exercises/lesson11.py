"""Exercises for lesson 11."""

from functools import partial
from typing import Any

import numpy as np

from ecm_lite.course.exercises.draws import codes, numbers, sizes
from ecm_lite.course.exercises.exercise import exercise


def _by_level(errors: np.ndarray, levels: np.ndarray, confidence: float, **slip: Any) -> list:
    widths = []
    for level in range(3):
        own = slip.get("order", np.sort)(errors if slip.get("pooled") else errors[levels == level])
        rank = int(np.ceil((len(own) + slip.get("query", 1)) * confidence)) + slip.get("late", 0)
        spare = own[-1] if slip.get("capped") and len(own) else np.inf
        widths.append(own[rank - 1] if 0 < rank <= len(own) else spare)
    return widths


@exercise(
    # Confidences that floats hold exactly, so that no right answer trips on rounding up.
    draw=lambda r, n: (sizes(r, n + 3), codes(r, n + 3), r.choice([0.25, 0.5, 0.625, 0.75])),
    edges=[(np.array([4.0, 1, 9, 2]), np.array([0, 0, 1, 0]), 0.75)],
    mistakes={
        "Use n + 1: the query counts as one of the rows.": partial(_by_level, query=0),
        "That is one rank too high. The smallest error has rank 1.": partial(_by_level, late=1),
        "With too few rows, the largest error does not keep the promise.": (
            partial(_by_level, capped=True)
        ),
        "That is one width for all. Use each level's own errors.": partial(_by_level, pooled=True),
        "The errors are not in order. Sort them first.": partial(_by_level, order=np.asarray),
    },
)
def half_widths(errors: np.ndarray, levels: np.ndarray, confidence: float) -> list[float]:
    """Return the conformal half-widths of levels 0, 1 and 2, from the calibration rows' errors.

    Give np.inf for a level whose rows are too few, or that has none.
    """
    widths = []
    for level in (0, 1, 2):
        own = np.sort(errors[levels == level])
        rank = int(np.ceil((len(own) + 1) * confidence))
        widths.append(own[rank - 1] if rank <= len(own) else np.inf)
    return widths


def _audit_case(r: np.random.Generator, n: int) -> tuple[np.ndarray, ...]:
    return numbers(r, n), numbers(r, n) / 3 // 1, sizes(r, n), r.choice([-1, 0, 2.5, 5], n)


def _by_group(inside: np.ndarray, groups: np.ndarray) -> list[float]:
    return [inside[groups == each].mean() for each in np.unique(groups)]


@exercise(
    draw=_audit_case,
    edges=[
        (np.array([3.0, 0, 5]), np.array([1.0, 4, 5]), np.array([2.0, 1, 1]), np.array([1, 2, 2]))
    ],
    mistakes={
        "That is the coverage of all rows, and one group can have a lower coverage.": (
            lambda y, f, w, g: np.mean(abs(y - f) <= w)
        ),
        "A target exactly on a bound is inside.": (
            lambda y, f, w, g: min(_by_group(abs(y - f) < w, g))
        ),
        "A target can fall below its interval too.": (
            lambda y, f, w, g: min(_by_group(y - f <= w, g))
        ),
        "That is the best group's coverage.": lambda y, f, w, g: max(_by_group(abs(y - f) <= w, g)),
    },
)
def worst_coverage(
    y: np.ndarray, predictions: np.ndarray, half_width: np.ndarray, groups: np.ndarray
) -> float:
    """Return the lowest coverage that any group gets, as a share. A bound counts as inside.

    Each row has its own half-width, and the number of its group. Those can be any numbers.
    """
    inside = np.abs(y - predictions) <= half_width
    return min(inside[groups == group].mean() for group in np.unique(groups))
