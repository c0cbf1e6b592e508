"""Recognise the columns and cells that are not measurements: dates, ids and codes for missing."""

import re
from datetime import date
from numbers import Number

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype, is_object_dtype

from ecm_lite.inputs.noise import ENOUGH_ROWS

MIN_ROWS = 20  # with fewer, any of these patterns may be chance
YEAR_FIRST = r"(19|20)\d\d-(0[1-9]|1[0-2])(-\d\d([ T][\d:.+Z-]+)?)?"
DIGITS_ONLY = r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\.0)?"
NAMED_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- ]\d{4}"
DATE = re.compile(f"{YEAR_FIRST}|{DIGITS_ONLY}|{NAMED_MONTH}")
DAY_OR_MONTH_FIRST = re.compile(r"\d\d?([-/.])\d\d?\1\d{4}.*")
ID_NAME = r"(?i:(\b|_)id)$|[a-z]I[dD]$"


def is_measured(cells: pd.Series) -> bool:
    """Say whether a column holds numbers, dates or lengths of time."""
    is_typed = is_numeric_dtype(cells) or cells.dtype.kind == "m"
    return is_typed or _holds_only(cells, Number) or is_date(cells)


def is_date(cells: pd.Series) -> bool:
    """Say whether a column holds dates: as objects, or as 2024-01-31, 20240131 or Jan 2024."""
    return has_date_type(cells) or _all_match(cells, DATE)


def has_date_type(cells: pd.Series) -> bool:
    """Say whether a column holds dates as objects."""
    return cells.dtype.kind == "M" or _holds_only(cells, date)


def _all_match(cells: pd.Series, pattern: re.Pattern[str]) -> bool:
    known = cells.dropna()
    return len(known) > 0 and all(pattern.fullmatch(str(cell)) for cell in known)


def _holds_only(cells: pd.Series, kind: type) -> bool:
    """Recognise Python objects of one kind, such as the Decimals that a database returns."""
    known = cells.dropna() if is_object_dtype(cells) else ()
    return len(known) > 0 and all(isinstance(cell, kind) for cell in known)


def as_dates(cells: pd.Series) -> pd.Series:
    """Give dates in UTC, with a blank for each cell that is no date."""
    if cells.dtype.kind == "M":
        return pd.to_datetime(cells, utc=True)
    words = cells.astype(object).map(lambda cell: str(cell).removesuffix(".0"))
    is_written = words.str.fullmatch(rf"\d{{4}}-.*|{DIGITS_ONLY}|{NAMED_MONTH}")
    return pd.to_datetime(words.where(is_written), errors="coerce", utc=True, format="mixed")


def is_id(cells: pd.Series, y: np.ndarray | None = None) -> bool:
    """Say whether a column only names its rows: text that seldom recurs, or a serial number.

    A serial number that the target follows, such as the number of a day, is a measurement.

    Examples
    --------
    >>> serial = pd.Series(range(100))
    >>> is_id(serial, np.random.default_rng(0).normal(size=100)), is_id(serial, serial**2)
    (True, False)
    """
    n = cells.count()
    if n < MIN_ROWS:
        return False
    if not is_measured(cells):
        is_unclear_date = _all_match(cells, DAY_OR_MONTH_FIRST)  # it cannot be put in order
        return is_unclear_date or not cells.dropna().duplicated(keep=False).mean() > 0.5
    if cells.dtype.kind not in "iuf" or is_date(cells) or cells.nunique() < n:
        return False
    if (cells.dropna().to_numpy(float) % 1).any():
        return False
    if re.search(ID_NAME, str(cells.name)):
        return True
    # Measurements in so narrow a range would have had several ties.
    expected_ties = n**2 / 2 / (float(cells.max()) - float(cells.min()))
    return bool(expected_ties > 5) and not _follows(y, cells)


def _follows(y: np.ndarray | None, cells: pd.Series) -> bool:
    """Say whether the targets, in the order of a column, have a trend or resemble the next one."""
    if y is None:
        return True
    ranks = pd.Series(np.asarray(y)[np.argsort(cells.to_numpy(float, na_value=np.nan))]).rank()
    with np.errstate(invalid="ignore"):
        strength = max(abs(ranks.corr(ranks.index.to_series())), ranks.autocorr())
    return bool(strength > 3 / np.sqrt(len(ranks)))


def missing_codes(numbers: np.ndarray) -> list[float]:
    """Find numbers such as -999: far beyond the rest of their column, and all nines or recurring.

    Examples
    --------
    >>> missing_codes(np.r_[20:60, -999]), missing_codes(np.r_[200:900, 999])
    ([-999.0], [])
    """
    known = numbers[~np.isnan(numbers)]
    codes = []
    for end in {known.min(initial=0), known.max(initial=0)}:
        if abs(end) < 99:
            continue
        rest = known[known != end]
        recurs = end < 0 and end % 1 == 0 and len(known) - len(rest) >= ENOUGH_ROWS
        if len(rest) < ENOUGH_ROWS or not (recurs or re.fullmatch(r"-?9+\.9*0?", str(float(end)))):
            continue
        is_far = len(rest) >= MIN_ROWS and np.abs(rest - end).min() > 2 * np.ptp(rest) > 0
        if is_far or end < 0 <= rest.min():
            codes.append(float(end))
    return codes
