"""Save files whole, and so that a spreadsheet shows text as text."""

import re
from collections.abc import Iterable
from datetime import datetime
from io import BytesIO
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import openpyxl
import pandas as pd
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from ecm_lite.tables.columns import as_text
from ecm_lite.tables.numbers import is_number

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
MAX_ROWS, MAX_COLUMNS, MAX_LETTERS = 1_048_576, 16_384, 32_767  # of a sheet, and of a cell
# A lone dash, or a phone number with only spaces in it, is no formula.
_FORMULA = re.compile(r"\s*(=|[-+@](?![-+]*$|\d+( \d+)+$))")


class Formatted(NamedTuple):
    """A value for a workbook, with the format that shows it as it was written."""

    value: Any
    form: str


def save_table(table: pd.DataFrame, path: str | PathLike[str]) -> Path:
    """Write a CSV file, or a workbook if the name ends in ``.xlsx``. No file is overwritten.

    In a CSV file, text that a spreadsheet would run as a formula gets a leading apostrophe.

    Parameters
    ----------
    table : DataFrame
        What to save. Its index is saved only if it has a name.
    path : path
        Where. If that name is taken, a number is added to it.

    Returns
    -------
    Path
        The file that was written.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_table(pd.DataFrame({"code": ["007"]}), Path(folder, "out.xlsx")).name
    'out.xlsx'
    """
    if any(name is not None and name not in table for name in table.index.names):
        table = table.reset_index()
    rows = [table.columns, *table.astype(object).to_numpy()]
    suffix = checked_suffix(path, ".xlsx")
    separator = "\t" if suffix == ".tsv" else ","
    return write_new(path, as_workbook(rows) if suffix == ".xlsx" else as_csv(rows, separator, "."))


def checked_suffix(path: str | PathLike[str], of_workbook: str) -> str:
    """Refuse a name whose ending promises a format that we cannot write."""
    if (suffix := Path(path).suffix.lower()) not in (allowed := (*TEXT_SUFFIXES, of_workbook)):
        raise ValueError(f"Cannot write {Path(path).name!r}. End its name with one of {allowed}.")
    return suffix


def as_csv(rows: Iterable[Iterable[Any]], separator: str, mark: str) -> bytes:
    """Write text as it is, unless a spreadsheet would run it, and numbers with a decimal mark."""

    def written(cell: Any) -> str:
        if pd.isna(cell) is True:
            return ""
        text = str(cell).replace(".", mark) if isinstance(cell, float) else as_text(cell)
        is_words = isinstance(cell, str) and not is_number(cell)
        if is_words and _FORMULA.match(text):
            text = f"'{text}"
        # A spreadsheet may split at another separator than ours, and start a formula there.
        if separator in text or re.search(r'["\r\n]|[,;\t]\s*[-+=@]', text):
            return '"' + text.replace('"', '""') + '"'
        return text

    lines = [separator.join(map(written, row)) + "\n" for row in rows]
    return "".join(lines).encode("utf-8-sig")  # the mark tells Excel: UTF-8


def as_workbook(rows: list[Any]) -> bytes:
    """Write a new workbook, in which text is never a formula."""
    if len(rows) > MAX_ROWS or max(map(len, rows)) > MAX_COLUMNS:
        raise ValueError("A workbook cannot hold so many rows or columns. Save as CSV.")
    book, file = openpyxl.Workbook(), BytesIO()
    for n, row in enumerate(rows, 1):
        for i, given in enumerate(row, 1):
            value, form = given if isinstance(given, Formatted) else (given, None)
            if pd.isna(value) is True or value == "":
                continue
            cell = book.active.cell(n, i, as_cell(value))
            cell.number_format = form or cell.number_format
            if isinstance(cell.value, str):
                cell.data_type = "s"
            if form or isinstance(value, datetime):  # or a narrow column would show ###
                book.active.column_dimensions[cell.column_letter].width = 19
    book.save(file)
    return file.getvalue()


def as_cell(value: Any) -> Any:
    """Give a value that a workbook holds whole: its numbers have 15 digits, its dates no zone."""
    if isinstance(value, float) and abs(value) < float("inf"):
        return float(value)
    if isinstance(value, int) and abs(value) < 1e15:
        return value
    if isinstance(value, datetime) and value.tzinfo is None:
        return value
    text = str(value)
    if len(text) > MAX_LETTERS or ILLEGAL_CHARACTERS_RE.search(text):
        raise ValueError(
            f"A workbook cannot hold the cell {text[:20]!r}: it has a control character, or over "
            f"{MAX_LETTERS:,} letters. Save as CSV."
        )
    return text


def write_new(path: str | PathLike[str], content: bytes) -> Path:
    """Write a file under the first name that is free. An interruption leaves no file."""
    path = Path(path).expanduser()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent.absolute()}. Make it first.")
    for n in count(1):
        free = path.with_stem(f"{path.stem} ({n})") if n > 1 else path
        try:
            free.touch(exist_ok=False)  # claims the name, even against another process
            write_over(free, content)
        except FileExistsError:
            continue
        except BaseException:
            free.unlink(missing_ok=True)
            raise
        break
    return free


def write_over(path: Path, content: bytes) -> None:
    """Write a file in one step. If it already has this content, write nothing."""
    if path.exists() and path.read_bytes() == content:
        return
    whole = path.with_name(f".saving-{uuid4().hex}")  # beside it, so with the folder's permissions
    try:
        whole.write_bytes(content)
        whole.replace(path)
    finally:
        whole.unlink(missing_ok=True)
