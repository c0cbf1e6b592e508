"""Read a table as users really save it."""

import math
import warnings
from os import PathLike
from pathlib import Path

import pandas as pd
from pandas.api.types import is_numeric_dtype

from ecm_lite.inputs.tables.cells import check_size, read_cells, same_name, split_header
from ecm_lite.inputs.tables.columns import blank_out, convert, odd_cell


def read_table(
    path: str | PathLike[str], target: str, *, decimal: str | None = None
) -> tuple[pd.DataFrame, pd.Series]:
    """Read a CSV, TSV, space-separated or xlsx file of up to 50 MB.

    Empty rows and a title above the header are skipped. `?`, `NA` and empty cells are missing.
    Rows with no target are left out, with a warning that lists them.

    Parameters
    ----------
    path : path
        The file. Text may be UTF-8, UTF-16 with a byte-order mark, or Windows-1252.
    target : str
        The column to predict. Letter case and spaces do not matter.
    decimal : {".", ","}, optional
        The decimal mark. It is needed only when the file leaves that in doubt.

    Returns
    -------
    X : DataFrame
        The other columns. Numbers become numbers, and text stays text.
    y : Series
        The target.

    Examples
    --------
    >>> from ecm_lite.datasets import SHIPPED
    >>> X, y = read_table(SHIPPED / "data" / "yacht.csv", target="Residuary resistance")
    >>> X.shape, y.name
    ((308, 6), 'residuary_resistance')
    """
    return parse_table(read_file(path), target, decimal)


def read_file(path: str | PathLike[str]) -> bytes:
    """Return a file's bytes, unless it is too large."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file at {path.absolute()}. Check the path.")
    check_size(path.stat().st_size)
    return path.read_bytes()


def column_names(content: bytes) -> list[str]:
    """List a table's columns, so that a target can be chosen."""
    return list(split_header(*read_cells(content), target=None))


def parse_table(
    content: bytes, target: str, decimal: str | None = None
) -> tuple[pd.DataFrame, pd.Series]:
    """Do the work of `read_table` on a file's bytes."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ','. Got {decimal!r}.")
    cells, separator = read_cells(content)
    rows = blank_out(split_header(cells, separator, target))
    matches = [target] if target in rows else [name for name in rows if same_name(name, target)]
    if len(matches) != 1:
        raise ValueError(f"{target!r} must name exactly one of the columns: {list(rows)}.")
    [name] = matches

    lacking = rows.index[rows[name].isna()].tolist()
    if len(lacking) == len(rows):
        raise ValueError(f"The target {name!r} is empty in every row. Pick another column.")
    if lacking:
        listed = ", ".join(map(str, lacking[:20])) + ", ..." * (len(lacking) > 20)
        warnings.warn(
            f"Left out {len(lacking)} rows with no {name!r}: rows {listed}.", stacklevel=3
        )
    rows = rows.drop(lacking)
    table = convert(rows, separator, decimal).reset_index(drop=True)
    if not is_numeric_dtype(table[name]):
        raise ValueError(
            f"The target {name!r} must be numbers, but {odd_cell(rows[name])}. "
            "Correct such cells, or pick another column."
        )
    y = table[name]
    adds_up = (
        len(y) > 3 and y.iloc[-1] != 0 and math.isclose(y.iloc[-1], y[:-1].sum(), rel_tol=1e-4)
    )
    if adds_up or str(rows.iloc[-1, 0]).casefold().rstrip(":") in ("total", "grand total", "sum"):
        warnings.warn(f"Row {rows.index[-1]} looks like a total. If so, delete it.", stacklevel=3)
    return table.drop(columns=name), y
