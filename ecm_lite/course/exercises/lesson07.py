"""Exercises for lesson 07."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ecm_lite.course.exercises.draws import Random, count, numbers, sizes
from ecm_lite.course.exercises.exercise import exercise
from ecm_lite.course.exercises.lesson02 import label_by_rank
from ecm_lite.course.exercises.lesson03 import nearest
from ecm_lite.course.exercises.lesson04 import m2_m3, neighbour_weights
from ecm_lite.course.exercises.lesson05 import m4_m5_m6
from ecm_lite.course.exercises.lesson06 import rehearsal_case, rehearse, wide_case


def _query_case(r: Random, n: int) -> tuple:
    query, k = numbers(r, 1 + n % 2), 1 + count(r, n - 1)
    return query, numbers(r, 1)[0], numbers(r, (n, len(query))), numbers(r, n), numbers(r, n), k


def _six(*case: Any) -> list[float]:
    return six_clues(*case)


@exercise(
    draw=_query_case,
    edges=[(np.arange(5) / 7, 1 / 7, np.eye(5) / 3, np.arange(5) / 9, np.arange(5) / 11, 2)],
    mistakes={
        "The targets `y` and the predictions `fitted` are swapped.": (
            lambda q, f, X, y, p, k: _six(q, f, X, p, y, k)
        ),
        "Your answer always uses five neighbours. Use the k that is passed in.": (
            lambda q, f, X, y, p, k: _six(q, f, X, y, p, 5)
        ),
    },
)
def six_clues(
    query: np.ndarray, prediction: float, X: np.ndarray, y: np.ndarray, fitted: np.ndarray, k: int
) -> list[float]:
    """Return [M1, ..., M6] for one query. The query and the training rows X are already scaled."""
    rows, distances = nearest(X, query, k)
    weights = neighbour_weights(distances)
    agreement = m2_m3(prediction, rows, weights, y, fitted)
    history = m4_m5_m6(rows, weights, y, fitted)
    return [distances.mean(), *agreement, *history]


def toy_train(clues: np.ndarray, labels: np.ndarray) -> Callable:
    """Its assessor copies the label of the record with the most similar meta-features."""
    clues, labels = np.asarray(clues), np.asarray(labels)
    return lambda new: labels[np.abs(np.asarray(new)[:, None] - clues).sum(axis=2).argmin(axis=1)]


def _levels(case: tuple, base: np.ndarray | slice, cutoffs: tuple[float, float]) -> np.ndarray:
    X, y, cuts, describe, train, queries = case
    clues, errors = rehearse(X, y, cuts, describe)
    return train(clues, label_by_rank(errors, cutoffs))(describe(X[base], y[base], queries)[1])


@exercise(
    draw=lambda r, n: (
        *rehearsal_case(r, n),
        toy_train,
        numbers(r, (n, 1)),
        (count(r, 3) / 4, 0.8),
    ),
    edges=[(*wide_case(), toy_train, np.eye(2) / 7, (0.5, 0.8))],
    mistakes={
        "The queries' base is the base of the last cut. Use all the training rows.": (
            lambda *case: _levels(case[:-1], case[2][-1][0], case[-1])
        ),
        "You train the assessor on the errors. Train it on their labels.": (
            lambda X, y, cuts, describe, train, queries, _: train(*rehearse(X, y, cuts, describe))(
                describe(X, y, queries)[1]
            )
        ),
        "Your answer always uses 80% and 95%. Use the cut-offs that are passed in.": (
            lambda *case: _levels(case[:-1], slice(None), (0.8, 0.95))
        ),
    },
)
def my_ecm(
    X: np.ndarray,
    y: np.ndarray,
    cuts: list,
    describe: Callable,
    train: Callable,
    queries: np.ndarray,
    cutoffs: tuple[float, float],
) -> np.ndarray:
    """Return the level of each query.

    `describe(X_base, y_base, queries)` returns (predictions, meta_features).
    `train(meta_features, labels)` returns an assessor: a function from meta-features to levels.
    """
    meta_features, errors = rehearse(X, y, cuts, describe)
    assessor = train(meta_features, label_by_rank(errors, cutoffs))
    _, new_meta_features = describe(X, y, queries)
    return assessor(new_meta_features)


def _vote_case(r: Random, n: int) -> tuple:
    votes = r.multinomial(16, r.dirichlet(np.ones(n))) / 16  # sixteenths add up with no rounding
    return sizes(r, n), votes, tuple(np.sort(3 + sizes(r, 2) // 1.5).tolist())


def _within(errors: np.ndarray, votes: np.ndarray, thresholds: tuple) -> np.ndarray:
    return votes @ (errors[:, None] <= thresholds)


@exercise(
    draw=_vote_case,
    edges=[
        (np.array([1.0, 9]), np.array([0.75, 0.25]), (2.0, 5.0)),
        (np.array([3.0, 9]), np.array([0.75, 0.25]), (2.0, 5.0)),
        (np.array([1.0, 9]), np.array([0.74, 0.26]), (2.0, 5.0)),
        (np.array([2.0]), np.array([1.0]), (2.0, 5.0)),
        (np.array([5.0]), np.array([1.0]), (2.0, 5.0)),
    ],
    mistakes={
        "Your answer counts every record equally. Add up the records' `votes`.": (
            lambda e, v, t: np.sum(np.mean(e[:, None] <= t, axis=0) < 0.75)
        ),
        "Your answer needs only half of the vote. It should need three quarters.": (
            lambda e, v, t: np.sum(_within(e, v, t) < 0.5)
        ),
        "Exactly three quarters of the vote is enough, but your answer needs more.": (
            lambda e, v, t: np.sum(_within(e, v, t) <= 0.75)
        ),
        "An error that equals a threshold is within that threshold.": (
            lambda e, v, t: np.sum(v @ (e[:, None] < t) < 0.75)
        ),
        "Your answer is the label of the mean error. Compare each error with the thresholds.": (
            lambda e, v, t: np.sum(v @ e > np.array(t))
        ),
    },
)
def level_by_vote(errors: np.ndarray, votes: np.ndarray, thresholds: tuple[float, float]) -> int:
    """Return one query's level: 0 is Trusted, 1 is Cautioned and 2 is Not trusted.

    Each record has an error and a share of the vote. The `votes` add up to 1.
    """
    first, second = thresholds
    if votes[errors <= first].sum() >= 0.75:
        return 0
    if votes[errors > second].sum() > 0.25:
        return 2
    return 1
