"""Exercises that today's lessons no longer set. Students hold notebooks that do."""

import numpy as np

from ecm_lite.course.exercises.draws import (
    codes,
    count,
    distinct,
    level_names,
    numbers,
    shares,
    sizes,
)
from ecm_lite.course.exercises.exercise import exercise
from ecm_lite.course.exercises.lesson00 import LEVELS
from ecm_lite.course.exercises.lesson01 import LOADS

ERRORS = np.array([4.0, 1, 9, 2, 7, 3, 12, 5, 6, 20])


@exercise(
    draw=lambda r, n: (sizes(r, n), *np.sort(sizes(r, 2))),
    retired=True,
    mistakes={
        "An error equal to a threshold gets the better label: use > rather than >=.": (
            lambda errors, lower, upper: (errors >= lower).astype(int) + (errors >= upper)
        ),
        "In NumPy, True + True is True. Turn one side into numbers with .astype(int).": (
            lambda errors, lower, upper: (errors > lower) + (errors > upper)
        ),
        "The order is reversed: 0 is for the smallest errors.": (
            lambda errors, lower, upper: (errors <= lower).astype(int) + (errors <= upper)
        ),
    },
)
def three_labels(errors: np.ndarray, lower: float, upper: float) -> np.ndarray:
    """Return 0 for each error up to `lower`, 1 for each up to `upper`, and 2 for the rest."""
    return (errors > lower).astype(int) + (errors > upper)


@exercise(
    draw=lambda r, n: (sizes(r, n), sizes(r, 1)[0]),
    retired=True,
    mistakes={
        "An error equal to the tolerance is acceptable.": lambda e, limit: np.mean(e < limit),
        "That is the share of errors that are too large.": lambda e, limit: np.mean(e > limit),
        "Give a share from 0 to 1, not a percentage.": lambda e, limit: 100 * np.mean(e <= limit),
    },
)
def cutoff_for(errors: np.ndarray, tolerance: float) -> float:
    """Return the cut-off, from 0 to 1, that labels Trusted just the errors up to `tolerance`."""
    return (errors <= tolerance).mean()


@exercise(
    draw=lambda r, n: (numbers(r, (n, 1 + n % 3)), numbers(r, 1 + n % 3), count(r, n)),
    retired=True,
    mistakes={
        "Sort the distances first: the first k rows are not the nearest.": (
            lambda X, query, k: np.linalg.norm(X - query, axis=1)[:k].mean()
        ),
        "That averages over all rows. Keep the k nearest.": (
            lambda X, query, k: np.linalg.norm(X - query, axis=1).mean()
        ),
        "Those are squared distances. Take the square root before you average.": (
            lambda X, query, k: np.sort(((X - query) ** 2).sum(axis=1))[:k].mean()
        ),
        "That is the sum. Divide by k.": (
            lambda X, query, k: np.sort(np.linalg.norm(X - query, axis=1))[:k].sum()
        ),
    },
)
def m1(X: np.ndarray, query: np.ndarray, k: int) -> float:
    """Return the mean Euclidean distance from the query to its k nearest rows of X."""
    distances = np.linalg.norm(X - query, axis=1)
    return np.sort(distances)[:k].mean()


@exercise(
    draw=lambda r, n: (
        numbers(r, (n, 1 + n % 3)) + distinct(r, n)[:, None] / 10,
        numbers(r, 1 + n % 3),
    ),
    retired=True,
    conventions={
        "Only a convention differs: you divide by n - 1, as pandas does. We use NumPy's ddof=0.": (
            lambda X, query: (query - X.mean(axis=0)) / X.std(axis=0, ddof=1)
        ),
    },
    mistakes={
        "Each column needs its own mean and spread: pass axis=0.": (
            lambda X, query: (query - X.mean()) / X.std()
        ),
        "Subtract the columns' means first.": lambda X, query: query / X.std(axis=0),
        "Use the mean and spread of the training rows X, not of the query.": (
            lambda X, query: (query - query.mean()) / query.std()
        ),
    },
)
def standardise(X: np.ndarray, query: np.ndarray) -> np.ndarray:
    """Return the query in standard deviations from the mean of the training rows X."""
    return (query - X.mean(axis=0)) / X.std(axis=0)


@exercise(
    draw=lambda r, n: (numbers(r, 1)[0], numbers(r, n)),
    retired=True,
    mistakes={
        "Take each absolute value before averaging, or the two sides cancel.": (
            lambda f, fitted: abs(np.mean(f - fitted))
        ),
        "The differences need np.abs.": lambda f, fitted: np.mean(f - fitted),
        "That is the sum. Divide by k.": lambda f, fitted: np.abs(f - fitted).sum(),
    },
)
def m2(prediction: float, fitted: np.ndarray) -> float:
    """Return M2, given f(x) and the regressor's predictions for the neighbours."""
    return np.abs(prediction - fitted).mean()


