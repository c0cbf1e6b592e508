"""Exercises for lesson 02."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from ecm_lite.course.exercises.draws import Random, count, distinct, numbers, sizes
from ecm_lite.course.exercises.exercise import exercise


def _label(errors: np.ndarray, thresholds: np.ndarray, side: str = "left") -> np.ndarray:
    return np.searchsorted(thresholds, errors, "left" if side == "left" else "right")


@exercise(
    draw=lambda r, n: (sizes(r, n), tuple(np.sort(r.choice([0.25, 0.5, 0.75, 0.8, 0.95], 2)))),
    edges=[
        (np.array([2.0, 2, 2]), (0.5, 0.75)),
        (np.array([9.0, 1, 2]), (0.5, 0.5)),
        (np.array([1.00000001, 1.00000003, 1.00000002, 1.00000004]), (0.5, 0.8)),  # no rounding
    ],
    conventions={
        "That counts whole rows, as we did by hand. Use the thresholds of np.quantile.": (
            lambda e, c: _label(e, np.quantile(e, c, method="inverted_cdf"))
        ),
    },
    mistakes={
        "An error equal to a threshold gets the better label.": (
            lambda e, c: _label(e, np.quantile(e, c), "right")
        ),
        "You never give a 2. Errors above the second threshold get a 1 from you.": (
            lambda e, c: e > np.quantile(e, c[0])
        ),
        "That compares the errors with the cut-offs. Turn those into thresholds first.": _label,
        "Your labels are in sorted order. Each must stay in its own error's place.": (
            lambda e, c: np.sort(_label(e, np.quantile(e, c)))
        ),
        "That always cuts at 80% and 95%. Use the cut-offs that are passed in.": (
            lambda e, c: _label(e, np.quantile(e, (0.8, 0.95)))
        ),
        "Those are the labels for cut-offs 100 times too small. Ours run from 0 to 1.": (
            lambda e, c: _label(e, np.percentile(e, c))
        ),
    },
)
def label_by_rank(errors: np.ndarray, cutoffs: tuple[float, float]) -> np.ndarray:
    """Return 0, 1 or 2 for each error. An error equal to a threshold gets the better label.

    The thresholds are NumPy's quantiles of the errors, which can lie between two errors.
    """
    lower, upper = np.quantile(errors, cutoffs)
    return (errors > lower).astype(int) + (errors > upper)


@exercise(
    draw=lambda r, n: (sizes(r, n), distinct(r, n), count(r, n)),
    edges=[(np.array([5.0, 1, 3, 2]), np.array([0.2, 0.1, 0.9, 0.5]), 2)],
    mistakes={
        "Choose rows by their risk. Sorting by the error needs the true targets.": (
            lambda errors, risk, n: np.mean(np.sort(errors)[:n] ** 2)
        ),
        "You kept the rows with the highest risk. Keep the rows with the lowest risk.": (
            lambda errors, risk, n: np.mean(errors[np.argsort(-risk)[:n]] ** 2)
        ),
        "Square the errors.": lambda errors, risk, n: errors[np.argsort(risk)[:n]].mean(),
    },
)
def mse_of_safest(errors: np.ndarray, risk: np.ndarray, n: int) -> float:
    """Return the MSE of the n rows with the lowest risk. No two risks are equal."""
    return (errors[np.argsort(risk)[:n]] ** 2).mean()


def small_tree() -> Any:
    """Give one small tree."""  # a forest would make the check slow
    return DecisionTreeRegressor(max_depth=2, random_state=0)


def _rival_case(random: Random, n: int) -> tuple[Any, ...]:
    X = distinct(random, n)[:, None]
    return X, *numbers(random, (3, n)), distinct(random, 3)[:, None] * n / 3, small_tree


def _learning(target: Callable) -> Callable:
    return lambda X, y, fitted, held_out, queries, new: (
        new().fit(X, target(y, fitted, held_out)).predict(queries)
    )


@exercise(
    draw=_rival_case,
    mistakes={
        "Those are training errors. They are too small, because the regressor saw those rows.": (
            _learning(lambda y, fitted, held_out: np.abs(fitted - y))
        ),
        "Your forest learns differences with a sign. An error is an absolute difference.": (
            _learning(lambda y, fitted, held_out: held_out - y)
        ),
        "Your forest learns the targets minus the predictions. Take the absolute value.": (
            _learning(lambda y, fitted, held_out: y - held_out)
        ),
        "Your forest predicts the target. It must predict the regressor's error.": (
            _learning(lambda y, fitted, held_out: y)
        ),
        "Your forest learns squared errors. A risk is an absolute error.": (
            _learning(lambda y, fitted, held_out: (held_out - y) ** 2)
        ),
    },
)
def rival_risk(
    X: np.ndarray,
    y: np.ndarray,
    fitted: np.ndarray,
    held_out: np.ndarray,
    queries: np.ndarray,
    new_forest: Callable,
) -> np.ndarray:
    """Return each query's risk, from a forest that learns the regressor's errors from X.

    `fitted` holds the regressor's predictions for X, after training on all of X.
    `held_out` holds its predictions for X from cross-validation. You need only one of the two.
    `new_forest()` gives an unfitted regressor, with `fit` and `predict`.
    """
    errors = np.abs(held_out - y)
    return new_forest().fit(X, errors).predict(queries)
