"""When the true targets arrive: do the levels and the risks still mean what they should?"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from ecm_lite.inputs.noise import rounding_noise
from ecm_lite.inputs.outcomes import compare, one_for_each_row
from ecm_lite.labels import LEVELS, TRUSTED
from ecm_lite.wording import plain

FALSE_ALARMS = 0.05  # the chance of any false alarm in a whole table
N_TESTS = 3  # in one row of the table, that can raise the alarm
TOLERANCE = 1.5  # a risk is itself an estimate, so errors may be this many times as large
CAPS = (4, 16, 64)  # in risks. A low cap tames a wild error, and a high one finds a bad minority
WILD = 100  # an error this many times the third largest is probably a mistake in the true value
LEANING = 0.6  # errors lean one way only if more than this share of them do
MIN_UNITS = 10
ERROR_COLUMNS = ["error_trusted", "error_cautioned", "error_not_trusted"]

TOO_FEW = "Too few rows or groups to tell."
HELP = "Warned rows have larger errors."
NO_EVIDENCE = "No evidence that warned rows have larger errors."
UPSIDE_DOWN = "The levels are upside down: warned rows have smaller errors."
MAYBE_UPSIDE_DOWN = "The levels are also upside down, which may be chance."
UNCHECKED = "The size of the errors is not checked."


def audit(
    assessed: Any, y: Any, by: Any = None, *, groups: Any = None, risk_is_error: bool = True
) -> pd.DataFrame:
    """Compare levels and risks with the errors that followed, allowing for chance.

    It raises the alarm if warned rows have smaller errors than Trusted rows, or if the errors are
    over 1.5 times the risk. If the rows are independent and the risks are right, a whole table has
    a false alarm at most one time in twenty. The verdict also says if the errors lean one way.

    Parameters
    ----------
    assessed : DataFrame or Sheet
        What `assess` returned, with any other columns, or a file that `save_with` wrote.
    y : array-like or str
        The true targets in the same order, or the name of their column in `assessed`.
        Rows with no target or no prediction are left out, with a warning.
    by : array-like or str, optional
        Each row's month or category, or the name of such a column in `assessed`.
    groups : array-like or str, optional
        Rows of one group, such as one building, count as one piece of evidence.
    risk_is_error : bool, default=True
        Pass False for a risk that only orders the rows. The size of the errors is then not checked.

    Returns
    -------
    DataFrame
        One row, or one for each value of `by`: `rows`, `share_warned`, the mean absolute error of
        each level, `mean_risk`, `mean_error`, `alarm` and a `verdict` in words.

    Examples
    --------
    >>> assessed = pd.DataFrame({"prediction": 0.0, "level": ["Trusted"] * 20, "risk": 3.0})
    >>> audit(assessed, np.arange(10, 30))["verdict"].item()
    'Alarm. Trusted rows err by 6.5 times their risk. 100% of the predictions are too low.'
    """
    rows = compare(assessed, y, LEVELS)
    rows["by"] = "all" if by is None else one_for_each_row("by", by, assessed)
    units = range(len(rows)) if groups is None else one_for_each_row("groups", groups, assessed)
    rows["unit"] = pd.factorize(pd.Series(units), use_na_sentinel=False)[0]
    n_blank = rows["error"].isna().groupby(rows["by"], observed=True, dropna=False).sum()
    rows = rows.dropna(subset="error")
    noise = rounding_noise(rows["truth"].to_numpy(), rows["prediction"].dtype)
    rows["error"] = rows["error"].where(rows["error"] > noise, 0)
    parts = rows.groupby("by", observed=True, dropna=False)
    chance = FALSE_ALARMS / (N_TESTS * parts.ngroups)
    found = [_summary(part) | _judge(part, chance, risk_is_error) for _, part in parts]
    table = pd.DataFrame(found, parts.size().index)
    note = " Left out {} rows that have no true target or no prediction."
    table["verdict"] += [note.format(n) if n else "" for n in n_blank[table.index]]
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


def _judge(rows: pd.DataFrame, chance: float, risk_is_error: bool) -> dict[str, Any]:
    if rows["unit"].nunique() < MIN_UNITS:
        return {"alarm": False, "verdict": TOO_FEW}
    third_largest = rows["error"].nlargest(3).min()
    wild = rows["error"][rows["error"] > WILD * (third_largest or np.inf)]
    found = _tested(rows.drop(wild.index), chance, risk_is_error)
    for position, error in wild.items():
        found["verdict"] += f" Left out a wild error of {plain(error)}, at position {position}."
    return found


def _tested(rows: pd.DataFrame, chance: float, risk_is_error: bool) -> dict[str, Any]:
    ranks = rows[["level", "error"]].rank()
    agreement = (ranks - ranks.mean()).prod(axis=1)  # its mean has the sign of a rank correlation
    is_warned = rows["level"] != TRUSTED
    faults = _size_faults(rows, chance) if risk_is_error else []
    if _is_above_zero(-agreement, rows["unit"], chance):
        faults.append(UPSIDE_DOWN)
    elif faults and rows["error"][is_warned].mean() < rows["error"][~is_warned].mean():
        faults.append(MAYBE_UPSIDE_DOWN)
    if faults:
        return {"alarm": True, "verdict": " ".join(["Alarm.", *faults, *_lean(rows, chance)])}
    verdict = HELP if _is_above_zero(agreement, rows["unit"], 0.025) else NO_EVIDENCE
    remarks = _lean(rows, chance) + _remarks(rows, risk_is_error)
    return {"alarm": False, "verdict": " ".join([verdict, *remarks])}


def _remarks(rows: pd.DataFrame, risk_is_error: bool) -> list[str]:
    """Point out what raises no alarm, but should not pass for good news."""
    remarks, error, risk = [], rows["error"].mean(), rows["risk"].mean()
    if (share := (rows["level"] != TRUSTED).mean()) > 0.5:
        remarks.append(f"{share:.0%} of the rows are warned.")
    if risk_is_error and risk > 0 and not 1 / TOLERANCE <= error / risk <= TOLERANCE:
        remarks.append(f"The mean error is {error / risk:.2f} times the mean risk.")
    if not risk_is_error:
        remarks.append(UNCHECKED)
    return remarks


def _size_faults(rows: pd.DataFrame, chance: float) -> list[str]:
    # A row is measured in its own risk or the typical one, so that no extreme risk rules the test.
    scale = rows["risk"].clip(lower=rows["risk"][rows["risk"] > 0].median()).replace(0, 1)
    rows = rows.assign(error=rows["error"] / scale, risk=(rows["risk"] / scale).fillna(1))
    for name, part in {"Trusted rows": rows[rows["level"] == TRUSTED], "The rows": rows}.items():
        excesses = (part["error"].clip(upper=cap) - TOLERANCE * part["risk"] for cap in CAPS)
        if any(_is_above_zero(excess, part["unit"], chance) for excess in excesses):
            with np.errstate(divide="ignore"):
                ratio = part["error"].mean() / part["risk"].mean()
            return [f"{name} err by {ratio:.1f} times their risk."]
    return []


def _lean(rows: pd.DataFrame, chance: float) -> list[str]:
    """Name a side only if it has most errors by count and by size. Skewed noise has just one."""
    sizes = rows["error"].clip(upper=rows["error"].nlargest(3).min())  # two may be wild
    gaps = (rows["truth"] - rows["prediction"]).where(sizes > 0, 0)
    for side, is_on_side in {"low": gaps > 0, "high": gaps < 0}.items():
        excess = is_on_side - LEANING
        if all(_is_above_zero(each, rows["unit"], chance) for each in (excess, excess * sizes)):
            return [f"{is_on_side.mean():.0%} of the predictions are too {side}."]
    return []


def _is_above_zero(scores: pd.Series, units: pd.Series, chance: float) -> bool:
    """Say whether the mean score is above zero by more than chance allows: a one-sided t-test."""
    totals = scores.groupby(units).sum()
    if len(totals) < MIN_UNITS:
        return False
    return bool(totals.mean() > stats.t.isf(chance, len(totals) - 1) * totals.sem())
