"""Exercises for lesson 02."""

import numpy as np

from ecm_lite.course.exercises.checker import exercise
from ecm_lite.course.exercises.draws import codes, sizes


def _label(errors: np.ndarray, thresholds: np.ndarray, side: str = "left") -> np.ndarray:
    return np.searchsorted(thresholds, errors, "left" if side == "left" else "right")


@exercise(
    draw=lambda r, n: (sizes(r, n), tuple(np.sort(r.choice([0.25, 0.5, 0.75, 0.8, 0.95], 2)))),
    edges=[(np.array([2.0, 2, 2]), (0.5, 0.75)), (np.array([9.0, 1, 2]), (0.5, 0.5))],
    mistakes={
        "An error equal to a threshold gets the better label.": (
            lambda e, c: _label(e, np.quantile(e, c), "right")
        ),
        "You never give a 2. In NumPy, True + True is True: turn one side into numbers first.": (
            lambda e, c: e > np.quantile(e, c[0])
        ),
        "The cut-offs are shares, not errors. Turn them into thresholds first.": _label,
        "Your labels are in sorted order. Each must stay in its own error's place.": (
            lambda e, c: np.sort(_label(e, np.quantile(e, c)))
        ),
        "That always cuts at 80% and 95%. Use the cut-offs that are passed in.": (
            lambda e, c: _label(e, np.quantile(e, (0.8, 0.95)))
        ),
        "np.percentile counts from 0 to 100. The cut-offs run from 0 to 1, as in np.quantile.": (
            lambda e, c: _label(e, np.percentile(e, c))
        ),
    },
)
def label_by_rank(errors: np.ndarray, cutoffs: tuple[float, float]) -> np.ndarray:
    """Return 0, 1 or 2 for each error. An error equal to a threshold gets the better label."""
    lower, upper = np.quantile(errors, cutoffs)
    return (errors > lower).astype(int) + (errors > upper)


@exercise(
    draw=lambda r, n: (codes(r, n), codes(r, n)),
    mistakes={
        "They are swapped. Precision looks among the warned rows, recall among the large errors.": (
            lambda v, b: (np.mean(v[b > 0] > 0), np.mean(b[v > 0] > 0))
        ),
        "Any warning of any large error is a hit, even if the level is not the label.": (
            lambda v, b: (np.mean((v == b)[v > 0]), np.mean((v == b)[b > 0]))
        ),
    },
)
def precision_and_recall(levels: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """Return (precision, recall). Levels 1 and 2 are warnings. Labels 1 and 2 are large errors."""
    warned, large = levels > 0, labels > 0
    return large[warned].mean(), warned[large].mean()
