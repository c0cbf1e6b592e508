"""Copy a user's file, line by line, with our cells on the right."""

from typing import Any

import numpy as np
import pandas as pd

from ecm_lite.tables.columns import read_column
from ecm_lite.tables.numbers import MONTH, marks_shown, number_in
from ecm_lite.tables.parsing import Parsed
from ecm_lite.tables.text import SPACES
from ecm_lite.tables.workbook import UNCOMPUTED, Workbook
from ecm_lite.tables.writing import TEXT_SUFFIXES, Formatted, as_csv, as_workbook


def copy_with(parsed: Parsed, ours: dict[int, list[Any]], suffix: str) -> bytes:
    """Give the content of the copy. `ours` has the added cells, by row number."""
    file, is_text = parsed.file, suffix in TEXT_SUFFIXES
    if isinstance(file, Workbook) and not is_text:
        return file.with_columns(ours)
    written = file.written(parsed.header).replace(UNCOMPUTED, "")
    if not is_text:
        _type_the_cells(parsed, written)
    lines = dict(enumerate(file.above(parsed.header), 1))
    lines |= dict(zip(written.index, written.to_numpy().tolist(), strict=True))
    rows = [lines.get(n, []) for n in range(1, max(lines) + 1)]
    for n in range(parsed.header, len(rows) + 1):
        padding = [""] * (written.shape[1] - len(rows[n - 1]))
        rows[n - 1] = rows[n - 1] + padding + ours.get(n, [""] * len(ours[parsed.header]))
    if not is_text:
        return as_workbook(rows)
    separator = {"": ",", SPACES: "\t"}.get(file.separator, file.separator)
    return as_csv(rows, "\t" if suffix == ".tsv" else separator, _decimal_mark(parsed))


def _decimal_mark(parsed: Parsed) -> str:
    """Choose the mark for our numbers. Any decimal in the file is a hint, even 12.5."""
    hints = set().union(*(marks_shown(cells, unless=MONTH) for cells in parsed.first_cells()))
    habits = parsed.habits
    for marks in (set(habits.decimal or "." * habits.has_dots), habits.marks, hints):
        if len(marks) == 1:
            return min(marks)
    return "," if parsed.file.separator == ";" else "."


def _type_the_cells(parsed: Parsed, written: pd.DataFrame) -> None:
    """Turn text into a workbook's numbers and dates, where no digit is lost."""
    for name, i in parsed.positions.items():
        column = read_column(name, written[i], parsed.habits, parsed.columns[name].kind)
        if column.kind != "text" and not column.question:
            written[i] = pd.Series(map(_typed, written[i], column.values), written.index, object)


def _typed(cell: str, value: Any) -> Any:
    if isinstance(value, np.datetime64) and not np.isnat(value):
        has_time = pd.Timestamp(value) != pd.Timestamp(value).normalize()
        return Formatted(pd.Timestamp(value), "yyyy-mm-dd" + " hh:mm:ss" * has_time)
    number = None if pd.isna(value) else number_in(cell)
    if not number or sum(map(str.isdigit, number.digits.lstrip("0.,"))) > 15:
        return cell
    return Formatted(value, number.form("." if number.value(".") == value else ","))
