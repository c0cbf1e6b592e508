"""Decide a column's type once, from most of its cells, and then treat the exceptions."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ecm_lite.tables import dates
from ecm_lite.tables.numbers import are_labels, is_number, number_in

BLANKS = {"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "Null", "null"}
EXACT = 2**53  # beyond it a float cannot tell neighbouring whole numbers apart
CODE = re.compile(r"0\d+|\d+[eE]\d+|\d{16,}")  # as a number, it would lose a digit
TYPE_CELLS = 1000  # this many cells decide a column's type
KINDS = ("number", "date", "text")


class Habits(NamedTuple):
    """How a file writes numbers and dates. A set with one member settles a column's doubt."""

    marks: set[str]
    orders: set[bool]
    decimal: str | None  # the user's own answers, which overrule every column
    dayfirst: bool | None
    has_dots: bool  # where commas separate the cells, the decimal mark is a dot


class Column(NamedTuple):
    """A column as read."""

    kind: str
    values: np.ndarray
    strays: pd.Series | None = None  # the cells, by row number, that are not of its kind
    question: str = ""  # if its values are in doubt
    codes: Sequence[float] = ()  # the numbers that stand for a missing one

    def settled(self) -> np.ndarray:
        """Give the values for a model, unless they are in doubt."""
        if self.question:
            raise ValueError(self.question)
        if not self.codes:
            return self.values
        return np.where(np.isin(self.values, self.codes), np.nan, self.values)


def as_text(cell: Any) -> str:
    """Write a cell as a CSV file would hold it."""
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else str(cell)


def read_column(
    name: str, cells: pd.Series, habits: Habits, kind: str | None = None, blanks: Any = None
) -> Column:
    """Read a column's cells, each different one once. `blanks` are its words for missing."""
    codes, distinct = pd.factorize(cells)
    tidy = [cell.strip() if isinstance(cell, str) else cell for cell in distinct.tolist()]
    kind = kind or _kind([tidy[code] for code in codes[:: len(codes) // TYPE_CELLS + 1]], tidy)
    is_blank = np.array([str(cell) in BLANKS for cell in tidy], dtype=bool)
    if kind == "text":
        return Column(kind, _text(tidy, blanks)[codes])
    values, doubt = (_numbers if kind == "number" else _dates)(tidy, habits)
    question = ""
    if doubt:
        question = f"In row {cells.index[codes == doubt[0]][0]} of {name!r}, {doubt[1]}"
    return Column(kind, values[codes], cells[(pd.isna(values) & ~is_blank)[codes]], question)


def _kind(sample: list[Any], distinct: list[Any]) -> str:
    sample = [cell for cell in sample if str(cell) not in BLANKS]
    if 2 * sum(map(dates.is_date, sample)) > len(sample):
        return "date"
    # One word may stand for every missing number, in however many rows.
    words = Counter(str(cell) for cell in sample if not is_number(cell))
    numbers = {cell for cell in sample if is_number(cell)}
    is_mostly_numbers = 2 * words.total() < len(sample) or len(numbers) >= 5 * len(words)
    if not any(str(cell) not in BLANKS for cell in distinct):
        return "number"
    return "number" if numbers and is_mostly_numbers and not _are_codes(distinct) else "text"


def _are_codes(cells: list[Any]) -> bool:
    """Recognise digits that name things: 007, 30E10, 12A45 among 12345, or 01.2024."""
    numbers = [as_text(cell) for cell in cells if is_number(cell)]
    if not all(re.fullmatch(r"\d+([eE]\d+)?", cell) for cell in numbers):
        return are_labels([cell for cell in cells if isinstance(cell, str) and is_number(cell)])
    widths = set(map(len, numbers))
    mixed = [cell for cell in map(str, cells) if re.fullmatch(r"(?=.*\d)[A-Z\d-]{3,}", cell)]
    fits_in = len(widths) == 1 and any(not cell.isdigit() for cell in mixed)
    return fits_in or any(map(CODE.fullmatch, numbers))


def _text(cells: list[Any], blanks: Any) -> np.ndarray:
    words = [as_text(cell) for cell in cells]
    if blanks is None:
        others = [word for word in words if word not in BLANKS]
        is_a_code = 2 * sum(map(str.isupper, others)) >= len(others)  # NA beside EU and APAC
        blanks = BLANKS - {"NA"} if is_a_code else BLANKS
    truths = {"true": "True", "false": "False"}
    blanks = {"", *map(str, blanks)}
    return np.array([np.nan if e in blanks else truths.get(e.lower(), e) for e in words], object)


Doubt = tuple[int, str] | None  # the position of a cell, and the question about it


def _numbers(cells: list[Any], habits: Habits) -> tuple[np.ndarray, Doubt]:
    numbers = [number_in(cell) if isinstance(cell, str) else None for cell in cells]
    marked = {i: each for i, each in enumerate(numbers) if each and each.has_mark}
    marks = {each.marks for each in marked.values()} - {".,"}
    if len(marks) != 1:
        marks = habits.marks | ({"."} if habits.has_dots else set())
    if habits.decimal:
        marks = {habits.decimal}
    doubt = None
    for i, each in marked.items():
        if each.marks == ".," and len(marks) != 1 and not doubt:
            both = f"{each.value('.'):g} if decimal='.', and {each.value(',') + 0:g} if decimal=','"
            doubt = i, f"{cells[i]} is {both}. Choose the decimal mark."

    # Dollars among euros, or 7.5 among percentages, cannot be read as the others are.
    units = Counter(each.unit for each in numbers if each and each.unit)
    unit = units.most_common(1)[0][0] if units else ""
    is_per_cent = unit == "%" and 2 * units["%"] >= sum(map(bool, numbers))
    allowed = {"%"} if is_per_cent else {"", unit.strip("%")}
    values = np.full(len(cells), np.nan)
    for i, (cell, number) in enumerate(zip(cells, numbers, strict=True)):
        if isinstance(cell, int | float):
            values[i] = cell
        elif number and (number.unit in allowed or not number.digits.strip("0.,")):
            values[i] = number.value(min(marks, default="."))
    return np.where(np.isfinite(values), values, np.nan), doubt


def _dates(cells: list[Any], habits: Habits) -> tuple[np.ndarray, Doubt]:
    orders = dates.orders_shown(cells) or habits.orders
    if habits.dayfirst is not None:
        orders = {habits.dayfirst}
    doubt = None
    if len(orders) != 1:
        i = next((i for i, cell in enumerate(cells) if dates.is_in_doubt(cell)), None)
        if i is not None:
            doubt = i, f"does {cells[i]} start with the day? Pass dayfirst=True or dayfirst=False."
    return dates.read_dates(cells, True in orders).to_numpy(), doubt
