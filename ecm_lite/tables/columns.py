"""Look closely at the columns that pandas did not take for plain numbers."""

import re
import warnings
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
EXACT = 2**53  # beyond it a float cannot tell neighbouring whole numbers apart
_SPACED = " \u00a0\u202f'"  # other ways to mark thousands


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9][0-9]{{0,2}}(?:[{thousands}{_SPACED}][0-9]{{3}})+|[0-9]+)"
    return re.compile(
        rf"[-+−]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    )


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_CODE = re.compile(r"0[0-9]+")
_NEARLY = re.compile(r"[-+(]?[$€£]? ?-?[.,]?\d[\d.,\uff0e ]*(?:[eE][-+]?\d+|[-%$€£)]|\s\S{1,4})?")


def is_number(cell: Any) -> bool:
    """Say whether a cell is a number, with either decimal mark."""
    return any(each.fullmatch(str(cell).strip()) for each in PATTERNS.values())


def as_text(cell: Any) -> str:
    """Write a cell as a CSV file would hold it."""
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else str(cell)


class Column:
    """One column's cells as written. Each different one is looked at once, in its first row."""

    def __init__(self, name: str, written: pd.Series) -> None:
        self.name, self._index, self._codes = name, written.index, pd.factorize(written)[0]
        first = written.drop_duplicates()
        self._first_rows = first.index
        rows = zip(first.index.tolist(), first.tolist(), strict=True)
        plain = {n: c if type(c) in (int, float) else as_text(c).strip() for n, c in rows}
        self.cells = {n: c for n, c in plain.items() if str(c).casefold() not in MISSING}
        self.text = {n: c for n, c in self.cells.items() if isinstance(c, str)}

    def possible_marks(self, decimal: str | None) -> str:
        """Give the decimal marks under which every cell is a number. Codes such as 007 are not."""
        text = self.text.values()
        marks = "".join(m for m in decimal or ".," if all(map(PATTERNS[m].fullmatch, text)))
        return "" if marks and any(map(_CODE.fullmatch, text)) else marks

    def row_with(self, mark: str) -> int | None:
        """Find a row that holds a mark."""
        return next((n for n, cell in self.text.items() if mark in cell), None)

    def as_text(self) -> pd.Series:
        """Give every cell as text, or NaN."""
        return self._in_every_row(list(map(str, self.cells.values())), object).infer_objects()

    def converted(self, mark: str) -> pd.Series:
        """Make numbers with that decimal mark. With none, or if ids would merge, make text."""
        if mark:
            plain = str.maketrans(mark + "−", ".-", ",.".replace(mark, "") + _SPACED)
            spelt = [
                c.translate(plain) if isinstance(c, str) else repr(c) for c in self.cells.values()
            ]
            numbers = np.array(spelt, dtype=float)
            largest = np.abs(numbers).max(initial=0)
            if largest < EXACT or not all(cell.lstrip("+-").isdigit() for cell in spelt):
                return self._in_every_row(numbers, float)
            if len(spelt) == len(self._first_rows) and largest < 2**63:
                return self._in_every_row(list(map(int, spelt)), "int64")
        text = self.as_text()
        sample = text.dropna()[:: len(text) // 1000 + 1].tolist()
        if 2 * sum(map(bool, map(_NEARLY.fullmatch, sample))) > len(sample) and (
            odd := self.odd_row()
        ):
            warnings.warn(
                f"The column {self.name!r} looks numeric but stays text, because row {odd} holds "
                f"{self.cells[odd]!r}. Correct such cells if it should be numbers.",
                stacklevel=2,
            )
        return text

    def odd_row(self) -> int | None:
        """Find the cell that keeps the column from being numbers, unless all are codes."""
        misfits = [
            [n for n, c in self.text.items() if not p.fullmatch(c)] for p in PATTERNS.values()
        ]
        fewest = min(misfits, key=len)
        return fewest[0] if fewest else None

    def _in_every_row(self, values: Any, dtype: Any) -> pd.Series:
        distinct = pd.Series(values, list(self.cells), dtype).reindex(self._first_rows)
        return distinct.take(self._codes).set_axis(self._index)
