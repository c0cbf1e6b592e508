"""Exercises for lesson 12."""

from collections.abc import Callable

import numpy as np

from ecm_lite.course.exercises.draws import count, distinct, numbers
from ecm_lite.course.exercises.exercise import exercise


def _spaced(scores: np.ndarray, x: np.ndarray, n: int, is_clear: Callable) -> list[int]:
    batch: list[int] = []
    for row in np.argsort(-scores):
        if not batch or is_clear(np.abs(x[batch] - x[row])):
            batch.append(row)
    return batch[:n]


@exercise(
    draw=lambda r, n: (distinct(r, n) - 2, numbers(r, n), count(r, n), count(r, 6) / 2),
    edges=[(np.array([9.0, 8, 1, 5]), np.array([0.0, 0.5, 4, 1]), 2, 1.0)],
    mistakes={
        "Those are the highest scores, however close together. Keep the gap.": (
            lambda s, x, n, gap: np.argsort(-s)[:n]
        ),
        "A row exactly `gap` away is far enough.": (
            lambda s, x, n, gap: _spaced(s, x, n, lambda away: away.min() > gap)
        ),
        "Keep the gap from every row in the batch, not only from the latest.": (
            lambda s, x, n, gap: _spaced(s, x, n, lambda away: away[-1] >= gap)
        ),
        "That starts from the lowest score. Start from the highest.": (
            lambda s, x, n, gap: _spaced(-s, x, n, lambda away: away.min() >= gap)
        ),
    },
)
def spread_batch(scores: np.ndarray, x: np.ndarray, n: int, gap: float) -> list[int]:
    """Return up to n row numbers, in the order bought. Each row has one feature, x.

    Always buy the highest score that is at least `gap` away from every row bought so far.
    """
    batch: list[int] = []
    for row in np.argsort(-scores):
        if all(abs(x[row] - x[bought]) >= gap for bought in batch):
            batch.append(row)
    return batch[:n]


def _left(f: np.ndarray, a: np.ndarray, b: np.ndarray, noise_share: float = 0.5) -> float:
    return (np.mean((a - f) ** 2) + np.mean((b - f) ** 2)) / 2 - noise_share * np.mean((a - b) ** 2)


@exercise(
    draw=lambda r, n: (numbers(r, n), numbers(r, n), numbers(r, n)),
    edges=[(np.array([0.0, 1]), np.array([2.0, 4]), np.array([2.0, 2]))],
    mistakes={
        "The difference of two measurements holds the noise of both. Halve its mean square.": (
            lambda f, a, b: max(0, _left(f, a, b, 1))
        ),
        "By chance the noise can come out above the whole MSE. Give 0 then.": _left,
        "That is the whole MSE. Take away the part that is noise.": (
            lambda f, a, b: _left(f, a, b, 0)
        ),
        "That is the aleatoric part. We want what is left of the MSE without it.": (
            lambda f, a, b: np.mean((a - b) ** 2) / 2
        ),
    },
)
def epistemic_mse(predictions: np.ndarray, first: np.ndarray, second: np.ndarray) -> float:
    """Return the MSE over both measurements of every row, less the noise's variance. Never below 0.

    Estimate that variance from the mean square of `first - second`. Independent variances add up.
    """
    mse = np.mean((np.array([first, second]) - predictions) ** 2)
    noise = np.mean((first - second) ** 2) / 2
    return max(mse - noise, 0)
