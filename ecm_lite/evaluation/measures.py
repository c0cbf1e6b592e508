"""How good are a method's warnings, given the errors that followed?"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ecm_lite.inputs.checks import check_order


def by_level(assessed: pd.DataFrame, y: Any) -> pd.DataFrame:
    """Count the rows of each level and measure their error.

    Parameters
    ----------
    assessed : DataFrame
        What `assess` returned for held-out rows.
    y : array-like
        Their true targets, in the same order.

    Returns
    -------
    DataFrame
        `rows`, `share` and `mse` for each level. An empty level has an MSE of NaN, never 0.

    Examples
    --------
    >>> from ecm_lite.labels import as_names
    >>> by_level(pd.DataFrame({"prediction": [1, 5], "level": as_names([0, 2])}), [2, 2])
                 rows  share  mse
    level...
    Trusted         1    0.5  1.0
    Cautioned       0    0.0  NaN
    Not trusted     1    0.5  9.0
    """
    check_order(assessed, y)
    squared = (assessed["prediction"] - np.ravel(y)) ** 2
    table = squared.groupby(assessed["level"].array, observed=False).agg(rows="size", mse="mean")
    table.insert(1, "share", table["rows"] / len(assessed))
    return table.rename_axis("level")


def risk_coverage(errors: ArrayLike, risk: ArrayLike) -> np.ndarray:
    """Give the MSE of the i least risky rows, for each i from 1 to all.

    Parameters
    ----------
    errors, risk : array-like of shape (n,)
        Each row's error and risk. Tied risks share their mean squared error.

    Returns
    -------
    ndarray of shape (n,)

    Examples
    --------
    >>> risk_coverage(errors=[3, 1], risk=[0.9, 0.1])
    array([1., 5.])
    """
    _, tie, sizes = np.unique(np.asarray(risk), return_inverse=True, return_counts=True)
    in_order = np.repeat(np.bincount(tie, np.square(errors)) / sizes, sizes)
    return np.cumsum(in_order) / np.arange(1, len(in_order) + 1)


def skill(errors: ArrayLike, risk: ArrayLike) -> float:
    """Score how well a risk orders the errors: 0 is chance and 1 is perfect.

    Parameters
    ----------
    errors, risk : array-like of shape (n,)
        Each row's error and risk.

    Returns
    -------
    float
        Negative if worse than chance. NaN if all errors are equal, leaving nothing to order.

    Examples
    --------
    >>> skill([1, 2, 3], risk=[1, 2, 3]), round(skill([1, 2, 3], risk=[7, 7, 7]), 9)
    (1.0, 0.0)
    """
    mse = np.mean(np.square(errors))
    best_gain = mse - risk_coverage(errors, np.abs(errors)).mean()
    if best_gain <= 1e-12 * mse:
        return np.nan
    return float((mse - risk_coverage(errors, risk).mean()) / best_gain)


COVERAGES = (10, 20, 30, 40, 50, 60, 70, 80, 90)
LEVEL_KEYS = ("trusted", "cautioned", "not_trusted")


def score(assessed: pd.DataFrame, y: Any, large: float) -> dict[str, float]:
    """Compute every measure of one method on one split.

    Parameters
    ----------
    assessed : DataFrame
        `prediction`, `risk` and, if the method has them, `level` and its first `threshold`.
    y : array-like
        The true targets.
    large : float
        Errors above this count as large.

    Returns
    -------
    dict
        One row of the results table. `benchmarks/README.md` describes the columns.

    Examples
    --------
    >>> score(pd.DataFrame({"prediction": [1, 5], "risk": [0, 1]}), [2, 2], large=2)["skill"]
    1.0
    """
    errors = np.abs(assessed["prediction"] - np.ravel(y))
    curve = risk_coverage(errors, assessed["risk"])
    row = {"n_test": len(errors), "mse": curve[-1], "skill": skill(errors, assessed["risk"])}
    row |= {f"mse_at_{kept}": curve[(kept * len(curve) - 1) // 100] for kept in COVERAGES}
    riskiest = assessed["risk"].rank(pct=True) > 0.8
    row["caught_at_80"] = riskiest[errors > large].mean()
    if "level" in assessed:
        for key, (_, share, mse) in zip(LEVEL_KEYS, by_level(assessed, y).to_numpy(), strict=True):
            row |= {f"share_{key}": share, f"mse_{key}": mse}
        warned = assessed["level"] != "Trusted"
        row |= {"mse_warned": (errors[warned] ** 2).mean(), "caught": warned[errors > large].mean()}
        if "threshold" in assessed:
            row["trusted_within"] = (errors <= assessed["threshold"])[~warned].mean()
    return row
