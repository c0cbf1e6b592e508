"""Exercises for lesson 15."""

import numpy as np

from ecm_lite.course.exercises.draws import Random, count, shares
from ecm_lite.course.exercises.exercise import exercise


def _answers(random: Random, n: int) -> tuple[np.ndarray, np.ndarray, float]:
    return random.integers(1, 11, n) / 10, random.random(n) < 0.7, count(random, 10) / 10


def _measures(answered: np.ndarray, counted: np.ndarray) -> tuple[float, float]:
    return answered.mean(), counted.mean() if answered.any() else np.nan


@exercise(
    draw=_answers,
    mistakes={
        "Your accuracy counts all the images. Count only those that get an answer.": (
            lambda stated, is_right, least: _measures(stated >= least, is_right)
        ),
        "An image whose probability equals `least` gets an answer.": (
            lambda stated, is_right, least: _measures(stated > least, is_right[stated > least])
        ),
        "Your second number is what the classifier states. Measure how often it is right.": (
            lambda stated, is_right, least: _measures(stated >= least, stated[stated >= least])
        ),
    },
)
def abstain_below(stated: np.ndarray, is_right: np.ndarray, least: float) -> tuple[float, float]:
    """Return (share answered, accuracy of those answers). With no answers, the accuracy is NaN.

    An image gets an answer if its stated probability is at least `least`.
    """
    answered = stated >= least
    return answered.mean(), is_right[answered].mean() if answered.any() else np.nan


def _probabilities(random: Random, n: int) -> tuple[np.ndarray, np.ndarray, float]:
    table = np.array([shares(random, 3) for _ in range(n)])
    return table, random.integers(0, 3, n), random.choice([0.25, 0.5, 0.625, 0.75])


def _lowest(values: np.ndarray, rank: float) -> float:
    return np.sort(values)[::-1][int(np.ceil(rank)) - 1]


@exercise(
    draw=_probabilities,
    mistakes={
        "You use each image's highest probability. Use the probability of its true class.": (
            lambda p, y, confidence: _lowest(p.max(axis=1), (len(y) + 1) * confidence)
        ),
        "Your rank is n times the confidence. Use n + 1, because the query counts too.": (
            lambda p, y, confidence: _lowest(p[np.arange(len(y)), y], len(y) * confidence)
        ),
        "You count from the lowest probability. Count from the highest.": (
            lambda p, y, confidence: -_lowest(-p[np.arange(len(y)), y], (len(y) + 1) * confidence)
        ),
    },
)
def least_probability(probabilities: np.ndarray, classes: np.ndarray, confidence: float) -> float:
    """Return the probability that a class needs, to be in a conformal prediction set.

    `probabilities` has a row for each of n calibration images, and a column for each class.
    `classes` holds their true classes, as column numbers. n is large enough. Round the rank up.
    """
    of_truth = probabilities[np.arange(len(classes)), classes]
    rank = int(np.ceil((len(classes) + 1) * confidence))
    return np.sort(of_truth)[::-1][rank - 1]
