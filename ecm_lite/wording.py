"""Put numbers, and the user's own cells, into words that people would write."""

from datetime import datetime
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ecm_lite.inputs.encoding import Encoded
from ecm_lite.inputs.layout import Layout

USUAL = 0.95  # the share of the training rows that a column's usual values cover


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
    if abs(number) >= 10_000:  # so that a year gets no comma
        return f"{number:,.0f}"
    whole_digits = len(str(int(abs(number))))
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
    asked : Encoded
        The same queries, with a stand-in for each unreadable cell.
    layout : Layout
        The training table.

    Attributes
    ----------
    oddness : ndarray of shape (n_queries, n_columns)
        0 for a usual cell, and otherwise larger for a more unusual one.
    """

    def __init__(self, queries: pd.DataFrame, asked: Encoded, layout: Layout) -> None:
        training, encoder = layout.rows, layout.standardiser.encoder
        self.queries, self.oddness = queries, np.zeros(queries.shape)
        self.names = list(layout.names or range(queries.shape[1]))
        self.usual: dict[int, str] = {}
        self.shares: dict[int, np.ndarray] = {}  # of the training rows, with each query's category
        if training is None:
            return
        known = encoder.encode(training)
        for position, column in enumerate(encoder.measured):
            numbers = known.numbers[:, position], asked.numbers[:, position]
            self._compare_numbers(column, training.iloc[:, column], *numbers)
        self.shares = {each: asked.support[:, each] / len(training) for each in encoder.text}
        # A category or a blank is unusual if it, and all that are rarer, cover few training rows.
        for column in range(queries.shape[1]):
            supports = np.sort(known.support[:, column])
            as_rare = np.searchsorted(supports, asked.support[:, column], "right")
            self.oddness[as_rare / len(training) < 1 - USUAL, column] = 1

    def _compare_numbers(
        self, column: int, cells: pd.Series, known: np.ndarray, asked: np.ndarray
    ) -> None:
        order = np.argsort(known)[: np.count_nonzero(~np.isnan(known))]
        n_outside = int(len(order) * (1 - USUAL) / 2)
        low, high = order[n_outside], order[-1 - n_outside]
        ends = dict.fromkeys([plain(cells.iloc[low]), plain(cells.iloc[high])])
        self.usual[column] = "usually " + " to ".join(ends)
        beyond = np.maximum(known[low] - asked, asked - known[high]).clip(0)
        self.oddness[:, column] = np.nan_to_num(beyond / (np.ptp(known[order]) or 1))

    def name(self, column: int) -> str:
        """Name a column. Those of an array have only numbers."""
        name = self.names[column]
        return plain(name) if isinstance(name, str) else f"column {name}"

    def describe(self, query: int, column: int) -> str:
        """Give a cell with its column's usual values, such as "area is 310 (usually 30 to 140)"."""
        value = self.queries.iloc[query, column]
        # Quotes show a stray space.
        words = repr(str(value)) if isinstance(value, str) else plain(value)
        cell = f"{self.name(column)} is {words}"
        if column in self.shares:
            percent = plain(100 * self.shares[column][query], 2)
            return f"{cell} (as in {percent}% of the training rows)"
        return f"{cell} ({self.usual[column]})" if column in self.usual else cell

    def unusual(self, query: int) -> list[int]:
        """List a query's unusual columns, the most unusual first."""
        order = np.argsort(-self.oddness[query], kind="stable")
        return order[: np.count_nonzero(self.oddness[query])].tolist()
