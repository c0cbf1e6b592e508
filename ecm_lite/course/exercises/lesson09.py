"""Exercises for lesson 09."""

import numpy as np

from ecm_lite.course.exercises.draws import codes, count, level_names, sizes
from ecm_lite.course.exercises.exercise import exercise

LEVELS = np.array(["Trusted", "Trusted", "Trusted", "Not trusted", "Cautioned", "Trusted"])


@exercise(
    draw=lambda r, n: (sizes(r, n), level_names(r, n), sizes(r, 1)[0]),
    edges=[(np.array([1.0, 5, 2, 9, 7, 1]), LEVELS, limit) for limit in (2, 3)],
    mistakes={
        "Look at the Trusted rows only.": lambda errors, levels, limit: np.mean(errors > limit),
        "Divide by the number of Trusted rows, not of all rows.": (
            lambda errors, levels, limit: np.mean((errors > limit) & (levels == "Trusted"))
        ),
        "An error equal to the threshold is not above it.": (
            lambda errors, levels, limit: np.mean(errors[levels == "Trusted"] >= limit)
        ),
        "That is the share within the threshold.": (
            lambda errors, levels, limit: np.mean(errors[levels == "Trusted"] <= limit)
        ),
    },
)
def miss_rate(errors: np.ndarray, levels: np.ndarray, threshold: float) -> float:
    """Of the rows whose level is "Trusted", return the share with an error above the threshold."""
    return (errors[levels == "Trusted"] > threshold).mean()


@exercise(
    draw=lambda r, n: (
        r.choice([-1, 1, 1.25], (n, 2 + n % 2)),
        r.choice([-1, 1, 1.25], (count(r, n), 2 + n % 2)),
    ),
    edges=[(np.array([[1, 2], [3, 4]]), np.array([[3, 4], [1, 4], [1, 9], [7, 7], [3, 4]]))],
    mistakes={
        "Those values all occur in training, but not in one row. Compare whole rows.": (
            lambda train, test: np.isin(test, train).all(axis=1).sum()
        ),
        "That counts pairs. A test row with two twins still counts once.": (
            lambda train, test: (train[:, None] == test).all(axis=2).sum()
        ),
        "That counts equal test rows as one. Count each of them.": (
            lambda train, test: len(set(map(tuple, train)) & set(map(tuple, test)))
        ),
        "That counts training rows. We want test rows.": (
            lambda train, test: (train[:, None] == test).all(axis=2).any(axis=1).sum()
        ),
        "That counts rows with one equal value. A twin is equal in every column.": (
            lambda train, test: sum(row in train for row in test)
        ),
    },
)
def count_twins(train: np.ndarray, test: np.ndarray) -> int:
    """Return how many test rows are equal, in every column, to some training row."""
    return sum((train == row).all(axis=1).any() for row in test)


@exercise(
    draw=lambda r, n: (codes(r, n), codes(r, n)),
    mistakes={
        "They are swapped. Precision looks among the warned rows, recall among the large errors.": (
            lambda v, b: (np.mean(v[b > 0] > 0), np.mean(b[v > 0] > 0))
        ),
        "A level of 1 with a label of 2, or the reverse, is a hit too. You leave it out.": (
            lambda v, b: (np.mean((v == b)[v > 0]), np.mean((v == b)[b > 0]))
        ),
    },
)
def precision_and_recall(levels: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """Return (precision, recall). Levels 1 and 2 are warnings. Labels 1 and 2 are large errors."""
    warned, large = levels > 0, labels > 0
    return large[warned].mean(), warned[large].mean()
