"""A user's table. Its cells stay as they were written, and numbers are made only for the model."""

import re
import warnings
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ecm_lite.tables import columns as c
from ecm_lite.tables.layout import check_size, find_header, same_name
from ecm_lite.tables.text import SPACES, TextFile
from ecm_lite.tables.workbook import Workbook
from ecm_lite.tables.writing import as_csv, as_workbook, numbers_if_exact, write_new

_TOTAL = "(?i)((grand )?total|sum|average|mean):?"
_BLANKS = {form(each) for each in c.MISSING for form in (str, str.upper)} | {"NaN"}
# Before 3.1, pandas' parser can miss a number's last bit, which is enough to change a forest.
_IS_OLD = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACTLY: dict[str, Any] = {"float_precision": "round_trip"} if _IS_OLD else {}


class Sheet:
    """A table from `read_sheet`. Every frame that it gives has the file's row numbers as index.

    Attributes
    ----------
    columns : list of str
        The column names.
    rows : Index
        The number in the file of each row that is not empty.
    """

    def __init__(
        self,
        content: bytes,
        decimal: Any = None,
        target: Any = None,
        header: Any = None,
        sheet: Any = None,
    ) -> None:
        if decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ','. Got {decimal!r}.")
        check_size(len(content))
        is_zip = content.startswith(b"PK\x03\x04")
        self._file: Any = Workbook(content, sheet) if is_zip else TextFile(content)
        self._separator, self._decimal = getattr(self._file, "separator", ""), decimal
        self._header = header = self._find_header(target) if header is None else header
        if header not in self._file.sample:
            raise ValueError(f"header={header!r} is no filled row near the top. Count rows from 1.")
        self._names = self._file.sample[header]
        if isinstance(
            self._file, TextFile
        ):  # pandas reads the plain numbers, which is many times quicker
            below = [e for n, row in self._file.sample.items() if n > header for e in row[:50]]
            self._mark = decimal or max(".,", key=list(map(c.marks_of, below[:500])).count)
            table = self._file.below(header, na_values=_BLANKS, decimal=self._mark, **_EXACTLY)
        else:
            table = self._written.where(self._written != "")
        self._keep(table.copy())  # a copy joins the columns, which makes a wide table quick

    def _find_header(self, target: str | None) -> int:
        sample, found = self._file.sample, find_header(self._file.sample)
        # A known target is the last resort, for names that look like data.
        for n in [found or 0, *sample] if target else []:
            if sum(map(bool, sample.get(n, []))) > 1 and any(
                same_name(e, target) for e in sample[n]
            ):
                return n
        if found is None:
            raise ValueError("The file has no header. Add a row of column names, or pass header=.")
        return found

    def _keep(self, table: pd.DataFrame) -> None:
        """Name the columns, set aside empty rows and footers, and refuse rows of another length."""
        names, filled = [c.as_text(e).strip() for e in self._names], table.notna().to_numpy()
        last, is_row = max(i for i, name in enumerate(names) if name), filled.any(axis=1)
        if not is_row.all():  # a row of NA is still a row
            is_row |= self._written.map(str).map(str.strip).ne("").any(axis=1).to_numpy()
        self._notes: list[int] = []
        first = next(i for i, name in enumerate(names) if name)
        for i in np.flatnonzero(is_row)[:0:-1]:
            cell = str(table.iat[i, first])
            is_lone = filled[i, first] and filled[i].sum() == 1 and not c.is_number(cell)
            is_note = is_lone and last - first >= (1 if ": " in cell else 2)
            if not (is_note or (self._separator == SPACES and cell.endswith(":"))):
                break
            is_row[i], self._notes = False, [table.index[i], *self._notes]
        ragged = filled[:, last + 1 :].any(axis=1)
        if self._separator == SPACES and not filled[is_row, last].all():
            ragged |= (self._written[last] == "").to_numpy() & (filled.sum(axis=1) > 1)
        if (ragged & is_row).any():
            raise ValueError(
                f"Row {table.index[ragged & is_row][0]} does not have as many cells as the header "
                f"in row {self._header}. Name every column, quote text that holds the separator, "
                "and mark blanks NA. If the names are in another row, pass header=."
            )
        has_cells = filled[is_row].any(axis=0)
        used = [i for i in range(last + 1) if names[i] or has_cells[i]]
        self.columns = [names[i] or f"column {i + 1}" for i in used]
        if repeated := pd.Index(self.columns)[pd.Index(self.columns).duplicated()].tolist():
            raise ValueError(f"The names {repeated} appear more than once. Rename them.")
        if not is_row.any():
            raise ValueError("The file needs a header, and at least one row below it.")
        self._positions, self.rows = dict(zip(self.columns, used, strict=True)), table.index[is_row]
        self._parsed = table.loc[is_row, used].set_axis(self.columns, axis=1)

    @cached_property
    def _written(self) -> pd.DataFrame:
        if not self._separator:
            return self._file.below(self._header)
        return self._file.below(self._header, dtype=object, na_filter=False).fillna("")

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Every cell as it was written."""
        written = self._written.loc[self.rows, list(self._positions.values())]
        return written.set_axis(self.columns, axis=1)

    def _column(self, name: str, rows: Any = slice(None)) -> c.Column:
        is_untouched = pd.api.types.infer_dtype(self._parsed[name]) == "string"
        cells = (self._parsed if is_untouched else self.cells)[name].loc[rows]
        return c.Column(name, cells, self._decimal or ".,")

    def _shown(self, unless: re.Pattern[str]) -> set[str]:
        """Collect the marks of the columns whose first rows are decimal numbers."""
        rows = [row for n, row in self._file.sample.items() if n in self.rows]
        head = pd.DataFrame(rows, dtype=object).fillna("")
        return {c.Column("", head[i]).shows(unless) for i in head} - {""}

    @cached_property
    def _proven(self) -> set[str]:
        return {self._decimal} if self._decimal else self._shown(unless=c.LOOKALIKE)

    def _settle(self, name: str, row: int, cell: str, was_whole: bool = False) -> str:
        """Choose the mark for a cell such as 1.067, if all the evidence agrees. Otherwise ask."""
        is_usual = self._separator == "," and "." in cell and not was_whole
        if len(marks := self._proven | {"."} if is_usual else self._proven) == 1:
            return min(marks)
        raise ValueError(
            f"In row {row} of {name!r}, {cell} is {c.spelt(cell, '.')} if decimal='.', and "
            f"{c.spelt(cell, ',')} if decimal=','. Choose the decimal mark."
        )

    def _plain_numbers(self, table: pd.DataFrame) -> set[str]:
        """Name the columns that pandas is sure to have read as `Column` would."""
        if not self._separator:
            return set()
        kinds = {name: kind.kind for name, kind in table.dtypes.items() if kind.kind in "if"}
        is_exact = ~(np.abs(table[list(kinds)].to_numpy(float)) >= c.EXACT).any(axis=0)
        no_codes = "i" in kinds.values() and not self._file.has_codes()
        head = [row for n, row in self._file.sample.items() if n in table.index]

        def is_sure(name: str) -> bool:
            if kinds[name] == "i":
                return no_codes
            i = self._positions[name]
            cells = [row[i] for row in head if i < len(row) and row[i] not in _BLANKS]
            return self._mark in map(c.marks_of, cells) and not c.are_labels(cells)

        return set(filter(is_sure, np.compress(is_exact, list(kinds)).tolist()))

    def _named(self, wanted: Any) -> list[str]:
        return (
            [wanted]
            if wanted in self._positions
            else [n for n in self.columns if same_name(n, wanted)]
        )

    def known(self, target: str) -> tuple[pd.DataFrame, pd.Series]:
        """Give X and y for the rows that have a target. Case and spaces in its name are ignored."""
        if len(matches := self._named(target)) != 1:
            raise ValueError(
                f"{target!r} must name exactly one of the columns: {self.columns}. "
                f"If the names are not in row {self._header}, pass header=."
            )
        name, column = matches[0], self._parsed[matches[0]]
        has_target = (column if column.dtype.kind in "if" else self._column(name).each(str)).notna()
        if not has_target.any():
            raise ValueError(f"The target {name!r} is empty in every row. Pick another column.")
        table = self._parsed if has_target.all() else self._parsed[has_target]
        plain = self._plain_numbers(table)
        closer = {
            n: self._column(n, has_target).values(self._settle) for n in table if n not in plain
        }
        table = _whole_as_int(table.assign(**closer))
        if (y := table[name]).dtype.kind not in "if":
            odd = self._column(name, has_target).odd()
            raise ValueError(f"The target {name!r} must be numbers, but {odd}. Correct that row.")
        adds_up = len(y) > 3 and y.iloc[-1] and np.isclose(y.iloc[-1], y.iloc[:-1].sum(), 1e-4, 0)
        if adds_up or re.fullmatch(_TOTAL, str(table.iat[-1, 0])):
            warnings.warn(f"Row {y.index[-1]} looks like a total. If so, delete it.", stacklevel=2)
        return table.drop(columns=name), y

    def features_for(self, ecm: Any) -> pd.DataFrame:
        """Give every row, in the columns and with the types that an ECM was fitted on.

        A cell that should be a number, and is not, stays text. `assess` makes its row Not trusted.
        """
        layout = getattr(ecm, "layout_", None)
        if layout is None or not (wanted := layout.names):
            raise ValueError("The model has no column names. Fit it on a DataFrame first.")
        if missing := [name for name in wanted if len(self._named(name)) != 1]:
            raise ValueError(f"The file lacks the columns {missing}. It has {self.columns}.")
        kinds = [None] * len(wanted) if layout.rows is None else layout.rows.dtypes.tolist()
        known = {i: e.index for i, e in layout.standardiser.encoder.categories.items()}
        columns = [self._column(self._named(name)[0]) for name in wanted]
        read = []
        for i, (column, kind) in enumerate(zip(columns, kinds, strict=True)):
            settle = partial(self._settle, was_whole=pd.api.types.is_integer_dtype(kind))
            read.append(column.like(kind, known.get(i), settle))
        return _whole_as_int(pd.concat(read, axis=1, keys=wanted))

    def save_with(self, added: pd.DataFrame, path: str | PathLike[str]) -> Path:
        """Save the table as it was written, with more columns on its right, and give the path.

        `added` is on the file's row numbers. Its names get the prefix ``ecm_``, twice if that is
        taken. `path` is as for `save_table`. A workbook is saved as a copy of the whole file.
        """
        if not added.index.is_unique or not added.index.isin(self.rows).all():
            raise ValueError("Each added row needs its row number, as `features_for` gives it.")
        added = added.add_prefix("ecm_").astype(object)
        while set(added) & set(self.columns):
            added = added.add_prefix("ecm_")
        is_xlsx = Path(path).suffix.lower() == ".xlsx"
        if is_xlsx and not self._separator:
            cells = dict(zip(added.index, added.to_numpy().tolist(), strict=True))
            return write_new(path, self._file.with_columns({self._header: list(added)} | cells))
        table = self._written.loc[[*self.rows, *self._notes], list(self._positions.values())]
        table = table.set_axis([self._names[i] for i in table], axis=1)
        marks = self._proven or self._shown(unless=c.MONTH)
        mark = min(marks) if len(marks) == 1 else {";": ","}.get(self._separator, ".")
        if is_xlsx:
            table = table.apply(numbers_if_exact, mark=mark)
        table = pd.concat([table, added.reindex(table.index)], axis=1)
        separator = {"": ",", SPACES: "\t"}.get(self._separator, self._separator)
        return write_new(path, as_workbook(table) if is_xlsx else as_csv(table, separator, mark))


def _whole_as_int(table: pd.DataFrame) -> pd.DataFrame:
    """A blank in a row that is left out must not turn whole numbers into floats."""
    floats = table[:3].select_dtypes(float)
    maybe = floats.columns[(floats.to_numpy() % 1 == 0).all(axis=0)]
    whole = [n for n in maybe if ((table[n] % 1 == 0) & (table[n].abs() < c.EXACT)).all()]
    return table.astype(dict.fromkeys(whole, "int64")) if whole else table
