"""Spot set-ups that run without complaint, and give levels that mislead."""

import re
import warnings
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from ecm_lite.inputs.encoding import as_pandas
from ecm_lite.inputs.regressors import USE_PREFIT

MIN_ROWS = 20  # with fewer, any of these patterns may be chance
MAX_REPEATS = 0.1
FEW_HELD_OUT = 50


def table_traps(X: Any, y: np.ndarray, groups: Any, text: list[int]) -> list[str]:
    """Describe each trap in a training table, given the positions of its text columns."""
    table = as_pandas(X).reset_index(drop=True)
    if len(table) < MIN_ROWS:
        return []
    columns = [table.iloc[:, i] for i in range(table.shape[1])]
    is_id = [len(columns) > 1 and looks_like_id(c, i in text) for i, c in enumerate(columns)]
    notes = missing_code_notes(table)
    notes += missing_code_notes(pd.DataFrame({"y": y})) or _wild_target_notes(y)
    if any(is_id):
        notes.append(
            f"The columns {list(table.columns[is_id])} look like ids. Distances use every column, "
            "even one that the regressor drops, so new ids make new rows look far. Leave them out."
        )
    if dates := [name for name, kind in table.dtypes.items() if kind.kind == "M"]:
        notes.append(
            f"The columns {dates} hold dates. Later dates are far from these, so in time every new "
            "row will be Not trusted. Use an age or a month in their place, or leave them out."
        )
    if not all(is_id) and (share := _repeats(table.loc[:, ~np.array(is_id)], groups)) > MAX_REPEATS:
        notes.append(
            f"{share:.0%} of the rows repeat an earlier row's features. Copies on both sides of a "
            "cut make rehearsal too easy. Drop them, or pass groups= to keep them together."
        )
    return notes


def looks_like_id(column: pd.Series, is_text: bool) -> bool:
    """Say whether a column names its rows: text that seldom recurs, or a serial number."""
    if is_text:
        return column.nunique() > len(column) / 2
    if not is_numeric_dtype(column) or not column.is_unique or (column.astype(float) % 1).any():
        return False
    is_dense = column.max() - column.min() < 2 * len(column)
    return is_dense or bool(re.search(r"(?i:(\b|_)id)$|[a-z]I[dD]$", str(column.name)))


def missing_code_notes(table: pd.DataFrame) -> list[str]:
    """Point out whole numbers far beyond the rest of a column, which are all nines or recur."""
    table, notes = table.select_dtypes(["integer", "floating"], "timedelta"), []
    numbers = table.to_numpy(dtype=float, na_value=np.nan)
    for codes in (np.fmin.reduce(numbers), np.fmax.reduce(numbers)):
        for i in np.flatnonzero((np.floor(codes) == codes) & (np.abs(codes) >= 99)):
            code, values = codes[i], numbers[:, i]
            count, rest = np.sum(values == code), values[(values != code) & np.isfinite(values)]
            is_marked = count >= 3 or re.fullmatch("9+", f"{abs(code):.0f}")
            if not is_marked or len(rest) < 3:
                continue
            if np.abs(rest - code).min() > 2 * np.ptp(np.quantile(rest, [0.05, 0.95])) > 0:
                notes.append(
                    f"The column {table.columns.tolist()[i]!r} is {code:.0f} in {count} of its "
                    "rows, far from its other values. If that is a code for missing, replace it "
                    "with NaN."
                )
    return notes


def _wild_target_notes(y: np.ndarray) -> list[str]:
    gaps = np.abs(y - np.median(y))
    if gaps.max() > 100 * np.quantile(gaps, 0.95) > 0:
        return [
            f"The target {y[gaps.argmax()]:g} is over 100 times as far from the median as most. "
            "It can spoil the regressor and the Trusted bound. Correct it, or leave its row out."
        ]
    return []


def _repeats(table: pd.DataFrame, groups: Any) -> float:
    """Give the share of rows that repeat one in another group, unless chance explains them."""
    codes = np.column_stack([pd.factorize(column)[0] for _, column in table.items()])
    repeats = pd.DataFrame(codes).duplicated().mean()
    # Columns with few values make equal rows by themselves, and will among the queries too.
    by_chance = pd.DataFrame(np.random.default_rng(0).permuted(codes, axis=0)).duplicated().mean()
    together = (
        0 if groups is None else pd.DataFrame(codes).assign(g=list(groups)).duplicated().mean()
    )
    return repeats - together if repeats > 2 * by_chance else 0


def rehearsed_notes(row_of_record: np.ndarray) -> list[str]:
    """Say so if very few rows were ever held out."""
    n_rows = len(np.unique(row_of_record))
    if n_rows >= MIN_ROWS:
        return []
    return [
        f"Only {n_rows} rows gave rehearsed errors, too few to learn where the levels should "
        "change. Bring more rows."
    ]


def held_out_notes(n_rows: int) -> list[str]:
    """Say so if a trained model is wrapped on very few rows."""
    if n_rows >= FEW_HELD_OUT:
        return []
    return [
        f"Only {n_rows} held-out rows, so many ordinary rows will look unusual and be Not trusted. "
        f"Bring at least {FEW_HELD_OUT}."
    ]


def lost_fit_notes(given: Any, X: Any, refitted: np.ndarray) -> list[str]:
    """Say so if the user's regressor was fitted, and predicts otherwise than its refitted copy."""
    try:
        check_is_fitted(given)
    except (NotFittedError, TypeError):
        return []
    try:
        if np.allclose(
            np.ravel(given.predict(deepcopy(X))), refitted, rtol=0, atol=1e-6 * refitted.std()
        ):
            return []
    except ValueError:  # fitted on other columns
        pass
    return [
        "The regressor was already fitted, but an ECM fits a fresh copy, which predicts otherwise. "
        f"{USE_PREFIT} To fit a copy on purpose, pass sklearn.clone(regressor)."
    ]


def warn_if_reordered(table: Any, y: Any, name: str = "y") -> None:
    """Warn if y has the table's index labels in another order, since rows pair by position."""
    if not isinstance(table, pd.DataFrame) or not isinstance(y, pd.Series | pd.DataFrame):
        return
    if not table.index.equals(y.index) and set(table.index) == set(y.index):
        warnings.warn(
            f"{name} has the table's index labels in another order, but is paired with its rows by "
            f"position. Pass {name}.loc[table.index], or {name}.to_numpy() if the order is right.",
            stacklevel=3,
        )
