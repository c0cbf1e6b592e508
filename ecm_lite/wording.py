"""Put numbers, and the user's own cells, into words that people would write."""

from datetime import datetime
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ecm_lite.inputs.layout import Layout

USUAL = 0.95  # the share of the training rows that a column's usual values cover
MAX_DIGITS = 12


def plain(value: Any, digits: int = 4) -> str:
    """Write a number without an exponent, unless it is tiny or huge. Write other cells as they are.

    Examples
    --------
    >>> [plain(each) for each in (138712.4, 1987, 0.000123456, 2.50, None)]
    ['138,712', '1987', '0.0001235', '2.5', 'blank']
    """
    if pd.isna(value):
        return "blank"
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bool) or not isinstance(value, Real):
        return " ".join(str(value).split())
    number = float(value) + 0.0  # adding 0 removes -0.0
    if not 1e-7 < abs(number) < 1e15:
        return f"{number:.{digits}g}"
    whole_digits = len(str(int(abs(number))))
    if abs(number) >= 10_000:  # so that a year gets no comma
        return f"{number:,.{max(digits - whole_digits, 0)}f}"
    return np.format_float_positional(number, max(digits, whole_digits), fractional=False, trim="-")


def short(value: float) -> str:
    """Write a number for a narrow place, such as an axis.

    Examples
    --------
    >>> short(4_970_511), short(36.47)
    ('4.97 million', '36.5')
    """
    for size, word in [(1e12, "trillion"), (1e9, "billion"), (1e6, "million")]:
        if abs(value) >= size:
            return f"{plain(value / size, 3)} {word}"
    return plain(value, 3)


class Columns:
    """Compare the cells of some queries with the usual values of their columns.

    Parameters
    ----------
    queries : DataFrame
        As the user gave them.
    layout : Layout
        The training table.

    Attributes
    ----------
    rarity : ndarray of shape (n_queries, n_columns)
        The share of the training rows whose cell is at least as far from the ordinary one.
    ordinary : dict
        For each column but the ids: the position of a training row with its median, or with its
        commonest category.
    """

    def __init__(self, queries: pd.DataFrame, layout: Layout) -> None:
        self.queries, self.layout, self.rarity = queries, layout, np.ones(queries.shape)
        self.ordinary: dict[int, int] = {}
        self.ends: dict[int, list[Any]] = {}  # of the usual values
        self.shares: dict[int, np.ndarray] = {}  # of the training rows, with each query's category
        if layout.rows is None:
            return
        encoder, n = layout.standardiser.encoder, len(layout.rows)
        known, asked = encoder.encode(layout.rows), encoder.encode(layout.typed(queries))
        for column in sorted(set(range(layout.width)) - set(encoder.ids)):
            # A category or a blank is as rare as itself and all the rarer ones together.
            supports = known.support[:, column]
            as_rare = np.searchsorted(np.sort(supports), asked.support[:, column], "right")
            self.rarity[:, column] = as_rare / n
            if column in encoder.text:
                self.ordinary[column] = int(supports.argmax())
                self.shares[column] = asked.support[:, column] / n
            else:
                position = encoder.measured.index(column)
                self._compare(column, known.numbers[:, position], asked.numbers[:, position])

    def _compare(self, column: int, known: np.ndarray, asked: np.ndarray) -> None:
        order = np.argsort(known, kind="stable")[: np.count_nonzero(~np.isnan(known))]
        n_outside = int(len(order) * (1 - USUAL) / 2)
        self.ends[column] = (
            self.layout.training(column).iloc[order[[n_outside, -1 - n_outside]]].tolist()
        )
        self.ordinary[column] = order[len(order) // 2]
        below = np.searchsorted(known[order], asked, "right")
        above = len(order) - np.searchsorted(known[order], asked, "left")
        both_tails = np.minimum(2 * np.minimum(below, above) / len(order), 1)
        self.rarity[:, column] = np.where(np.isnan(asked), self.rarity[:, column], both_tails)

    def name(self, column: int) -> str:
        """Name a column. Those of an array have only numbers."""
        name = self.queries.columns[column]
        return plain(name) if isinstance(name, str) else f"column {name}"

    def describe(self, query: int, column: int, with_median: bool = True) -> str:
        """Give a cell with its column's usual values, such as "area is 310 (usually 30 to 140)"."""
        value, name = self.queries.iloc[query, column], self.name(column)
        if column in self.shares:
            percent = plain(100 * self.shares[column][query], 2)
            seen = "never seen" if percent == "0" else f"as in {percent}% of the training rows"
            return f"{name} is {_quoted(value)} ({seen})"
        if column in self.ends and self.rarity[query, column] < 1 - USUAL:
            words, *ends = _told_apart([value, *self.ends[column]])
            return f"{name} is {words} (usually {' to '.join(dict.fromkeys(ends))})"
        if column in self.ends and with_median:
            median = self.layout.training(column).iloc[self.ordinary[column]]
            return "{} is {} (the median is {})".format(name, *_told_apart([value, median]))
        return f"{name} is {_quoted(value)}"

    def unusual(self, query: int) -> list[int]:
        """List a query's unusual columns, the most unusual first."""
        order = np.argsort(self.rarity[query], kind="stable")
        return order[: np.count_nonzero(self.rarity[query] < 1 - USUAL)].tolist()

    def made_ordinary(self, rows: np.ndarray, chosen: np.ndarray) -> pd.DataFrame:
        """Give some queries, with the ordinary value in each chosen cell."""
        cells = self.queries.iloc[rows].reset_index(drop=True)
        for column in np.flatnonzero(chosen.any(axis=0)).tolist():
            ordinary = self.layout.training(column).iloc[self.ordinary[column]]
            values = cells.iloc[:, column].astype(object).mask(chosen[:, column], ordinary)
            cells.isetitem(column, values.infer_objects())
        return cells


def _quoted(value: Any, digits: int = 4) -> str:
    """Quotes show a stray space."""
    return repr(str(value)) if isinstance(value, str) else plain(value, digits)


def _told_apart(values: list[Any]) -> list[str]:
    """Write values with digits enough that different ones look different."""
    for digits in range(4, MAX_DIGITS):
        words = [_quoted(value, digits) for value in values]
        if len(set(words)) == len(set(values)):
            break
    return words
