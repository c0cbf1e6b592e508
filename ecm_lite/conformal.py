"""Conformal intervals, whose widths are in proportion to the risk."""

import math
from typing import Any

import numpy as np
import pandas as pd

from ecm_lite.inputs.checks import check_order
from ecm_lite.inputs.outcomes import answers, compare
from ecm_lite.labels import LEVELS

# So that rounding cannot leave out a target whose ratio ties with the chosen one.
MARGIN = 1 + 1e-15


def conformal_intervals(
    calibration: Any,
    y_calibration: Any,
    assessed: Any,
    confidence: float = 0.9,
    by_level: bool = False,
    *,
    by_risk: bool = True,
    bounds: tuple[float | None, float | None] = (None, None),
) -> pd.DataFrame:
    """Put an interval around each prediction, with a width in proportion to its risk.

    If the calibration rows and the queries are exchangeable (drawn alike, and none used to fit or
    tune the ECM), a query is inside its interval with probability at least `confidence`. That
    probability is over the draw of both the calibration rows and the query.

    Parameters
    ----------
    calibration : DataFrame or Sheet
        What `assess` returned for held-out rows, or a file that `save_with` wrote.
    y_calibration : array-like or str
        Their true targets, or the name of that column. Rows with no target or no prediction are
        left out.
    assessed : DataFrame or Sheet
        The same for the queries.
    confidence : float, default=0.9
        The share of intervals that should hold the truth.
    by_level : bool, default=False
        If True, each level is calibrated apart, and the guarantee holds within each level.
        Each level then needs enough calibration rows of its own.
    by_risk : bool, default=True
        If False, or if `calibration` has no risks, rows that are calibrated together get one width.
        Otherwise rows with a risk of 0 are calibrated apart, because nothing is in proportion to 0.
    bounds : pair of float or None, default=(None, None)
        The least and the greatest value that a target can have, such as ``(0, None)``.

    Returns
    -------
    DataFrame
        `lower` and `upper`. They are the `bounds`, or infinite, for a query with no prediction.
        The same holds for a level, or for risks of 0, with too few calibration rows of its own.

    Examples
    --------
    >>> calibration = pd.DataFrame({"prediction": [10] * 9, "level": "Trusted", "risk": 1})
    >>> queries = pd.DataFrame({"prediction": 10, "level": "Trusted", "risk": [0.5, 2]})
    >>> conformal_intervals(calibration, range(11, 20), queries, 0.8, bounds=(0, None))
       lower  upper
    0    6.0   14.0
    1    0.0   26.0
    """
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must be between 0 and 1, such as 0.9. Got {confidence!r}.")
    check_order(calibration, y_calibration)
    targets = y_calibration if isinstance(y_calibration, str) else np.asarray(y_calibration)
    known = compare(calibration, targets, LEVELS, needs_risk=False)
    by_risk = by_risk and known["risk"].notna().any()
    asked = answers(assessed, LEVELS, needs_risk=by_risk)
    least, greatest = _checked(bounds, known["truth"])
    known = _grouped(known.dropna(subset="error"), by_level, by_risk)
    confidence -= 1e-12  # a product that should be a whole number can be rounded to just above it
    if len(known) < (needed := math.ceil(confidence / (1 - confidence))):
        raise ValueError(
            f"{len(known)} calibration rows are too few for {100 * confidence:g}% confidence. "
            f"Bring at least {needed}, or lower the confidence."
        )
    asked = _grouped(asked, by_level, by_risk)
    ratios = known["error"] / known["scale"]
    chosen = {}
    for name in asked["group"][asked["prediction"].notna()].unique():
        chosen[name] = _chosen_ratio(ratios[known["group"] == name], confidence)
    half_width = (MARGIN * asked["group"].map(chosen) * asked["scale"]).to_numpy(float)
    prediction = asked["prediction"].to_numpy(float)
    ends = pd.DataFrame({"lower": prediction - half_width, "upper": prediction + half_width})
    ends = ends.fillna({"lower": -np.inf, "upper": np.inf})
    return ends.clip(least, greatest).set_axis(asked.index)


def _checked(bounds: Any, targets: pd.Series) -> tuple[float, float]:
    """Give the bounds as two numbers. A target outside them would break the guarantee."""
    if np.shape(bounds) != (2,):
        raise ValueError(f"bounds must be a pair, such as (0, None). Got {bounds!r}.")
    least = -np.inf if bounds[0] is None else bounds[0]
    greatest = np.inf if bounds[1] is None else bounds[1]
    if not least <= targets.min() <= targets.max() <= greatest:
        raise ValueError(
            f"bounds must hold every possible target. Got {bounds!r}, but the calibration "
            f"targets run from {targets.min():g} to {targets.max():g}."
        )
    return least, greatest


def _grouped(rows: pd.DataFrame, by_level: bool, by_risk: bool) -> pd.DataFrame:
    """Add the `group` that each row is calibrated in, and the `scale` of its width."""
    names = np.take(LEVELS, rows["level"]) if by_level else np.full(len(rows), "All levels")
    risk = rows["risk"].to_numpy(float) if by_risk else np.ones(len(rows))
    group = np.char.add(names, np.where(risk == 0, ", with a risk of 0", ""))
    return rows.assign(group=group, scale=np.where(risk == 0, 1, risk))


def _chosen_ratio(ratios: pd.Series, confidence: float) -> float:
    """Apply the rank rule, in which the query counts as one more row."""
    rank = math.ceil((len(ratios) + 1) * confidence)
    return float(np.sort(ratios)[rank - 1]) if rank <= len(ratios) else np.inf
