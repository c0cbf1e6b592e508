"""Find totals, subtotals and the summary lines near them, by their arithmetic."""

import numpy as np
import pandas as pd

from ecm_lite.tables.columns import Column

MAX_LINES = 6  # the most summary lines that stand together
CLOSE = 1e-3  # the cells and their total may each have been rounded
LONG_RUN = 8  # the sum of this many rows is not matched by chance
LOOK_AHEAD = 2000  # rows, at first


def are_no_data(columns: list[Column], is_filled: np.ndarray) -> np.ndarray:
    """Mark the notes, which have words and no value, and the totals among the other rows."""
    if not columns:
        return np.zeros(len(is_filled), dtype=bool)
    is_known = np.column_stack([~pd.isna(column.values) for column in columns])
    is_measured = np.array([column.kind != "text" for column in columns])
    n_words = (is_filled & ~is_known)[:, is_measured].sum(axis=1)
    is_lone = (is_filled.sum(axis=1) == 1) & is_filled[:, 0]
    is_no_data = (n_words > 1) | (is_lone & ((n_words > 0) | (len(columns) > 2)))
    is_no_data &= ~is_known[:, is_measured].any(axis=1)

    is_odd = (~is_known & (is_known.mean(axis=0) > 0.5)).any(axis=1)
    if numbers := [column.values for column in columns if column.kind == "number"]:
        rows = np.flatnonzero(~is_no_data)
        is_no_data[rows] = find_totals(np.take(numbers, rows, axis=1).T, is_odd[rows])
    return is_no_data


def find_totals(numbers: np.ndarray, is_odd: np.ndarray) -> np.ndarray:
    """Mark the rows that summarise others.

    Parameters
    ----------
    numbers : ndarray
        The columns of numbers, with NaN for a blank.
    is_odd : ndarray of bool
        For each row, whether it lacks a cell that most rows have.

    Examples
    --------
    >>> numbers = np.array([[20.0], [15], [35], [40], [12], [52], [87]])
    >>> find_totals(numbers, is_odd=np.array([0, 0, 1, 0, 0, 1, 1]) > 0).nonzero()
    (array([2, 5, 6]),)
    """
    is_total = np.zeros(len(numbers), dtype=bool)
    while True:  # a total of subtotals shows once they are gone
        rows = np.flatnonzero(~is_total)
        rest = numbers[rows] if is_total.any() else numbers
        for way in (1, -1):  # a total stands below its rows, or above them
            if found := _scan(rest[::way], is_odd[rows][::way]):
                is_total[rows[::way][found]] = True
                break
        else:
            return is_total


def _scan(numbers: np.ndarray, is_odd: np.ndarray) -> list[int]:
    """Find each row that is the sum of the rows since the last such row."""
    found: list[int] = []
    start, window, n_sums, longest = 0, LOOK_AHEAD, 0, 0
    while start < len(numbers):
        part = slice(start, start + window)
        if not (first := _first_total(numbers[part], is_odd[part])):
            if start + window >= len(numbers):
                break
            window = len(numbers) if not found else 4 * window
            continue
        n_summed, total = first
        run, end = numbers[start : start + n_summed], start + total + 1
        while end < min(start + total + MAX_LINES, len(numbers)):
            is_last = len(numbers) - end < MAX_LINES
            is_bare = is_odd[end] and np.count_nonzero(~np.isnan(numbers[end])) == 1
            if not (_is_summary(numbers[end], run) or (is_last and is_bare)):
                break
            end += 1
        found += range(start + n_summed, end)
        start, n_sums, longest = end, n_sums + (n_summed > 1), max(longest, n_summed)
    # Short sums can be chance: the ids 1, 2 and 3 make one. So they must cover most of the table.
    is_covered = (n_sums > 0 and start == len(numbers)) or (n_sums > 2 and 2 * start > len(numbers))
    return found if longest >= LONG_RUN or is_covered else []


def _first_total(numbers: np.ndarray, is_odd: np.ndarray) -> tuple[int, int] | None:
    """Give how many rows, from the top, the first total sums, and that total's position."""
    values = np.where(np.isnan(numbers), 0, numbers)
    sizes, sums = np.abs(values), np.cumsum(values, axis=0)
    largest = np.maximum.accumulate(sizes)
    # A total is no smaller than any cell above it. Few cells are, so the rest need no look.
    rows, columns = np.nonzero((sizes == largest) & (sizes > 0))
    n_summed = rows[:, None] - np.arange(MAX_LINES)  # some summary lines may stand between
    gaps = np.abs(values[rows, columns, None] - sums[(n_summed - 1).clip(0), columns[:, None]])
    is_sum = (gaps <= CLOSE * sizes[rows, columns, None]) & (n_summed > 0)
    for row in np.unique(rows[is_sum.any(axis=1)]).tolist():
        for n_between, is_match in enumerate(is_sum[rows == row].T):
            n, matches = row - n_between, columns[rows == row][is_match]
            if not len(matches):
                continue
            if not all(is_odd[i] or _is_summary(numbers[i], numbers[:n]) for i in range(n, row)):
                continue
            is_most = 2 * len(matches) >= np.count_nonzero(sizes[row])
            towers = np.any(sizes[row, matches] >= 3 * largest[n - 1, matches])
            if (is_most and (is_odd[row] or (n > 1 and len(matches) > 1))) or towers:
                return n, row
    return None


def _is_summary(line: np.ndarray, run: np.ndarray) -> bool:
    """Say whether a line next to a total holds a statistic of its rows, or a share of the total."""
    is_used = ~np.isnan(line) & ~np.isnan(run).all(axis=0)
    line, run = line[is_used], run[:, is_used]
    if not len(line) or len(run) < LONG_RUN:
        return False
    counts = np.count_nonzero(~np.isnan(run), axis=0)
    statistics = [np.nanmean(run, axis=0), counts, len(run), np.nanstd(run, axis=0, ddof=1)]
    if len(line) > 1:
        statistics += [f(run, axis=0) for f in (np.nanmin, np.nanmax, np.nanmedian)]
    is_statistic = any(np.allclose(line, each, 2 * CLOSE, 0.005) for each in statistics)
    return is_statistic or bool(np.all(np.abs(line) > 3 * np.nanmax(np.abs(run), axis=0)))