@exercise(
    draw=lambda r, n: (numbers(r, 1)[0], numbers(r, n), sizes(r, n) + 0.5),
    retired=True,
    decimals=1,
    mistakes={
        "The weights must sum to 1: divide them by their sum.": (
            lambda f, y, d: abs(f - np.sum(y / d))
        ),
        "That is the plain mean. Nearer neighbours count for more.": lambda f, y, d: abs(
            f - y.mean()
        ),
        "Weight by 1 / distance, not by distance.": lambda f, y, d: abs(
            f - np.average(y, weights=d)
        ),
        "Average the targets first, and take the absolute value last.": (
            lambda f, y, d: np.average(abs(f - y), weights=1 / d)
        ),
        "M3 is never negative.": lambda f, y, d: f - np.average(y, weights=1 / d),
    },
)
def m3(prediction: float, targets: np.ndarray, distances: np.ndarray) -> float:
    """Return M3, given f(x) and the neighbours' targets and distances (none of them zero)."""
    weights = (1 / distances) / (1 / distances).sum()
    return abs(prediction - (weights * targets).sum())


@exercise(
    draw=lambda r, n: (numbers(r, n), numbers(r, n), shares(r, n)),
    retired=True,
    decimals=1,
    mistakes={
        "Errors are absolute, or too high and too low cancel.": lambda f, y, w: np.sum(w * (f - y)),
        "Use the weights.": lambda f, y, w: np.abs(f - y).mean(),
        "The weights already sum to 1, so add up rather than average.": (
            lambda f, y, w: np.mean(w * np.abs(f - y))
        ),
    },
)
def m4(fitted: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> float:
    """Return M4, given the neighbours' predictions, targets and weights."""
    return (weights * np.abs(fitted - targets)).sum()


@exercise(
    draw=lambda r, n: (sizes(r, n), shares(r, n)),
    retired=True,
    mistakes={
        "M5 is measured around M4, the weighted mean, not the plain one.": lambda e, w: e.var(
            ddof=1
        ),
        "Divide by k - 1, not by k.": lambda e, w: np.mean((e - w @ e) ** 2),
        "np.var uses the plain mean and k. M5 uses M4 and k - 1.": lambda e, w: e.var(),
    },
)
def m5(errors: np.ndarray, weights: np.ndarray) -> float:
    """Return M5, given the neighbours' training errors and weights."""
    centre = (weights * errors).sum()
    return ((errors - centre) ** 2).sum() / (len(errors) - 1)


@exercise(
    draw=lambda r, n: (numbers(r, n),),
    retired=True,
    decimals=0,
    conventions={"Only a convention differs: you divide by k. Pass ddof=1 for k - 1.": np.var},
    mistakes={
        "That is the standard deviation. M6 is its square.": lambda y: y.std(ddof=1),
    },
)
def m6(targets: np.ndarray) -> float:
    """Return M6, given the neighbours' targets."""
    return targets.var(ddof=1)


@exercise(
    draw=lambda r, n: (distinct(r, n * (2 + n % 3)) - 3, 2 + n % 3, count(r, 2 + n % 3) - 1),
    retired=True,
    mistakes={
        "Those are the positions themselves. Use np.argsort to get row numbers.": (
            lambda p, n, b: np.array_split(np.sort(p), n)[b]
        ),
        "Sort the rows by position before you cut.": (
            lambda p, n, b: np.array_split(np.arange(len(p)), n)[b]
        ),
        "Every n-th row is spread over the whole range. Take a stretch of them.": (
            lambda p, n, b: np.argsort(p)[b::n]
        ),
    },
)
def bucket_rows(positions: np.ndarray, n_buckets: int, bucket: int) -> np.ndarray:
    """Return the row numbers in one bucket (counted from 0), lowest position first."""
    return np.array_split(np.argsort(positions), n_buckets)[bucket]


@exercise(
    draw=lambda r, n: (numbers(r, n), numbers(r, count(r, n))),
    retired=True,
    mistakes={
        "Each validation row needs its nearest base row: take min first, then max.": (
            lambda base, held: np.abs(held[:, None] - base).max()
        ),
        "That is the easiest validation row. We want the most remote.": (
            lambda base, held: np.abs(held[:, None] - base).min()
        ),
        "Take the minimum over the base rows: check the axis.": (
            lambda base, held: np.abs(held[:, None] - base).min(axis=0).max()
        ),
    },
)
def reach(base: np.ndarray, validation: np.ndarray) -> float:
    """Return the furthest that any 1-D validation row is from its nearest base row."""
    return max(np.abs(base - row).min() for row in validation)


@exercise(
    draw=lambda r, n: (codes(r, n), codes(r, n)),
    retired=True,
    mistakes={
        "That is accuracy. Look only at the rows whose label is above 0.": (
            lambda levels, labels: np.mean(levels == labels)
        ),
        "That is the share of warnings that were right. Select by label, not by level.": (
            lambda levels, labels: np.mean(labels[levels > 0] > 0)
        ),
        "Any warning counts as a catch, even if it is not the same as the label.": (
            lambda levels, labels: np.mean((levels == labels)[labels > 0])
        ),
    },
)
def share_caught(levels: np.ndarray, labels: np.ndarray) -> float:
    """Of the rows with a large error (label 1 or 2), return the share warned (level 1 or 2)."""
    return (levels[labels > 0] > 0).mean()


@exercise(
    draw=lambda r, n: (codes(r, n), sizes(r, n), sizes(r, 1)[0]),
    retired=True,
    mistakes={
        "A query exactly at the reach was rehearsed: use > rather than >=.": (
            lambda levels, remoteness, reach: np.where(remoteness >= reach, 2, levels)
        ),
        "Queries within reach keep the assessor's level.": (
            lambda levels, remoteness, reach: np.where(remoteness > reach, 2, 0)
        ),
    },
)
def guard(levels: np.ndarray, remoteness: np.ndarray, reach: float) -> np.ndarray:
    """Return the levels, with 2 for each query whose remoteness exceeds the reach."""
    return np.where(remoteness > reach, 2, levels)


@exercise(
    draw=lambda r, n: (sizes(r, n), level_names(r, n)),
    decimals=1,
    retired=True,
    edges=[(np.array([1.0, 4, 2, 6, 3]), LEVELS)],
    mistakes={
        "Square each error before you average.": lambda e, levels: e[levels == "Trusted"].mean(),
        "Square first, and average second.": lambda e, levels: e[levels == "Trusted"].mean() ** 2,
        "That is the MSE of all rows. Keep only the Trusted ones.": lambda e, _: np.mean(e**2),
    },
)
def trusted_mse(errors: np.ndarray, levels: np.ndarray) -> float:
    """Return the mean squared error of the rows whose level is "Trusted"."""
    return np.mean(errors[levels == "Trusted"] ** 2)


@exercise(
    draw=lambda r, n: (numbers(r, n), numbers(r, 1)[0] + 0.25 * count(r, 2)),
    edges=[(LOADS, 4.5), (LOADS, 10.0), (LOADS, 6.0)],
    retired=True,
    mistakes={
        "A distance is never negative: use np.abs.": lambda x, query: np.min(x - query),
        "A distance has no sign: use np.abs.": lambda x, query: np.min(query - x),
        "That is the nearest row's position. We want how far away it is.": (
            lambda x, query: np.abs(x - query).argmin()
        ),
        "That averages over all rows. Take the nearest.": lambda x, query: np.abs(x - query).mean(),
    },
)
def distance_to_nearest(x: np.ndarray, query: float) -> float:
    """Return how far the query is from the closest of the training values x."""
    return np.abs(x - query).min()


@exercise(
    retired=True,
    draw=lambda r, n: (numbers(r, n), numbers(r, (n, 2 + n % 3))),
    edges=[(np.array([5.0, 1]), np.array([[2.0, 9, 4], [3, 3, 6]]))],
    mistakes={
        "Average the challengers first, and take the absolute value last.": (
            lambda f, others: np.abs(f[:, None] - others).mean(axis=1)
        ),
        "A gap is never negative.": lambda f, others: f - others.mean(axis=1),
        "Each query has its own row of challengers: pass axis=1.": (
            lambda f, others: np.abs(f - others.mean())
        ),
    },
)
def gap_to_consensus(predictions: np.ndarray, challengers: np.ndarray) -> np.ndarray:
    """Return how far each prediction is from the mean of its row of challengers' predictions."""
    return np.abs(predictions - challengers.mean(axis=1))


@exercise(
    draw=lambda r, n: (numbers(r, n), -sizes(r, n), sizes(r, n)),
    edges=[(np.array([1.0, 5, 9, 2, 3]), np.array([0.0, 6, 2, 2, 0]), np.array([2.0, 8, 4, 3, 4]))],
    mistakes={
        "A target exactly on a bound is inside.": lambda y, lo, hi: np.mean((lo < y) & (y < hi)),
        "Check both bounds.": lambda y, lo, hi: np.mean(y <= hi),
    },
    retired=True,
)
def coverage(y: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> float:
    """Return the share of the targets that lie within their intervals, bounds included."""
    return ((lower <= y) & (y <= upper)).mean()


@exercise(
    draw=lambda r, n: (sizes(r, n + 2), r.choice([0.25, 0.5, 0.625, 0.75])),
    edges=[(ERRORS, 0.75), (ERRORS, 0.5)],
    mistakes={
        "Use n + 1: the query counts as one of the rows.": (
            lambda e, c: np.sort(e)[int(np.ceil(len(e) * c)) - 1]
        ),
        "Ranks count from 1, and Python's positions from 0.": (
            lambda e, c: np.sort(e)[int(np.ceil((len(e) + 1) * c))]
        ),
        "np.quantile interpolates, and falls a little short. Take the rank itself.": np.quantile,
    },
    retired=True,
)
def half_width(errors: np.ndarray, confidence: float) -> float:
    """Return the conformal half-width from the calibration errors. Assume there are enough."""
    rank = int(np.ceil((len(errors) + 1) * confidence))
    return np.sort(errors)[rank - 1]


@exercise(
    draw=lambda r, n: (
        10 * np.cumsum(r.integers(1, 4, n)),
        r.permutation([1, *sizes(r, n - 1)]),
        count(r, 6),
    ),
    edges=[(np.array([30, 40, 50, 60]), np.array([0.9, 0.5, 0.3, 0.4]), 0.5)],
    mistakes={
        "That is the round. Look up its size.": lambda sizes, mse, goal: np.argmax(mse <= goal),
        "Meeting the goal exactly is enough.": lambda sizes, mse, goal: sizes[mse < goal][0],
    },
    retired=True,
)
def cost_to_reach(sizes: np.ndarray, mse: np.ndarray, goal: float) -> int:
    """Return the first number of experiments at which the MSE is at most the goal."""
    return sizes[mse <= goal][0]


@exercise(
    draw=lambda r, n: (distinct(r, n + 1), r.permutation(n + 1)[: n // 2], count(r, n // 2 + 1)),
    edges=[(np.array([0.9, 0.1, 0.5, 0.8, 0.7]), np.array([0, 2]), 2)],
    mistakes={
        "You would pay twice for a row that is already known.": lambda r, known, n: np.argsort(-r)[
            :n
        ],
        "Those are the safest rows. argsort puts the smallest first.": (
            lambda r, known, n: [row for row in np.argsort(r) if row not in known][:n]
        ),
        "Those are positions among the unknown rows. Give positions in the whole pool.": (
            lambda r, known, n: np.argsort(-np.delete(r, known))[:n]
        ),
    },
    retired=True,
)
def next_batch(risk: np.ndarray, known: np.ndarray, n: int) -> np.ndarray:
    """Return the n riskiest row numbers that are not in the list `known`, riskiest first."""
    unknown = np.setdiff1d(np.arange(len(risk)), known)
    return unknown[np.argsort(-risk[unknown])[:n]]


@exercise(
    draw=lambda r, n: (sizes(r, n), r.random(n) < 0.5, count(r, 9), count(r, 4) / 2),
    edges=[(np.array([10.0, 30, 50, 100]), np.array([False, False, True, False]), 60, 2)],
    mistakes={
        "A review removes that row's error, so do not pay for both.": (
            lambda errors, seen, c, e: e * errors.sum() + c * seen.sum()
        ),
        "The reviews cost money too.": lambda errors, seen, c, e: e * errors[~seen].sum(),
    },
    retired=True,
)
def total_cost(
    errors: np.ndarray, reviewed: np.ndarray, review_cost: float, error_cost: float
) -> float:
    """Return the cost of the reviews, plus that of the errors in the rows not reviewed."""
    return review_cost * reviewed.sum() + error_cost * errors[~reviewed].sum()


@exercise(
    draw=lambda r, n: (sizes(r, n), count(r, 9), count(r, 4) / 2),
    edges=[(np.array([10.0, 30, 50, 100]), 60, 2)],
    mistakes={
        "Turn the risk into money first: multiply it by error_cost.": lambda r, c, e: r > c,
        "Those are the rows to accept.": lambda r, c, e: r * e <= c,
        "When the two costs are equal, a review saves nothing.": lambda r, c, e: r * e >= c,
    },
    retired=True,
)
def worth_a_review(risk: np.ndarray, review_cost: float, error_cost: float) -> np.ndarray:
    """Return True for each row whose expected loss is more than a review costs."""
    return risk * error_cost > review_cost
