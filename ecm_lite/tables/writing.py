"""Save files whole, over nothing, and so that a spreadsheet shows text as text."""

import tempfile
from io import BytesIO
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from openpyxl.utils.exceptions import IllegalCharacterError

from ecm_lite.tables.columns import as_text, is_number


def save_table(table: pd.DataFrame, path: str | PathLike[str]) -> Path:
    """Write a CSV file, or a workbook if the name ends in ``.xlsx``. No file is overwritten.

    In a CSV file, text that a spreadsheet would run as a formula gets a leading apostrophe.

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
    return save_dialect(table, path, ",", ".")


def save_dialect(table: pd.DataFrame, path: str | PathLike[str], sep: str, decimal: str) -> Path:
    """Do the work of `save_table`, with a separator and a decimal mark."""
    if Path(path).suffix.lower() == ".xlsx":
        return write_new(path, _workbook(table))

    def spelt(cell: Any) -> Any:
        if isinstance(cell, str):
            is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not is_number(cell)
            return f"'{cell}" if is_formula else cell
        if pd.isna(cell) is True:
            return ""
        return str(cell).replace(".", decimal) if isinstance(cell, float) else as_text(cell)

    text = table.astype(object).map(spelt).rename(columns=spelt).to_csv(index=False, sep=sep)
    return write_new(path, text.encode("utf-8-sig"))  # the mark tells Excel: UTF-8


def _workbook(table: pd.DataFrame) -> bytes:
    def kept_whole(cell: Any) -> Any:  # a spreadsheet's numbers have 15 digits
        return str(cell) if isinstance(cell, int) and abs(cell) >= 10**15 else cell

    file = BytesIO()
    try:
        with pd.ExcelWriter(file, engine="openpyxl") as writer:
            cells = [[kept_whole(cell) for cell in row] for row in table.astype(object).to_numpy()]
            pd.DataFrame(cells, columns=table.columns, dtype=object).to_excel(writer, index=False)
            for cell in (cell for row in writer.book.active for cell in row):
                if isinstance(cell.value, str):
                    cell.data_type = "s"  # or "=1+1" would be a formula
    except IllegalCharacterError as error:
        raise ValueError(
            "A cell holds a control character, which xlsx cannot. Save as CSV."
        ) from error
    return file.getvalue()


def write_new(path: str | PathLike[str], content: bytes) -> Path:
    """Write beside the path, and only then move to the first name that is free."""
    path = Path(path).expanduser()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent.absolute()}. Make it first.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".saving") as folder:
        (whole := Path(folder, "whole")).write_bytes(content)
        for n in count(1):
            free = path.with_stem(f"{path.stem} ({n})") if n > 1 else path
            try:
                free.touch(exist_ok=False)  # claims the name, even against another process
            except FileExistsError:
                continue
            break
        return whole.replace(free)
