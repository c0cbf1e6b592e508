"""Exercises for lesson 08."""

import numpy as np

from ecm_lite.course.exercises.draws import Random, numbers, sizes
from ecm_lite.course.exercises.exercise import exercise


def _splits(random: Random, n: int) -> tuple[np.ndarray, np.ndarray]:
    rows = random.permutation(np.r_[random.integers(1, 9), random.integers(0, 5, n - 1)])
    return np.where(rows > 0, sizes(random, n), np.nan), rows


@exercise(
    draw=_splits,
    edges=[
        (np.array([2.0, 10]), np.array([3, 1])),
        (np.array([0.0, np.nan, 6]), np.array([1, 0, 2])),
    ],
    mistakes={
        "Every split counts equally in your answer. A split with more rows must count more.": (
            lambda mse, rows: np.nanmean(mse)
        ),
        "Your answer counts an empty level as an MSE of 0, and ignores the numbers of rows.": (
            lambda mse, rows: np.nan_to_num(mse).mean()
        ),
        "Your answer is NaN if the level is empty in a split. Leave those splits out.": (
            lambda mse, rows: (mse * rows).sum() / rows.sum()
        ),
        "Your answer ignores the numbers of rows, and is NaN if the level is empty in a split.": (
            lambda mse, rows: mse.mean()
        ),
    },
)
def pooled_mse(mse: np.ndarray, rows: np.ndarray) -> float:
    """Return a level's MSE over the rows of all splits, from its MSE and row count in each.

    Where the level is empty, its count is 0 and its MSE is NaN. It is never empty in every split.
    """
    return np.nansum(mse * rows) / rows.sum()


@exercise(
    draw=lambda r, n: (sizes(r, (n, 2)) // 2, sizes(r, (n, 2)) // 2),
    edges=[
        (np.array([[1.0, 9], [1, 5], [3, 9], [2, 8]]), np.array([[2.0, 8], [2, 7], [2, 8], [3, 7]]))
    ],
    mistakes={
        "Your answer counts a win on either MSE. Claim 2 needs both wins in the same split.": (
            lambda a, b: np.mean((a[:, 0] < b[:, 0]) | (a[:, 1] > b[:, 1]))
        ),
        "Your answer checks the Warned MSE only.": lambda a, b: np.mean(a[:, 1] > b[:, 1]),
        "Your answer checks the Trusted MSE only.": lambda a, b: np.mean(a[:, 0] < b[:, 0]),
        "Your answer counts a tie as a win.": (
            lambda a, b: np.mean((a[:, 0] <= b[:, 0]) & (a[:, 1] >= b[:, 1]))
        ),
        "The ECM wins with a higher Warned MSE, not a lower one.": lambda a, b: np.mean(
            (a < b).all(axis=1)
        ),
    },
)
def share_of_wins(ecm: np.ndarray, baseline: np.ndarray) -> float:
    """Return the share of splits where claim 2 holds. A tie is not a win.

    Each row of the two arrays is one split: (Trusted MSE, Warned MSE).
    """
    return ((ecm[:, 0] < baseline[:, 0]) & (ecm[:, 1] > baseline[:, 1])).mean()


def _leads(random: Random, n: int) -> tuple[np.ndarray, np.ndarray]:
    names = ["wine", "yacht", *random.choice(["airfoil", "energy", "wine", "yacht"], n - 2)]
    return numbers(random, n), random.permutation(names)


def _means(leads: np.ndarray, datasets: np.ndarray) -> np.ndarray:
    return np.array([leads[datasets == name].mean() for name in np.unique(datasets)])


@exercise(
    draw=_leads,
    edges=[(np.array([1.0, 6, 3]), np.array(["wine", "yacht", "wine"]))],
    mistakes={
        "You count every split as independent. Splits of one data set share their rows.": (
            lambda leads, _: leads.std(ddof=1) / np.sqrt(len(leads))
        ),
        "The standard deviation is right, but n is the number of data sets, not of splits.": (
            lambda leads, sets: _means(leads, sets).std(ddof=1) / np.sqrt(len(leads))
        ),
        "Your answer is the standard deviation. Divide it by the square root of n.": (
            lambda leads, sets: _means(leads, sets).std(ddof=1)
        ),
    },
    conventions={
        "Your standard deviation divides by n. Use ddof=1, which divides by n - 1.": (
            lambda leads, sets: _means(leads, sets).std() / np.sqrt(len(set(sets)))
        )
    },
)
def standard_error(leads: np.ndarray, datasets: np.ndarray) -> float:
    """Return the standard error of a method's mean lead. Each data set counts once.

    The arrays hold each split's lead and the name of its data set. There are two or more data sets.
    A data set's lead is the mean over its splits.
    The standard error of n values is their standard deviation (ddof=1) over the square root of n.
    """
    means = [leads[datasets == name].mean() for name in np.unique(datasets)]
    return np.std(means, ddof=1) / np.sqrt(len(means))
