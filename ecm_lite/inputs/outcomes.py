"""Check a table from `assess` against its true targets, for an audit, intervals or a picture."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ecm_lite.inputs.checks import check_order


def answers(assessed: Any, levels: tuple[str, ...], needs_risk: bool = True) -> pd.DataFrame:
    """Give each row's `prediction`, `risk` and `level`, as a position in `levels`.

    A row that was not assessed has a blank prediction.
    """
    table = _frame(assessed)
    prefix = _prefix(table, levels)
    needed = ["prediction", "level", "risk"] if needs_risk else ["prediction", "level"]
    if missing := [name for name in needed if prefix + name not in table]:
        raise ValueError(
            f"The table has no {missing}. Pass what ecm.assess(X) returned, with those names, "
            "or read_sheet(path) for a saved file."
        )
    prediction = _numbers(table[prefix + "prediction"])
    has_risk = prefix + "risk" in table
    risk = _numbers(table[prefix + "risk"]) if has_risk else np.full(len(table), np.nan)
    codes = pd.Index(levels).get_indexer(table[prefix + "level"].astype(object))
    is_assessed = np.isfinite(prediction)
    is_valid = (codes >= 0) & (risk >= 0) if has_risk else codes >= 0
    if not is_valid[is_assessed].all():
        raise ValueError(
            f"Each prediction needs a risk of 0 or more, and a level from {list(levels)}."
        )
    prediction = np.where(is_assessed, prediction, np.nan)
    return pd.DataFrame({"prediction": prediction, "risk": risk, "level": codes}, table.index)


def compare(
    assessed: Any, y: Any, levels: tuple[str, ...], needs_risk: bool = True
) -> pd.DataFrame:
    """Add each row's `truth` and `error` to its `answers`. The index is the row's position."""
    rows = answers(assessed, levels, needs_risk).reset_index(drop=True)
    if isinstance(y, str) and not isinstance(assessed, pd.DataFrame):
        y = assessed.known(y)[1].reindex(assessed.rows)  # a sheet knows its own decimal mark
    try:
        truth = one_for_each_row("y", y, assessed)[rows["prediction"].notna()]
        truth = pd.to_numeric(truth).astype(float)
    except ValueError as error:
        raise ValueError(f"y must hold one number for each row. {error}") from error
    if truth.isna().all() or np.isinf(truth).any():
        raise ValueError("y must hold finite true targets for some rows that have a prediction.")
    return rows.assign(truth=truth, error=(rows["prediction"] - truth).abs())


def one_for_each_row(name: str, values: Any, assessed: Any) -> pd.Series:
    """Turn an argument, or the name of a column, into a Series that is paired by position."""
    table = _frame(assessed)
    if isinstance(values, str):
        if values not in table:
            raise ValueError(f"The table has no column {values!r}. Pass {name}=X[{values!r}].")
        values = table[values]
    check_order(table, values, name)
    if np.shape(values) not in [(len(table),), (len(table), 1)]:
        raise ValueError(
            f"{name} has shape {np.shape(values)}, but the table has {len(table)} rows. "
            "Pass one value for each row."
        )
    return pd.Series(np.ravel(values) if np.ndim(values) == 2 else values).reset_index(drop=True)


def _frame(assessed: Any) -> pd.DataFrame:
    """Take a DataFrame, or the cells of a `Sheet`."""
    if isinstance(assessed, pd.DataFrame):
        return assessed
    return getattr(assessed, "cells", pd.DataFrame())


def _prefix(table: pd.DataFrame, levels: tuple[str, ...]) -> str:
    """Find our columns. Each `save_with` gives them one more prefix than the last."""
    if "level" in table and table["level"].isin(levels).any():
        return ""
    found = [name for name in map(str, table) if re.fullmatch("(ecm_)+level", name)]
    return max(found, key=len, default="").removesuffix("level")


def _numbers(column: pd.Series) -> np.ndarray:
    """Read one of our columns. As text it may have a decimal comma, but no mark for thousands."""
    if not pd.api.types.is_numeric_dtype(column):
        column = pd.to_numeric(column.map(str).str.replace(",", "."), errors="coerce")
    return column.to_numpy("f4" if column.dtype == "f4" else float, na_value=np.nan)
