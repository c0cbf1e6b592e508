"""Find what would make a rehearsal too easy: copies of a row, and rows from the future."""

from typing import Any

import numpy as np
import pandas as pd

from ecm_lite.inputs.encoding import Encoded, as_pandas, as_seconds
from ecm_lite.inputs.roles import is_date

MIN_ROWS, MIN_TIMES = 50, 10  # fewer are too few to cut forward several times
SORTED = 0.85  # this share of the steps from row to row go the same way. By chance, half do


def times_of(X: Any) -> np.ndarray | None:
    """Give each row's time, if the index or a column holds dates and the rows are in that order.

    A few rows may be late, and the dates may start again for each store.
    """
    table = as_pandas(X)
    index = table.index.to_timestamp() if isinstance(table.index, pd.PeriodIndex) else table.index
    levels = [pd.Series(index.get_level_values(level)) for level in range(index.nlevels)]
    for cells in [*levels, *(cells for _, cells in table.items())]:
        if not is_date(cells):
            continue
        times = as_seconds(cells)
        times = np.nan_to_num(times, nan=np.nanmin(times, initial=np.inf))
        up, down = np.sum(np.diff(times) > 0), np.sum(np.diff(times) < 0)
        is_sorted = max(up, down) >= SORTED * (up + down)
        if is_sorted and len(times) >= MIN_ROWS and len(np.unique(times)) >= MIN_TIMES:
            return times
    return None


def first_twins(rows: Encoded, times: np.ndarray | None) -> np.ndarray:
    """Give each row the position of the first row with the same features and time, ids aside.

    Columns with few values make equal rows by chance, and will among the queries too. Such rows
    are no leak, so each stays its own first twin.

    Examples
    --------
    >>> from ecm_lite.inputs.encoding import Encoder
    >>> X = np.random.default_rng(0).random((3, 9))[[0, 1, 0, 2, 1]]
    >>> first_twins(Encoder(X).encode(X), None)
    array([0, 1, 0, 3, 1])
    """
    cells = np.column_stack([rows.numbers, rows.codes, *([] if times is None else [times])])
    own = np.arange(len(cells))
    first = _first_equal(cells)
    if (first == own).all():
        return own
    by_chance = _first_equal(np.random.default_rng(0).permuted(cells, axis=0))
    return first if np.sum(first != own) > 2 * np.sum(by_chance != own) else own


def _first_equal(cells: np.ndarray) -> np.ndarray:
    hashes = pd.util.hash_pandas_object(pd.DataFrame(cells + 0.0), index=False)  # no -0.0
    _, first, kind = np.unique(hashes, return_index=True, return_inverse=True)
    return first[kind]
