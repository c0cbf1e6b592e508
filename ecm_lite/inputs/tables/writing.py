"""Save a table so that a spreadsheet shows its text as text."""

from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd


def save_table(table: pd.DataFrame, path: str | PathLike[str]) -> Path:
    """Write a CSV file, without overwriting any.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.

    Parameters
    ----------
    table : DataFrame
        What to save. The index is left out.
    path : path
        Where. If that name is taken, a number is added to it.

    Returns
    -------
    Path
        The file that was written.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     saved = save_table(pd.DataFrame({"note": ["=1+1"]}), Path(folder, "out.csv"))
    ...     saved.read_text(encoding="utf-8-sig").split()
    ['note', "'=1+1"]
    """
    path = Path(path)
    names = (path.with_stem(f"{path.stem} ({n})") if n > 1 else path for n in count(1))
    free = next(name for name in names if not name.exists())
    safe = table.astype(object).map(_as_text).rename(columns=_as_text)
    safe.to_csv(free, index=False, mode="x", encoding="utf-8-sig")  # the mark tells Excel: UTF-8
    return free


def _as_text(cell: Any) -> Any:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
