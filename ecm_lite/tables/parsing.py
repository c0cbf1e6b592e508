"""Turn a file's bytes into columns of values. Each decision has an argument that overrules it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ecm_lite.inputs.roles import missing_codes
from ecm_lite.tables.columns import BLANKS, KINDS, Column, Habits, as_text, read_column
from ecm_lite.tables.dates import orders_shown
from ecm_lite.tables.layout import check_size, find_header, same_name
from ecm_lite.tables.numbers import is_number, marks_shown, number_in
from ecm_lite.tables.text import SPACES, TextFile
from ecm_lite.tables.totals import are_no_data
from ecm_lite.tables.workbook import UNCOMPUTED, Workbook

OURS = "ecm_"


class Parsed:
    """A file as understood. `read_sheet` describes the arguments."""

    def __init__(
        self,
        content: bytes,
        *,
        target: str | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        sheet: str | None = None,
        header: int | None = None,
        decimal: str | None = None,
        dayfirst: bool | None = None,
        types: dict[str, str] | None = None,
        missing: dict[str, Sequence[Any]] | None = None,
        set_aside: Sequence[int] | None = None,
    ) -> None:
        if decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ','. Got {decimal!r}.")
        if not set((types or {}).values()) <= set(KINDS):
            raise ValueError(f"Each of the types must be one of {KINDS}. Got {types!r}.")
        check_size(len(content))
        if content.startswith(b"PK\x03\x04"):
            self.file: Any = Workbook(content, sheet, target)
        else:
            self.file = TextFile(content, encoding, separator)
        self.header = find_header(self.file.sample, target) if header is None else header
        if self.header not in self.file.sample:
            raise ValueError(f"header={header!r} is no filled row near the top. Count rows from 1.")

        self.rows, self._arrays = self.file.below(self.header, decimal)
        is_filled = np.transpose([_is_filled(cells) for cells in self._arrays])
        self.positions = _positions(self.file.sample[self.header], is_filled.any(axis=0))
        self.types = {self.named(name): kind for name, kind in (types or {}).items()}
        self.missing = {self.named(name): np.ravel(each) for name, each in (missing or {}).items()}
        self.ours = [e for e in self.positions if e.startswith(OURS) and e not in self.types]
        self.habits = self._habits(decimal, dayfirst)
        is_filled = self._keep(is_filled.any(axis=1), is_filled)

        if set_aside is None:
            theirs = [name for name in self.positions if name not in self.ours]
            filled = is_filled[:, [self.positions[name] for name in theirs]]
            set_aside = self.rows[are_no_data([self.columns[e] for e in theirs], filled)]
        self.set_aside = sorted(set(set_aside))
        if unknown := [n for n in self.set_aside if n not in self.rows]:
            raise ValueError(f"set_aside names the rows {unknown}, which are not below the header.")
        if self.set_aside:  # a total's label must not decide its column's type
            is_filled = self._keep(~self.rows.isin(self.set_aside), is_filled)
        self._refuse_ragged_rows(is_filled)

    def named(self, wanted: Any) -> str:
        """Find a column, whatever the letter case and the spaces."""
        if wanted in self.positions:
            return wanted
        if len(matches := [name for name in self.positions if same_name(name, wanted)]) != 1:
            raise ValueError(
                f"{wanted!r} must name exactly one of the columns: {list(self.positions)}. "
                f"If the names are not in row {self.header}, pass header=."
            )
        return matches[0]

    @cached_property
    def cells(self) -> pd.DataFrame:
        written = self.file.written(self.header)
        kept = written.loc[self.rows, list(self.positions.values())]
        return kept.set_axis(list(self.positions), axis=1)

    def read(self, name: str, kind: str | None, habits: Habits) -> Column:
        """Read one column as some kind, or else as what most of its cells are."""
        cells = self._arrays[self.positions[name]]
        if cells.dtype.kind in "if" and kind in (None, "number"):
            column = Column("number", cells.astype(float, copy=False))
        else:
            written = self.cells[name] if cells.dtype.kind in "if" else cells
            series = pd.Series(written, self.rows, dtype=object)
            column = read_column(name, series, habits, kind, self.missing.get(name))
            if isinstance(self.file, Workbook) and (series == UNCOMPUTED).any():
                cure = "Open the file in a spreadsheet program, recalculate it, and save it again."
                return column._replace(question=f"The formulas in {name!r} have no values. {cure}")
        if column.kind != "number":
            return column
        if name not in self.missing:
            return column._replace(codes=missing_codes(column.values))
        given = filter(None, map(number_in, map(str, self.missing[name])))
        return column._replace(codes=[each.value(".") for each in given])

    def _keep(self, is_kept: Any, is_filled: np.ndarray) -> np.ndarray:
        """Keep some rows, and read every column from those."""
        if not is_kept.any():
            raise ValueError("The file needs a header, and at least one row below it.")
        if not is_kept.all():
            self.rows, self._arrays = self.rows[is_kept], [e[is_kept] for e in self._arrays]
            is_filled = is_filled[is_kept]
        vars(self).pop("cells", None)
        self.columns = {e: self.read(e, self.types.get(e), self.habits) for e in self.positions}
        return is_filled

    def first_cells(self) -> list[list[str]]:
        """Give the text cells at the top of each column."""
        rows = [row for n, row in self.file.sample.items() if n > self.header]
        columns = ([row[i] for row in rows if i < len(row)] for i in self.positions.values())
        return [[e for e in cells if isinstance(e, str) and e not in BLANKS] for cells in columns]

    def _habits(self, decimal: str | None, dayfirst: bool | None) -> Habits:
        kinds = {cells.dtype.kind for cells in self._arrays}
        if "f" in kinds and "O" not in kinds:  # pandas left no doubt
            return Habits({self.file.mark}, set(), decimal, dayfirst, self.file.separator == ",")
        columns = self.first_cells()
        numeric = [cells for cells in columns if 2 * sum(map(is_number, cells)) > len(cells)]
        marks = set().union(*(shown for shown in map(marks_shown, numeric) if len(shown) == 1))
        orders = set().union(*map(orders_shown, columns))
        return Habits(marks, orders, decimal, dayfirst, self.file.separator == ",")

    def _refuse_ragged_rows(self, is_filled: np.ndarray) -> None:
        last = max(self.positions.values())
        is_ragged = is_filled[:, last + 1 :].any(axis=1)
        if self.file.separator == SPACES and not is_filled[:, last].all():
            is_ragged |= (self.cells.iloc[:, -1] == "").to_numpy()
        if is_ragged.any():
            raise ValueError(
                f"Row {self.rows[is_ragged][0]} does not have as many cells as the header "
                f"in row {self.header}. Name every column, quote text that holds the separator, "
                "and mark blanks NA. If the names are in another row, pass header=."
            )


def _positions(header: list[Any], has_cells: Any) -> dict[str, int]:
    """Name the columns. One with no name and no cells is only a margin."""
    names = [" ".join(as_text(each).splitlines()).strip() for each in header]
    last = max(i for i, name in enumerate(names) if name)
    used = [i for i in range(last + 1) if names[i] or has_cells[i]]
    columns = pd.Index([names[i] or f"column {i + 1}" for i in used])
    if repeated := columns[columns.duplicated()].tolist():
        raise ValueError(f"The names {repeated} appear more than once. Rename them.")
    return dict(zip(columns, used, strict=True))


def _is_filled(cells: np.ndarray) -> np.ndarray:
    if cells.dtype != object:
        return ~np.isnan(cells)
    codes, distinct = pd.factorize(cells)
    return np.array([str(cell).strip() != "" for cell in distinct], dtype=bool)[codes]
