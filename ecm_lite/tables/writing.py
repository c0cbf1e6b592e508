"""Save files whole, and so that a spreadsheet shows text as text."""

import re
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd
from openpyxl.utils.exceptions import IllegalCharacterError

from ecm_lite.tables.columns import as_text, is_number, marks_of, spelt

# A lone dash, or a phone number with only spaces in it, is no formula.
_FORMULA = re.compile(r"\s*(=|[-+@](?![-+]*$|\d+( \d+)+$))")


def save_table(table: pd.DataFrame, path: str | PathLike[str]) -> Path:
    """Write a CSV file, or a workbook if the name ends in ``.xlsx``. No file is overwritten.

    In a CSV file, text that a spreadsheet would run as a formula gets a leading apostrophe,
    with a warning.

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
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_table(pd.DataFrame({"code": ["007"]}), Path(folder, "out.xlsx")).name
    'out.xlsx'
    """
    if names := [name for name in table.index.names if name is not None and name not in table]:
        warnings.warn(f"The index {names} is not saved. Pass table.reset_index().", stacklevel=2)
    is_xlsx = Path(path).suffix.lower() == ".xlsx"
    return write_new(path, as_workbook(table) if is_xlsx else as_csv(table, ",", "."))


def as_csv(table: pd.DataFrame, separator: str, mark: str) -> bytes:
    """Write text as it is, unless a spreadsheet would run it, and numbers with a decimal mark."""
    changed = []

    def written(cell: Any) -> str:
        if isinstance(cell, str) and _FORMULA.match(cell) and not is_number(cell):
            changed.append(cell)
            return f"'{cell}"
        if pd.isna(cell) is True:
            return ""
        return str(cell).replace(".", mark) if isinstance(cell, float) else as_text(cell)

    text = (
        table.astype(object).map(written).rename(columns=written).to_csv(index=False, sep=separator)
    )
    if changed:
        warnings.warn(
            f"{len(changed)} cells, such as {changed[0]!r}, now start with an apostrophe, or a "
            "spreadsheet would run them as formulas. To keep them as they are, save as xlsx.",
            stacklevel=3,
        )
    return text.encode("utf-8-sig")  # the mark tells Excel: UTF-8


def numbers_if_exact(cells: pd.Series, mark: str) -> pd.Series:
    """Turn a column's text into numbers, if a spreadsheet would show each one as it was written."""
    numbers = {e: float(spelt(e, mark)) for e in cells.unique() if mark in marks_of(e)}
    shown = [
        (e.removesuffix(f"{mark}0"), f"{x:.15g}".replace(".", mark)) for e, x in numbers.items()
    ]
    if all(before == after for before, after in shown):
        return cells.map(lambda cell: numbers.get(cell, cell))
    warnings.warn(f"{cells.name!r} is saved as text, so that no digit changes.", stacklevel=2)
    return cells


def as_workbook(table: pd.DataFrame) -> bytes:
    """Write a new workbook, in which text is never a formula."""
    book, file = openpyxl.Workbook(), BytesIO()
    try:
        for row in [table.columns, *table.astype(object).where(table.notna(), None).to_numpy()]:
            # A spreadsheet's numbers have 15 digits.
            book.active.append(
                [str(e) if isinstance(e, int) and abs(e) >= 1e15 else e for e in row]
            )
    except IllegalCharacterError as error:
        raise ValueError("xlsx cannot hold a cell's control character. Save as CSV.") from error
    for cell in (cell for row in book.active for cell in row if isinstance(cell.value, str)):
        cell.data_type = "s"
    book.save(file)
    return file.getvalue()


def write_new(path: str | PathLike[str], content: bytes) -> Path:
    """Write beside the path, and only then move to the first name that is free."""
    path = Path(path).expanduser()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent.absolute()}. Make it first.")
    with _written_beside(path, content) as whole:
        for n in count(1):
            free = path.with_stem(f"{path.stem} ({n})") if n > 1 else path
            try:
                free.touch(exist_ok=False)  # claims the name, even against another process
            except FileExistsError:
                continue
            break
        return whole.replace(free)


def write_over(path: Path, content: bytes) -> None:
    """Write a file in one step. If it already has this content, write nothing."""
    if path.exists() and path.read_bytes() == content:
        return
    with _written_beside(path, content) as whole:
        whole.replace(path)


@contextmanager
def _written_beside(path: Path, content: bytes) -> Iterator[Path]:
    """Give a finished file to move into place, so that an interruption leaves no half file."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".saving") as folder:
        whole = Path(folder, "whole")
        whole.write_bytes(content)
        yield whole
