"""Find totals, subtotals and the summary lines near them, by their arithmetic."""

import numpy as np

MAX_LINES = 6  # the most summary lines that stand together
CLOSE = 1e-3  # the cells and their total may each have been rounded
LONG_RUN = 8  # the sum of this many rows is not matched by chance
LOOK_AHEAD = 2000  # rows, at first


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
        for order in (rows, rows[::-1]):  # a total stands below its rows, or above them
            if found := _scan(numbers[order], is_odd[order]):
                is_total[order[found]] = True
                break
        else:
            return is_total


def _scan(numbers: np.ndarray, is_odd: np.ndarray) -> list[int]:
    """Find each row that is the sum of the rows since the last such row."""
    found: list[int] = []
    start, window, n_totals, is_sure = 0, LOOK_AHEAD, 0, False
    while start < len(numbers):
        part = slice(start, start + window)
        if not (first := _first_total(numbers[part], is_odd[part])):
            if start + window >= len(numbers):
                break
            window = len(numbers) if n_totals == 0 else 4 * window
            continue
        n_summed, total = first
        run, end = numbers[start : start + n_summed], start + total + 1
        while end < min(start + total + MAX_LINES, len(numbers)):
            is_last = len(numbers) - end < MAX_LINES
            if not (
                _is_summary(numbers[end], run)
                or (is_last and is_odd[end] and _is_bare(numbers[end]))
            ):
                break
            end += 1
        found += range(start + n_summed, end)
        start, n_totals = end, n_totals + 1
        is_sure = is_sure or n_summed >= LONG_RUN or end == len(numbers)
    # One short sum in the middle of a table is chance: the ids 1, 2 and 3 make one.
    return found if is_sure or n_totals > 2 else []


def _first_total(numbers: np.ndarray, is_odd: np.ndarray) -> tuple[int, int] | None:
    """Give how many rows, from the top, the first total sums, and that total's position."""
    sizes = np.abs(np.nan_to_num(numbers))
    # A total is no smaller than any row above it. Few rows are, so the rest need no look.
    is_record = (sizes == np.maximum.accumulate(sizes)) & (sizes > 0)
    sums = np.cumsum(np.nan_to_num(numbers), axis=0)
    for row in np.flatnonzero(is_record[1:].any(axis=1)) + 1:
        for n in range(row, max(row - MAX_LINES, 0), -1):
            values = numbers[row]
            matches = is_record[row] & (np.abs(values - sums[n - 1]) <= CLOSE * sizes[row])
            if not matches.any():
                continue
            between = range(n, row)
            if not all(is_odd[i] or _is_summary(numbers[i], numbers[:n]) for i in between):
                continue
            is_most = 2 * matches.sum() >= np.count_nonzero(sizes[row])
            towers = (matches & (sizes[row] >= 3 * sizes[:n].max(axis=0))).any()
            if (is_most and (is_odd[row] or (n > 1 and matches.sum() > 1))) or towers:
                return n, row
    return None


def _is_bare(line: np.ndarray) -> bool:
    return np.count_nonzero(~np.isnan(line)) == 1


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
