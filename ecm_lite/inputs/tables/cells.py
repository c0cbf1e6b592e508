"""From a file's bytes to a grid of cells, and from that to a header and rows."""

import csv
import re
import warnings
from collections import Counter
from io import BytesIO, StringIO
from itertools import islice
from typing import Any
from zipfile import BadZipFile, ZipFile

import pandas as pd
from bs4 import UnicodeDammit

MAX_BYTES = 50_000_000
MAX_CELLS = 25_000_000
SEPARATORS = ("\t", ";", ",", "|")
SPACES = r"\s+"
SAMPLE_LINES = 200


def check_size(n_bytes: int) -> None:
    """Refuse a file that is too large to read comfortably."""
    if n_bytes > MAX_BYTES:
        raise ValueError(
            f"The table takes {n_bytes / 1e6:.0f} MB, and the limit is {MAX_BYTES / 1e6:.0f} MB "
            "(unpacked, for xlsx). Save a sample of the rows, or read it with pandas."
        )


def read_cells(content: bytes) -> tuple[pd.DataFrame, str]:
    """Return every cell, indexed by row number from 1, and the separator ("" for xlsx)."""
    check_size(len(content))
    cells, separator = (_xlsx(content), "") if content[:4] == b"PK\x03\x04" else _text(content)
    cells = cells.fillna("").map(lambda cell: cell.strip() if isinstance(cell, str) else cell)
    cells = cells.set_axis(range(1, len(cells) + 1))
    filled = cells != ""
    cells = cells.loc[filled.any(axis=1), filled.any(axis=0)]
    if min(cells.shape) < 2:
        raise ValueError("The file needs a header, at least one row and at least two columns.")
    return cells, separator


def _xlsx(content: bytes) -> pd.DataFrame:
    try:
        check_size(sum(part.file_size for part in ZipFile(BytesIO(content)).infolist()))
        sheets = pd.read_excel(
            BytesIO(content), None, header=None, dtype=object, na_filter=False, engine="openpyxl"
        )
    except (BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise ValueError("This is no readable xlsx file. Save it again as xlsx or CSV.") from error
    names = [name for name, sheet in sheets.items() if not sheet.empty] or list(sheets)
    if len(names) > 1:
        warnings.warn(f"Read the sheet {names[0]!r} only, and not {names[1:]}.", stacklevel=2)
    return sheets[names[0]].astype(object).map(_as_in_csv).astype(object)


def _as_in_csv(cell: Any) -> Any:
    """Keep a spreadsheet's numbers. Write its dates and truth values as text."""
    if isinstance(cell, str) or type(cell) in (int, float):
        return cell
    return str(cell).removesuffix(" 00:00:00")


def _text(content: bytes) -> tuple[pd.DataFrame, str]:
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text or not text.strip():
        raise ValueError("The file is empty or not a text table. Save it as CSV (UTF-8) or xlsx.")
    lines = StringIO(text, newline=None).readlines()
    try:
        separator = _separator(list(islice(filter(str.strip, lines), SAMPLE_LINES)))
        width = max(_widths(lines, separator))
        if width * len(lines) > MAX_CELLS:
            raise ValueError(f"The table has over {MAX_CELLS:,} cells. Save a smaller part of it.")
        cells = pd.read_csv(
            StringIO("".join(lines)),
            sep=separator,
            names=range(width),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except (csv.Error, pd.errors.ParserError) as error:
        raise ValueError(f"The file is malformed ({error}). Look for an unclosed quote.") from error
    return cells, separator


def _widths(lines: list[str], separator: str) -> list[int]:
    if separator == SPACES:
        lines, separator = [re.sub(r"[ \t]+", " ", line).strip() for line in lines], " "
    return [len(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)]


def _separator(sample: list[str]) -> str:
    """Choose the separator that splits the most lines into one same number of cells."""

    def agreement(separator: str) -> int:
        counts = Counter(width for width in _widths(sample, separator) if width > 1)
        return max(counts.values(), default=0)

    best = max(SEPARATORS, key=agreement)
    # Decimal commas split the rows of a space-separated file evenly, but not its header.
    only_decimals = best == "," and all(
        not re.search(r"\D,|,\D", line) and len(line.split()) > 1 for line in sample[-5:]
    )
    is_better = only_decimals or agreement(best) < len(sample) / 3
    return SPACES if is_better and agreement(SPACES) > agreement(best) else best


def same_name(first: Any, second: Any) -> bool:
    """Compare column names, ignoring letter case and spaces."""
    spellings = {re.sub(r"[\s_]+", "_", str(name).strip().casefold()) for name in (first, second)}
    return len(spellings) == 1


def split_header(cells: pd.DataFrame, separator: str, target: str | None) -> pd.DataFrame:
    """Drop any title above the header, and name the columns."""
    filled = cells[:SAMPLE_LINES] != ""
    usual = filled.loc[:, filled.mean() >= 0.5]
    # An exported index leaves the first name blank.
    full = usual.iloc[:, 1:].all(axis=1) & (filled.sum(axis=1) > 1)
    naming = cells[:SAMPLE_LINES].map(lambda cell: target is not None and same_name(cell, target))
    named = naming.any(axis=1) & (filled.sum(axis=1) > max(1, usual.shape[1] / 2))
    header = (named if named.any() else full).idxmax()

    names, rows = cells.loc[header].map(str), cells.loc[header + 1 :]
    if rows.empty or names.str.fullmatch(r"[-+\d.,eE]*\d|").all():
        raise ValueError("The file needs a row of column names, with the data below it.")
    beyond = rows.loc[:, rows.columns > names[names != ""].index[-1]] != ""
    short = (rows != "").sum(axis=1).between(2, (names != "").sum() - 1) & (separator == SPACES)
    if (ragged := beyond.any(axis=1) | short).any():
        raise ValueError(
            f"Row {ragged.idxmax()} does not have the same number of cells as the header in row "
            f"{header}. Name every column, quote text that holds the separator, and mark blanks NA."
        )
    used = (names != "") | (rows != "").any()
    names = names.where(names != "", [f"column {i + 1}" for i in names.index])[used]
    if repeated := names[names.duplicated()].tolist():
        raise ValueError(f"The column names {repeated} appear more than once. Rename them.")
    return rows.loc[:, used].set_axis(names.tolist(), axis="columns")
