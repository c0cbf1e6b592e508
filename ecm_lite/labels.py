"""Turn known errors into labels: 0 is Trusted, 1 is Cautioned, 2 is Not trusted."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

LEVELS = ("Trusted", "Cautioned", "Not trusted")
TRUSTED, CAUTIONED, NOT_TRUSTED = range(3)


def error_thresholds(errors: ArrayLike, cutoffs: Sequence[float] = (0.80, 0.95)) -> np.ndarray:
    """Find the two errors below which the given shares of all errors lie.

    Parameters
    ----------
    errors : array-like
        Absolute errors.
    cutoffs : pair of float, default=(0.80, 0.95)
        The share labelled Trusted, and the share labelled Trusted or Cautioned.

    Returns
    -------
    ndarray of shape (2,)
        The thresholds, in the target's units.

    Examples
    --------
    >>> error_thresholds(range(101))
    array([80., 95.])
    """
    return np.quantile(np.asarray(errors, dtype=float), np.sort(cutoffs))


def label_errors(errors: ArrayLike, thresholds: ArrayLike) -> np.ndarray:
    """Count the thresholds that each error exceeds.

    Parameters
    ----------
    errors : array-like
        Absolute errors.
    thresholds : pair of float
        From `error_thresholds`, or one pair for each error. An error equal to a threshold gets
        the better label.

    Returns
    -------
    ndarray of int
        Positions in `LEVELS`.

    Examples
    --------
    >>> label_errors([0.5, 2, 3, 9], thresholds=[2, 5])
    array([0, 0, 1, 2])
    """
    is_within = np.asarray(errors)[..., None] <= np.asarray(thresholds)
    return (~is_within).sum(axis=-1)


def as_names(codes: ArrayLike) -> pd.Categorical:
    """Spell out 0, 1 and 2 as an ordered categorical.

    Examples
    --------
    >>> list(as_names([2, 0]))
    ['Not trusted', 'Trusted']
    """
    return pd.Categorical.from_codes(codes, LEVELS, ordered=True)


def above_noise(thresholds: np.ndarray, noise: float) -> np.ndarray:
    """Raise thresholds just enough that rounding noise is not ranked."""
    margin = np.minimum(noise, thresholds / 1000)  # so that errors which tie get one label
    return np.maximum(thresholds + margin, noise)
