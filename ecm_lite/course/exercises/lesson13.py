"""Exercises for lesson 13."""

from typing import Any

import numpy as np

from ecm_lite.course.exercises.draws import count, numbers, sizes
from ecm_lite.course.exercises.exercise import exercise


def _visits(order: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    return np.array([row for row in np.argsort(-order, kind="stable") if allowed[row]], dtype=int)


def _visits_case(r: np.random.Generator, n: int) -> tuple[np.ndarray, np.ndarray, float, int]:
    # Distinct losses, with at least one above the review's cost, leave one right answer.
    loss, error_cost = 2.0 * (1 + r.permutation(2 * n)[:n]), r.choice([0.5, 1, 2, 4], n)
    return (
        loss / error_cost,
        error_cost,
        r.choice(np.sort(loss)[:-1]) + count(r, 2) - 1,
        count(r, n),
    )


@exercise(
    draw=_visits_case,
    edges=[(np.array([130.0, 40, 90, 100]), np.array([1.0, 1, 2, 1]), 100, 3)],
    mistakes={
        "Some of those visits save nothing, or lose money. The valuer need not fill her diary.": (
            lambda r, e, c, most: np.argsort(-r * e)[:most]
        ),
        "When the two costs are equal, a visit saves nothing.": (
            lambda r, e, c, most: _visits(r * e, r * e >= c)[:most]
        ),
        "That puts the largest risk first. A smaller error can cost more money.": (
            lambda r, e, c, most: _visits(r, r * e > c)[:most]
        ),
        "That is every flat worth a visit. There is time for only `most` of them.": (
            lambda r, e, c, most: _visits(r * e, r * e > c)
        ),
        "Those are the first flats worth a visit. Put the largest saving first.": (
            lambda r, e, c, most: np.flatnonzero(r * e > c)[:most]
        ),
    },
)
def plan_visits(
    risk: np.ndarray, error_cost: np.ndarray, review_cost: float, most: int
) -> np.ndarray:
    """Return the row numbers to visit, largest expected saving first, and at most `most` of them.

    Each flat has its own cost per euro of error. Leave out any visit that would save nothing.
    """
    saving = risk * error_cost - review_cost
    best = np.argsort(-saving)[:most]
    return best[saving[best] > 0]


def _bills(errors: np.ndarray, risk: np.ndarray, cost: float, side: Any = np.greater) -> np.ndarray:
    return np.where(side(risk, np.unique(risk)[:, None]), cost, errors).sum(axis=1)


@exercise(
    draw=lambda r, n: (sizes(r, n), numbers(r, n) // 2, count(r, 8)),
    edges=[
        (np.array([9.0, 1, 2, 8]), np.array([2.0, 0.5, 1, 1]), 4),
        (np.array([4.0, 1, 9]), np.array([1.0, 0, 2]), 4),
    ],
    mistakes={
        "A row whose risk equals the limit is accepted, not reviewed.": (
            lambda e, r, c: np.unique(r)[np.argmin(_bills(e, r, c, np.greater_equal))]
        ),
        "That is the lowest bill. Return the risk limit that gives it.": (
            lambda e, r, c: _bills(e, r, c).min()
        ),
        "That is the limit's position among the risks. Return the risk itself.": (
            lambda e, r, c: np.argmin(_bills(e, r, c))
        ),
        "That is always the lowest risk. Does your bill count the reviews?": (
            lambda e, r, c: r.min()
        ),
        "Where two bills are equal, take the lower limit.": (
            lambda e, r, c: np.unique(r)[::-1][np.argmin(_bills(e, r, c)[::-1])]
        ),
    },
)
def cheapest_threshold(errors: np.ndarray, risk: np.ndarray, review_cost: float) -> float:
    """Return the value in `risk` that gives the lowest bill. Of equal bills, take the lowest value.

    A row with a risk above that value costs `review_cost`. Any other row costs its error.
    """
    candidates = np.unique(risk)
    bills = [np.where(risk > each, review_cost, errors).sum() for each in candidates]
    return candidates[np.argmin(bills)]
