"""Exercises for lesson 00."""

import numpy as np

from ecm_lite.course.exercises.checker import exercise
from ecm_lite.course.exercises.draws import (
    level_names,
    sizes,
)

LEVELS = np.array(["Trusted", "Cautioned", "Trusted", "Not trusted", "Trusted"])


@exercise(
    draw=lambda r, n: (level_names(r, n),),
    edges=[(LEVELS,), (LEVELS[:2],)],
    mistakes={
        "Cautioned is a warning too.": lambda levels: np.mean(levels == "Not trusted"),
        "Not trusted is a warning too.": lambda levels: np.mean(levels == "Cautioned"),
        "That is the share Trusted. We want the rest.": lambda levels: np.mean(levels == "Trusted"),
        "That is a count. Divide by the number of rows.": lambda levels: sum(levels != "Trusted"),
    },
)
def share_warned(levels: np.ndarray) -> float:
    """Return the share, from 0 to 1, of the level names that are warnings."""
    return np.mean(levels != "Trusted")


@exercise(
    draw=lambda r, n: (sizes(r, n), level_names(r, n)),
    decimals=1,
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
