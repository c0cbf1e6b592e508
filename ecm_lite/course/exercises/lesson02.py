"""Exercises for lesson 02."""

import numpy as np

from ecm_lite.course.exercises.draws import codes, sizes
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
    """Return 0, 1 or 2 for each error. An error equal to a threshold gets the better label."""
    lower, upper = np.quantile(errors, cutoffs)
    return (errors > lower).astype(int) + (errors > upper)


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
