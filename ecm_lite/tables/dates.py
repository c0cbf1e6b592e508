"""Read a date as people write it, and turn dates into numbers for a regressor."""

import re
from datetime import date
from typing import Any

import pandas as pd

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"(?:,?[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m)?(?:Z|UTC|[-+]\d\d:?\d\d)?)?"
_YEAR_FIRST = r"\d{4}[-/.]\d\d?[-/.]\d\d?"
_NAMED = rf"\d\d?\.?[- ]{_MONTH}[- ,]+\d\d(?:\d\d)?|{_MONTH} \d\d?,? \d{{4}}"
# 1.2.10 is a version. With dots, a date has a whole year, or two digits in each part.
_IN_DOUBT = r"(?!\d\.\d+\.\d\d$|\d+\.\d\.\d\d$)(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d\d(?:\d\d)?)"
DATE = re.compile(rf"(?:{_YEAR_FIRST}|{_NAMED}|{_IN_DOUBT})({_TIME})", re.IGNORECASE)


def is_date(cell: Any) -> bool:
    """Say whether a cell is a date, or is written like one."""
    return isinstance(cell, date) or bool(DATE.fullmatch(str(cell)))


def orders_shown(cells: list[Any]) -> set[bool]:
    """Give True if some cell shows that the day comes first, and False if one shows the month."""
    orders = set()
    for found in map(DATE.fullmatch, map(str, cells)):
        if found and found[1] and (found[2] == "." or int(found[1]) > 12 >= int(found[3])):
            orders.add(True)  # no country writes the month first with dots
        elif found and found[1] and int(found[3]) > 12 >= int(found[1]):
            orders.add(False)
    return orders


def is_in_doubt(cell: Any) -> bool:
    """Say whether a cell is two different dates, depending on whether the day comes first."""
    found = DATE.fullmatch(str(cell))
    return bool(found and found[1] and not orders_shown([cell]) and int(found[1]) != int(found[3]))


def read_dates(cells: list[Any], dayfirst: bool) -> pd.Series:
    """Give each cell's date, or a blank. A time with a zone is moved to UTC.

    Examples
    --------
    >>> read_dates(["02/01/2025", "2025-01-02", "2 Jan 2025", "soon"], True).dt.day.tolist()
    [2.0, 2.0, 2.0, nan]
    """

    def year_first(cell: Any) -> str | None:
        found = DATE.fullmatch(str(cell))
        if not found or not found[1]:
            return found and found[0]
        day, month = (found[1], found[3]) if dayfirst else (found[3], found[1])
        year = found[4] if len(found[4]) == 4 else ("20" if found[4] < "69" else "19") + found[4]
        return f"{year}-{month:0>2}-{day:0>2}{found[5]}" if int(month) <= 12 else None

    written = pd.Series(map(year_first, cells), dtype=object)
    dates = pd.to_datetime(written, errors="coerce", format="mixed", utc=True)
    return dates.dt.tz_localize(None).dt.as_unit("us")


def date_parts(dates: pd.DataFrame) -> pd.DataFrame:
    """Turn each column of dates into three of numbers: days since 1970, month and weekday."""
    parts = {}
    for name, column in dates.items():
        parts[f"{name} (days)"] = (column - pd.Timestamp(0, tz=column.dt.tz)) / pd.Timedelta(days=1)
        parts[f"{name} (month)"] = column.dt.month
        parts[f"{name} (weekday)"] = column.dt.day_of_week
    return pd.DataFrame(parts, dates.index, dtype=float)
