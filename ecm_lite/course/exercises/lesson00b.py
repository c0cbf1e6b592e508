"""Exercises for lesson 00b."""

from collections.abc import Callable

import numpy as np

from ecm_lite.course.exercises.draws import distinct, numbers
from ecm_lite.course.exercises.exercise import exercise

# With these margins, no case needs an exactly whole number of rows, which rounding could tip.
MARGINS = (0.83, 1.13, 1.37, 1.97)


def _rows(errors: np.ndarray, margin: float, width: int = 2, ddof: int = 1) -> float:
    return (width * errors.std(ddof=ddof) / margin) ** 2


@exercise(
    draw=lambda r, n: (distinct(r, n), float(r.choice(MARGINS))),
    edges=[(np.array([1.0, 1, 1, 5]), 1.0)],  # two standard errors equal the margin
    mistakes={
        "That makes one standard error fit the margin. Two must fit.": (
            lambda errors, margin: np.ceil(_rows(errors, margin, width=1))
        ),
        "That is too few. The standard error falls with the square root of n, not with n.": (
            lambda errors, margin: np.ceil(np.sqrt(_rows(errors, margin)))
        ),
        "That is one row too few. Round up.": lambda errors, margin: int(_rows(errors, margin)),
        "That is sometimes one row too few. Always round up.": (
            lambda errors, margin: round(_rows(errors, margin))
        ),
    },
    conventions={
        "Use ddof=1 in the standard deviation.": (
            lambda errors, margin: np.ceil(_rows(errors, margin, ddof=0))
        ),
    },
)
def rows_needed(errors: np.ndarray, margin: float) -> int:
    """Return the fewest rows for which two standard errors are at most `margin`.

    Assume that the new rows have the same standard deviation (ddof=1) as `errors`.
    """
    return int(np.ceil((2 * errors.std(ddof=1) / margin) ** 2))


def _two_tests(random: np.random.Generator, n: int) -> tuple[np.ndarray, ...]:
    rows = random.permutation(3 * n)
    is_paired = random.random() < 0.5
    rows_b = random.permutation(rows[:n]) if is_paired else rows[n : 2 * n + random.integers(2)]
    return rows[:n], distinct(random, n), rows_b, distinct(random, len(rows_b))


def _squared_standard_error(values: np.ndarray, ddof: int) -> float:
    return values.var(ddof=ddof) / len(values)


def _interval_with(
    pair: bool = True, match: bool = True, add: bool = False, width: int = 2, ddof: int = 1
) -> Callable[..., tuple[float, float]]:
    """Make a solution with one step changed."""

    def interval(
        rows_a: np.ndarray, a: np.ndarray, rows_b: np.ndarray, b: np.ndarray
    ) -> tuple[float, float]:
        if pair and set(rows_a) == set(rows_b):
            differences = a[rows_a.argsort()] - b[rows_b.argsort()] if match else a - b
            squares = [_squared_standard_error(differences, ddof)]
        else:
            squares = [_squared_standard_error(each, ddof) for each in (a, b)]
        margin = width * (np.sqrt(squares).sum() if add else np.sqrt(sum(squares)))
        return a.mean() - b.mean() - margin, a.mean() - b.mean() + margin

    return interval


@exercise(
    draw=_two_tests,
    mistakes={
        "That treats the groups as independent, even when they have the same rows.": (
            _interval_with(pair=False)
        ),
        "That pairs the errors by position. Pair the errors that have the same row number.": (
            _interval_with(match=False)
        ),
        "That adds two standard errors. Add their squares, and take the square root.": (
            _interval_with(add=True)
        ),
        "That goes one standard error to each side. Go two.": _interval_with(width=1),
    },
    conventions={"Use ddof=1 in each standard deviation.": _interval_with(ddof=0)},
)
def difference_interval(
    rows_a: np.ndarray, errors_a: np.ndarray, rows_b: np.ndarray, errors_b: np.ndarray
) -> tuple[float, float]:
    """Return (low, high) for A's mean error minus B's: two standard errors to each side.

    `rows_a` has the row number of each of A's errors, and `rows_b` of B's. Either the two tests
    have the same rows, in any order, or they share no row. Use ddof=1.
    """
    if set(rows_a) == set(rows_b):
        paired = errors_a[np.argsort(rows_a)] - errors_b[np.argsort(rows_b)]
        squared = paired.var(ddof=1) / len(paired)
    else:
        squared = errors_a.var(ddof=1) / len(errors_a) + errors_b.var(ddof=1) / len(errors_b)
    difference = errors_a.mean() - errors_b.mean()
    margin = 2 * np.sqrt(squared)
    return difference - margin, difference + margin


def _cloud_and_direction(random: np.random.Generator, n: int) -> tuple[np.ndarray, np.ndarray]:
    return numbers(random, (n, 2)), distinct(random, 2) * random.choice([-1, 1], 2)


def _variance_along(X: np.ndarray, direction: np.ndarray) -> float:
    return np.var(X @ direction) / np.sum(direction**2)


@exercise(
    draw=_cloud_and_direction,
    mistakes={
        "That grows with the length of `direction`. Scale the direction to length 1 first.": (
            lambda X, direction: np.var(X @ direction) / X.var(axis=0).sum()
        ),
        "That is the variance along the axis. Divide it by the total variance.": _variance_along,
        "That divides by the variance of all numbers in X together. Add the columns' variances.": (
            lambda X, direction: _variance_along(X, direction) / X.var()
        ),
        "That is a little too large. Use the same ddof in all the variances.": (
            lambda X, direction: (
                _variance_along(X, direction) / X.var(axis=0).sum() * len(X) / (len(X) - 1)
            )
        ),
    },
)
def share_of_variance(X: np.ndarray, direction: np.ndarray) -> float:
    """Return the variance of the rows' projections, divided by the sum of the columns' variances.

    `direction` points along the axis, but may have any length.
    """
    projections = X @ direction / np.linalg.norm(direction)
    return projections.var() / X.var(axis=0).sum()
