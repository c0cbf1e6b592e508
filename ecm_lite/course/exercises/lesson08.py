"""Exercises for lesson 08."""

import numpy as np

from ecm_lite.course.exercises.checker import exercise
from ecm_lite.course.exercises.draws import (
    count,
    distinct,
    sizes,
)


@exercise(
    draw=lambda r, n: (sizes(r, n), distinct(r, n), count(r, n)),
    edges=[(np.array([5.0, 1, 3, 2]), np.array([0.2, 0.1, 0.9, 0.5]), 2)],
    mistakes={
        "Choose rows by their risk. Sorting by the error needs the true answers.": (
            lambda errors, risk, n: np.mean(np.sort(errors)[:n] ** 2)
        ),
        "Those are the riskiest rows. Keep the safest.": (
            lambda errors, risk, n: np.mean(errors[np.argsort(-risk)[:n]] ** 2)
        ),
        "Square the errors.": lambda errors, risk, n: errors[np.argsort(risk)[:n]].mean(),
    },
)
def mse_of_safest(errors: np.ndarray, risk: np.ndarray, n: int) -> float:
    """Return the MSE of the n rows with the lowest risk."""
    return (errors[np.argsort(risk)[:n]] ** 2).mean()


@exercise(
    draw=lambda r, n: (sizes(r, (n, 2)) // 2, sizes(r, (n, 2)) // 2),
    edges=[
        (np.array([[1.0, 9], [1, 5], [3, 9], [2, 8]]), np.array([[2.0, 8], [2, 7], [2, 8], [3, 7]]))
    ],
    mistakes={
        "The claim needs both at once: join them with &.": (
            lambda a, b: np.mean((a[:, 0] < b[:, 0]) | (a[:, 1] > b[:, 1]))
        ),
        "That checks the Warned MSE only.": lambda a, b: np.mean(a[:, 1] > b[:, 1]),
        "That checks the Trusted MSE only.": lambda a, b: np.mean(a[:, 0] < b[:, 0]),
        "The Warned MSE should be higher, not lower.": lambda a, b: np.mean((a < b).all(axis=1)),
    },
)
def share_of_wins(ecm: np.ndarray, baseline: np.ndarray) -> float:
    """Return the share of splits where claim 2 holds. Each row is (Trusted MSE, Warned MSE)."""
    return ((ecm[:, 0] < baseline[:, 0]) & (ecm[:, 1] > baseline[:, 1])).mean()
