"""Exercises for lesson 08b."""

import numpy as np

from ecm_lite.course.exercises.draws import codes, count, distinct, sizes
from ecm_lite.course.exercises.exercise import exercise


def _ranked(ratios: np.ndarray, rank: float) -> float:
    return np.sort(ratios)[int(np.ceil(rank)) - 1]


@exercise(
    draw=lambda r, n: (sizes(r, n), distinct(r, n), r.choice([0.25, 0.5, 0.625, 0.75])),
    mistakes={
        "Your answer ranks the errors. Divide each error by its risk first.": (
            lambda errors, risks, confidence: _ranked(errors, (len(errors) + 1) * confidence)
        ),
        "Your rank is n times the confidence. Use n + 1, because the query counts as a row too.": (
            lambda errors, risks, confidence: _ranked(errors / risks, len(errors) * confidence)
        ),
        "Your answer lies between two ratios, as np.quantile gives. Take the ratio at the rank.": (
            lambda errors, risks, confidence: np.quantile(errors / risks, confidence)
        ),
    },
)
def interval_factor(errors: np.ndarray, risks: np.ndarray, confidence: float) -> float:
    """Return the factor that turns a risk into the half-width of a prediction interval.

    The arrays describe n calibration rows. Every risk is above 0, and n is large enough.
    Rank 1 is the smallest ratio. Round the rank up.
    """
    rank = int(np.ceil((len(errors) + 1) * confidence))
    return np.sort(errors / risks)[rank - 1]


@exercise(
    draw=lambda r, n: (sizes(r, n), codes(r, n) > 0, count(r, 30), count(r, 9) / 2),
    mistakes={
        "A checked row costs only its check, because the check removes its error.": (
            lambda errors, warned, check, each: np.mean(warned * check + errors * each)
        ),
        "Your answer is the total. Divide it by the number of rows.": (
            lambda errors, warned, check, each: np.where(warned, check, errors * each).sum()
        ),
        "You check the Trusted rows. Check the warned rows.": (
            lambda errors, warned, check, each: np.where(warned, errors * each, check).mean()
        ),
    },
)
def mean_cost(
    errors: np.ndarray, warned: np.ndarray, check_cost: float, error_cost: float
) -> float:
    """Return the mean cost of a row, if we check each row for which `warned` is True.

    A check removes the row's error. `error_cost` is the cost of one unit of error.
    """
    return np.where(warned, check_cost, error_cost * errors).mean()
