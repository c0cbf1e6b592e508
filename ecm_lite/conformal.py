"""Conformal intervals with one calibration for each level, made by crepes."""

import math
import warnings
from typing import Any

import numpy as np
import pandas as pd

from ecm_lite.inputs.traps import warn_if_reordered
from ecm_lite.labels import LEVELS

with warnings.catch_warnings():  # importing crepes changes the warning filters for everyone
    from crepes import ConformalRegressor


def conformal_intervals(
    calibration: pd.DataFrame,
    y_calibration: Any,
    assessed: pd.DataFrame,
    confidence: float = 0.9,
    by_level: bool = True,
) -> pd.DataFrame:
    """Put an interval around each prediction.

    If the calibration rows and the queries are exchangeable (drawn alike, and none used to fit or
    tune the ECM), a query of any level is inside its interval with probability at least
    `confidence`. That probability is over the draw of both the calibration rows and the query.

    Parameters
    ----------
    calibration : DataFrame
        What `assess` returned for held-out rows.
    y_calibration : array-like
        Their true targets.
    assessed : DataFrame
        What `assess` returned for the queries.
    confidence : float, default=0.9
        The share of intervals that should hold the truth.
    by_level : bool, default=True
        If False, all rows share one width, and the promise holds only over all levels together.

    Returns
    -------
    DataFrame
        `lower` and `upper`. They are infinite, with a warning, where calibration rows are too few.

    Examples
    --------
    >>> calibration = pd.DataFrame({"prediction": np.zeros(9), "level": "Trusted"})
    >>> conformal_intervals(calibration, range(1, 10), calibration[:1], confidence=0.8)
       lower  upper
    0   -8.0    8.0
    """
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must be between 0 and 1, such as 0.9. Got {confidence!r}.")
    warn_if_reordered(calibration, y_calibration)
    targets = np.ravel(y_calibration).astype(float)
    if len(targets) != len(calibration) or not np.isfinite(targets).all():
        raise ValueError("y_calibration must hold one finite target for each calibration row.")
    residuals = targets - calibration["prediction"].to_numpy()
    confidence -= 1e-12  # 1 - 0.9 falls just short of 0.1, which would cost a whole rank
    needed = math.ceil(confidence / (1 - confidence))
    bounds = np.tile([-np.inf, np.inf], (len(assessed), 1))
    # Not crepes' own `bins`: that gives [0, 0] to a bin which has no calibration rows at all.
    for levels in [[level] for level in LEVELS] if by_level else [list(LEVELS)]:
        known = residuals[calibration["level"].isin(levels)]
        asked = assessed["level"].isin(levels).to_numpy()
        if len(known) >= needed:
            predictions = assessed["prediction"].to_numpy()[asked]
            conformal = ConformalRegressor().fit(known)
            bounds[asked] = conformal.predict_int(predictions, confidence=confidence)
        elif asked.any():
            warnings.warn(
                f"{', '.join(levels)}: {len(known)} calibration rows are too few for "
                f"{100 * confidence:g}% confidence, so the intervals are unbounded. "
                f"Bring at least {needed}, or lower the confidence.",
                stacklevel=2,
            )
    return pd.DataFrame(bounds, assessed.index, ["lower", "upper"])
