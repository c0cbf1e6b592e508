"""Read a table as users really save it."""

import warnings
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ecm_lite.tables.layout import check_size
from ecm_lite.tables.report import listed
from ecm_lite.tables.sheet import Sheet


def read_table(
    path: str | PathLike[str], target: str, **overrules: Any
) -> tuple[pd.DataFrame, pd.Series]:
    """Read a CSV, TSV, space-separated or xlsx file of up to 50 MB, as it was saved.

    If rows or cells are left out, one warning lists them, as a sheet's `report` does.

    Parameters
    ----------
    path : path
        The file.
    target : str
        The column to predict. Letter case and spaces do not matter.
    **overrules
        As for `read_sheet`.

    Returns
    -------
    X : DataFrame
        The other columns, as numbers, dates or text, for the rows that have a target.
    y : Series
        The target.

    Examples
    --------
    >>> from ecm_lite.datasets import SHIPPED
    >>> X, y = read_table(SHIPPED / "data" / "yacht.csv", target="Residuary resistance")
    >>> X.shape, y.name
    ((308, 6), 'residuary_resistance')
    """
    table = Sheet(read_file(path), target=target, **overrules)
    X, y = table.known(target)
    notes = list(table.changes)
    if len(lacking := table.rows.difference(y.index)):
        notes.append(f"Left out {listed(lacking)}, with no {y.name!r}.")
    if notes:
        warnings.warn("\n".join(notes), stacklevel=2)
    return X.reset_index(drop=True), y.reset_index(drop=True)


def read_sheet(path: str | PathLike[str], **overrules: Any) -> Sheet:
    """Read a file as `read_table` does, but keep every line, and every cell as it was written.

    Its `report` says what was decided. Each keyword overrules one decision.

    Parameters
    ----------
    path : path
        The file. It need not have a target.
    encoding, separator : str, optional
        Those of a text file, such as ``"cp1250"`` and ``";"``.
    sheet : str, optional
        The name of a workbook's sheet.
    header : int, optional
        The row of column names, counted from 1 as a spreadsheet shows it.
    decimal : {".", ","}, optional
        The decimal mark.
    dayfirst : bool, optional
        Whether 02/01/2025 is in January.
    types : dict, optional
        "number", "date" or "text" for some columns, such as ``{"Zone": "text"}``.
    missing : dict, optional
        The codes for missing in some columns, such as ``{"Depth": [-1], "Price": []}``.
    set_aside : list of int, optional
        The rows that are no data, in place of the totals and notes that were found.

    Returns
    -------
    Sheet

    Examples
    --------
    >>> from ecm_lite.datasets import SHIPPED
    >>> sheet = read_sheet(SHIPPED / "data" / "flats.csv")
    >>> X, y = sheet.known("rent")
    >>> sheet.rows.difference(y.index).tolist()
    [103, 353, 603]
    """
    return Sheet(read_file(path), **overrules)


def read_file(path: str | PathLike[str]) -> bytes:
    """Return a file's bytes, unless it is too large."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file at {path.absolute()}. Check the path.")
    check_size(path.stat().st_size)
    return path.read_bytes()
