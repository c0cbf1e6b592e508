"""When the true targets arrive: do the levels and the risks still mean what they should?"""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from ecm_lite.inputs.noise import rounding_noise
from ecm_lite.inputs.outcomes import compare, one_for_each_row
from ecm_lite.labels import LEVELS, NOT_TRUSTED, TRUSTED

FALSE_ALARMS = 0.05  # the chance of any false alarm in a whole table
N_TESTS = 3  # in one row of the table, that can raise the alarm
TOLERANCE = 1.5  # a risk is itself an estimate, so errors may be this many times as large
MIN_UNITS = 10
ERROR_COLUMNS = ["error_trusted", "error_cautioned", "error_not_trusted"]

TOO_FEW = "Too few rows or groups to tell."
HELP = "Warned rows have larger errors."
NO_EVIDENCE = "No evidence that warned rows have larger errors."
UPSIDE_DOWN = "The levels are upside down: warned rows have smaller errors."
MAYBE_UPSIDE_DOWN = "The levels are also upside down, which may be chance."
UNCHECKED = "The size of the errors is not checked."


def audit(
    assessed: pd.DataFrame,
    y: Any,
    by: Any = None,
    *,
    groups: Any = None,
    risk_is_error: bool | None = None,
) -> pd.DataFrame:
    """Compare levels and risks with the errors that followed, allowing for chance.

    It raises the alarm if warned rows have smaller errors than Trusted rows, or if the errors are
    over 1.5 times the risk. For the default ECM, whose risk is no error, it raises the alarm if
    most Trusted rows exceed the Trusted threshold. If the rows are independent and like the
    training rows, a whole table has a false alarm at most one time in twenty.

    Parameters
    ----------
    assessed : DataFrame
        What `assess` returned, or that table read back from a file.
    y : array-like
        The true targets, in the same order. Rows with a blank are left out, with a warning.
    by : array-like or str, optional
        Each row's month or category, or the name of such a column in `assessed`.
    groups : array-like or str, optional
        Rows of one group, such as one building, count as one piece of evidence.
    risk_is_error : bool, optional
        Whether the risk is an expected error, as in `recommended`. A table that comes straight
        from `assess` carries this. One that was saved to a file may not.

    Returns
    -------
    DataFrame
        One row, or one for each value of `by`: `rows`, `share_warned`, the mean absolute error of
        each level, `mean_risk`, `mean_error`, `alarm` and a `verdict` in words.

    Examples
    --------
    >>> assessed = pd.DataFrame({"prediction": 0.0, "level": ["Trusted"] * 20, "risk": 3.0})
    >>> audit(assessed, np.arange(10, 30))["verdict"].item()
    'Alarm. Trusted rows err by 6.5 times their risk.'
    """
    rows = compare(assessed, y, LEVELS)
    rows["by"] = "all" if by is None else one_for_each_row("by", by, assessed)
    units = range(len(rows)) if groups is None else one_for_each_row("groups", groups, assessed)
    rows["unit"] = pd.factorize(pd.Series(units), use_na_sentinel=False)[0]
    if n_blank := rows["error"].isna().sum():
        warnings.warn(f"Left out {n_blank} rows that have no true target.", stacklevel=2)
        rows = rows.dropna(subset="error")
    noise = rounding_noise(rows["truth"].to_numpy(), assessed["prediction"].to_numpy().dtype)
    rows["error"] = rows["error"].where(rows["error"] > noise, 0)

    if risk_is_error is None:
        # The default ECM gives a risk above 2 only to rows that the guard stops.
        is_above_2 = (rows.loc[rows["level"] != NOT_TRUSTED, "risk"] > 2).any()
        risk_is_error = assessed.attrs.get("risk_is_error", is_above_2)
    threshold = assessed.attrs.get("trusted_threshold")
    parts = rows.groupby("by", observed=True, dropna=False)
    chance = FALSE_ALARMS / (N_TESTS * parts.ngroups)
    table = pd.DataFrame(
        [_summary(part) | _judge(part, chance, risk_is_error, threshold) for _, part in parts],
        parts.size().index,
    )
    return table.rename_axis(by if isinstance(by, str) else getattr(by, "name", None))


def _summary(rows: pd.DataFrame) -> dict[str, Any]:
    by_level = rows.groupby("level")["error"].mean().reindex(range(len(LEVELS)))
    return {
        "rows": len(rows),
        "share_warned": (rows["level"] != TRUSTED).mean(),
        **dict(zip(ERROR_COLUMNS, by_level, strict=True)),
        "mean_risk": rows["risk"].mean(),
        "mean_error": rows["error"].mean(),
    }


def _judge(
    rows: pd.DataFrame, chance: float, risk_is_error: bool, threshold: float | None
) -> dict[str, Any]:
    if rows["unit"].nunique() < MIN_UNITS:
        return {"alarm": False, "verdict": TOO_FEW}
    ranks = rows[["level", "error"]].rank()
    agreement = (ranks - ranks.mean()).prod(axis=1)  # its mean has the sign of a rank correlation
    is_warned = rows["level"] != TRUSTED
    faults = _size_faults(rows, chance, risk_is_error, threshold)
    if _is_above_zero(-agreement, rows["unit"], chance):
        faults.append(UPSIDE_DOWN)
    elif faults and rows["error"][is_warned].mean() < rows["error"][~is_warned].mean():
        faults.append(MAYBE_UPSIDE_DOWN)
    if faults:
        return {"alarm": True, "verdict": " ".join(["Alarm.", *faults])}
    verdict = HELP if _is_above_zero(agreement, rows["unit"], 0.025) else NO_EVIDENCE
    remarks = _remarks(rows, risk_is_error, threshold)
    return {"alarm": False, "verdict": " ".join([verdict, *remarks])}


def _remarks(rows: pd.DataFrame, risk_is_error: bool, threshold: float | None) -> list[str]:
    """Point out what raises no alarm, but should not pass for good news."""
    remarks, error, risk = [], rows["error"].mean(), rows["risk"].mean()
    if (share := (rows["level"] != TRUSTED).mean()) > 0.5:
        remarks.append(f"{share:.0%} of the rows are warned.")
    if risk_is_error and risk > 0 and not 1 / TOLERANCE <= error / risk <= TOLERANCE:
        remarks.append(f"The mean error is {error / risk:.2f} times the mean risk.")
    if not risk_is_error and threshold is None:
        remarks.append(UNCHECKED)
    return remarks


def _size_faults(
    rows: pd.DataFrame, chance: float, risk_is_error: bool, threshold: float | None
) -> list[str]:
    trusted = rows[rows["level"] == TRUSTED]
    if risk_is_error:
        for name, part in {"Trusted rows": trusted, "The rows": rows}.items():
            if _is_above_zero(part["error"] - TOLERANCE * part["risk"], part["unit"], chance):
                with np.errstate(divide="ignore"):
                    ratio = part["error"].mean() / part["risk"].mean()
                return [f"{name} err by {ratio:.1f} times their risk."]
    elif threshold is not None:
        is_large = trusted["error"] > threshold
        if _is_above_zero(is_large - 0.5, trusted["unit"], chance):
            return [f"{is_large.mean():.0%} of Trusted rows exceed the Trusted threshold."]
    return []


def _is_above_zero(scores: pd.Series, units: pd.Series, chance: float) -> bool:
    """Say whether the mean score is above zero by more than chance allows: a one-sided t-test."""
    totals = scores.groupby(units).sum()
    if len(totals) < MIN_UNITS:
        return False
    return bool(totals.mean() > stats.t.isf(chance, len(totals) - 1) * totals.sem())
