"""Exercises for lesson 00."""

import numpy as np

from ecm_lite.course.exercises.draws import distinct, level_names, numbers, sizes
from ecm_lite.course.exercises.exercise import exercise

LEVELS = np.array(["Trusted", "Cautioned", "Trusted", "Not trusted", "Trusted"])


@exercise(
    draw=lambda r, n: (level_names(r, n),),
    edges=[(LEVELS,), (LEVELS[:2],)],
    mistakes={
        "Give a share from 0 to 1, not a percentage.": lambda v: 100 * np.mean(v != "Trusted"),
        "Cautioned is a warning too.": lambda levels: np.mean(levels == "Not trusted"),
        "Not trusted is a warning too.": lambda levels: np.mean(levels == "Cautioned"),
        "That is the share Trusted. We want the rest.": lambda levels: np.mean(levels == "Trusted"),
        "That is a count. Divide by the number of rows.": lambda levels: sum(levels != "Trusted"),
    },
)
def share_warned(levels: np.ndarray) -> float:
    """Return the share, from 0 to 1, of the level names that are warnings."""
    return np.mean(levels != "Trusted")


def _ratio(errors: np.ndarray, top: np.ndarray, bottom: np.ndarray, power: int = 2) -> float:
    return np.mean(np.abs(errors[top]) ** power) / np.mean(np.abs(errors[bottom]) ** power)


def _predictions(random: np.random.Generator, n: int) -> tuple[np.ndarray, ...]:
    # Quarters against halves: no error is 0, so no ratio divides by 0.
    return numbers(random, n) + 0.25, numbers(random, n), level_names(random, n)


@exercise(
    draw=_predictions,
    edges=[(np.array([2.0, 5, 0, 9, 3]), np.array([1.0, 1, 2, 3, 4]), LEVELS)],
    decimals=1,
    mistakes={
        "That is upside down. The warned rows' MSE goes on top.": (
            lambda p, y, v: _ratio(p - y, v == "Trusted", v != "Trusted")
        ),
        "That compares mean errors. Square each error before you average.": (
            lambda p, y, v: _ratio(p - y, v != "Trusted", v == "Trusted", 1)
        ),
        "That divides by the MSE of all rows. Use only the Trusted ones.": (
            lambda p, y, v: _ratio(p - y, v != "Trusted", v == v)
        ),
        "Not trusted rows are warned too.": (
            lambda p, y, v: _ratio(p - y, v == "Cautioned", v == "Trusted")
        ),
        "Cautioned rows are warned too.": (
            lambda p, y, v: _ratio(p - y, v == "Not trusted", v == "Trusted")
        ),
    },
)
def times_worse(predictions: np.ndarray, truth: np.ndarray, levels: np.ndarray) -> float:
    """Return the MSE of all warned rows together, divided by the MSE of the Trusted rows."""
    squared, trusted = (predictions - truth) ** 2, levels == "Trusted"
    return squared[~trusted].mean() / squared[trusted].mean()


@exercise(
    draw=lambda r, n: (sizes(r, n), distinct(r, n), int(r.integers(0, n))),
    edges=[(np.array([1.0, 6, 4]), np.array([0.5, 0.25, 1.5]), budget) for budget in (0, 1, 2)],
    mistakes={
        "That checks the largest errors, which she cannot know. Choose by risk.": (
            lambda errors, risk, budget: np.sort(errors)[len(errors) - budget - 1]
        ),
        "That checks the safest rows. She checks those with the highest risk.": (
            lambda errors, risk, budget: errors[np.argsort(risk)[budget:]].max()
        ),
        "Only a budget of 0 fails. Then no row is taken away.": (
            lambda errors, risk, budget: errors[np.argsort(risk)[:-budget]].max()
        ),
        "That is the worst of all rows. Leave out the ones that she checks.": (
            lambda errors, risk, budget: errors.max()
        ),
    },
)
def worst_unchecked(errors: np.ndarray, risk: np.ndarray, budget: int) -> float:
    """Return the largest error left when the `budget` riskiest rows are taken away.

    No two risks are equal. The budget may be 0, and always leaves at least one row.
    """
    safest_first = np.argsort(risk)
    return errors[safest_first[: len(errors) - budget]].max()
