"""A user's table. Its cells stay as they were written, and values are made only for the model."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ecm_lite.inputs.roles import missing_codes
from ecm_lite.tables.columns import EXACT, KINDS, Column, Habits, as_text, read_column
from ecm_lite.tables.dates import orders_shown
from ecm_lite.tables.layout import check_size, find_header, same_name
from ecm_lite.tables.numbers import MONTH, marks_shown, number_in
from ecm_lite.tables.text import SPACES, TextFile
from ecm_lite.tables.totals import find_totals
from ecm_lite.tables.workbook import UNCOMPUTED, Workbook
from ecm_lite.tables.writing import (
    TEXT_SUFFIXES,
    Formatted,
    as_csv,
    as_workbook,
    checked_suffix,
    write_new,
)

OURS = "ecm_"


class Sheet:
    """A table from `read_sheet`. Every frame that it gives has the file's row numbers as index.

    Attributes
    ----------
    columns : list of str
        The column names.
    rows : Index
        The number in the file of each row of data.
    set_aside : list of int
        The numbers of the totals and notes among those rows.
    report : str
        What was decided, and the argument that overrules each decision.
    """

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
        check_size(len(content))
        is_zip = content.startswith(b"PK\x03\x04")
        self._file: Any = (
            Workbook(content, sheet, target) if is_zip else TextFile(content, encoding, separator)
        )
        self._header = find_header(self._file.sample, target) if header is None else header
        if self._header not in self._file.sample:
            raise ValueError(f"header={header!r} is no filled row near the top. Count rows from 1.")
        self._decimal, self._dayfirst = decimal, dayfirst
        table = self._file.below(self._header, decimal)
        is_filled = _is_filled(table)
        self._name_columns(is_filled.any(axis=0))
        self._table, is_filled = table[is_filled.any(axis=1)], is_filled[is_filled.any(axis=1)]
        self._types = {self._named(name): kind for name, kind in (types or {}).items()}
        self._missing = {
            self._named(name): np.ravel(each).tolist() for name, each in (missing or {}).items()
        }
        if not set(self._types.values()) <= set(KINDS):
            raise ValueError(f"Each of the types must be one of {KINDS}. Got {types!r}.")

        self._read = self._read_all()
        found = self._table.index[self._are_no_data(is_filled)] if set_aside is None else set_aside
        if unknown := sorted(set(found) - set(self._table.index) if len(found) else []):
            raise ValueError(f"set_aside names the rows {unknown}, which are not below the header.")
        self.set_aside = sorted(found)
        if self.set_aside:  # a total's label must not decide its column's type
            is_data = ~self._table.index.isin(self.set_aside)
            self._table, is_filled = self._table[is_data], is_filled[is_data]
            self._read = self._read_all()
        self.rows = self._table.index
        self._check_rows(is_filled)
        self.changes = self._changes()
        self.report = "\n".join([*self._findings(), *self.changes])

    def __repr__(self) -> str:
        return self.report

    def _name_columns(self, has_cells: np.ndarray) -> None:
        names = [
            " ".join(as_text(each).splitlines()).strip() for each in self._file.sample[self._header]
        ]
        last = max(i for i, name in enumerate(names) if name)
        used = [i for i in range(last + 1) if names[i] or has_cells[i]]
        self.columns = [names[i] or f"column {i + 1}" for i in used]
        if repeated := pd.Index(self.columns)[pd.Index(self.columns).duplicated()].tolist():
            raise ValueError(f"The names {repeated} appear more than once. Rename them.")
        self._positions = dict(zip(self.columns, used, strict=True))

    def _named(self, wanted: Any) -> str:
        matches = (
            [wanted]
            if wanted in self._positions
            else [n for n in self.columns if same_name(n, wanted)]
        )
        if len(matches) != 1:
            raise ValueError(
                f"{wanted!r} must name exactly one of the columns: {self.columns}. "
                f"If the names are not in row {self._header}, pass header=."
            )
        return matches[0]

    @cached_property
    def _top(self) -> list[list[str]]:
        """The text cells of each column's first rows."""
        rows = [row for n, row in self._file.sample.items() if n > self._header]
        return [
            [row[i] for row in rows if i < len(row) and isinstance(row[i], str)]
            for i in self._positions.values()
        ]

    @cached_property
    def _habits(self) -> Habits:
        numeric = [
            cells
            for cells in self._top
            if 2 * sum(map(bool, map(number_in, cells))) > sum(map(bool, cells))
        ]
        marks = set().union(*(shown for shown in map(marks_shown, numeric) if len(shown) == 1))
        if self._file.separator == "," and not marks:
            marks = {"."}
        return Habits(
            marks, set().union(*map(orders_shown, self._top)), self._decimal, self._dayfirst
        )

    def _column(self, name: str, cells: Any, kind: str | None) -> Column:
        if cells.dtype.kind in "if" and kind in (None, "number"):
            return Column("number", np.asarray(cells, dtype=float))
        cells = self.cells[name] if cells.dtype.kind in "if" else cells
        return read_column(
            name, pd.Series(cells, self._table.index), self._habits, kind, self._missing.get(name)
        )

    def _read_all(self) -> dict[str, Column]:
        self.__dict__.pop("cells", None)  # the rows may have changed
        columns = dict(self._table.items())
        return {
            name: self._column(name, columns[i], self._types.get(name))
            for name, i in self._positions.items()
        }

    def _are_no_data(self, is_filled: np.ndarray) -> np.ndarray:
        """Find the notes, which have no value, and the totals among the other rows."""
        is_filled = is_filled[:, list(self._positions.values())]
        read = self._read.values()
        is_known = np.column_stack([~pd.isna(column.values) for column in read])
        is_measured = np.array([column.kind != "text" for column in read])
        n_words = (is_filled & ~is_known)[:, is_measured].sum(axis=1)
        is_lone = (is_filled.sum(axis=1) == 1) & is_filled[:, 0]
        is_note = (n_words > 1) | (is_lone & ((n_words > 0) | (len(read) > 2)))
        is_note &= ~is_known[:, is_measured].any(axis=1)

        is_odd = (~is_known & (is_known.mean(axis=0) > 0.5)).any(axis=1)
        numbers = [
            each.values
            for name, each in self._read.items()
            if each.kind == "number" and not name.startswith(OURS)
        ]
        if numbers and not is_note.all():
            rows = np.flatnonzero(~is_note)
            is_note[rows] = find_totals(np.transpose(numbers)[rows], is_odd[rows])
        return is_note

    def _check_rows(self, is_filled: np.ndarray) -> None:
        last = max(self._positions.values())
        ragged = is_filled[:, last + 1 :].any(axis=1)
        if self._file.separator == SPACES and not is_filled[:, last].all():
            ragged |= (self.cells.iloc[:, -1] == "").to_numpy()
        if ragged.any():
            raise ValueError(
                f"Row {self.rows[ragged][0]} does not have as many cells as the header in row "
                f"{self._header}. Name every column, quote text that holds the separator, and mark "
                "blanks NA. If the names are in another row, pass header=."
            )
        if self.rows.empty:
            raise ValueError("The file needs a header, and at least one row below it.")

    def _findings(self) -> list[str]:
        lines = [
            f"Read {len(self.rows)} rows under the names in row {self._header}. If those are not the names, pass header=."
        ]
        for kind, words in {"date": "dates", "text": "text"}.items():
            if names := [name for name, column in self._read.items() if column.kind == kind]:
                lines.append(f"Read {names} as {words}. To overrule, pass types=.")
        if ours := [name for name in self.columns if self._is_ours(name)]:
            lines.append(f"{ours} are our own columns, and no features. To overrule, pass types=.")
        return lines

    def _changes(self) -> list[str]:
        """Say what was guessed or left out. Each line names the argument that overrules it."""
        lines = list(self._file.notes)
        if self.set_aside:
            lines.append(
                f"Set aside {rows_in_words(self.set_aside)}, as totals or notes. To overrule, pass set_aside=."
            )
        for name, column in self._read.items():
            if column.strays is not None and len(column.strays):
                words = ", ".join(repr(as_text(each)[:30]) for each in column.strays.unique()[:3])
                lines.append(
                    f"{name!r} is missing in {rows_in_words(column.strays.index)}, where it is "
                    f"no {column.kind}, such as {words}. To overrule, pass types=."
                )
            if codes := self._codes(name, column):
                rows = rows_in_words(self.rows[np.isin(column.values, codes)])
                lines.append(
                    f"{name!r} is missing in {rows}, where it is the code {codes[0]:g}. To overrule, pass missing=."
                )
        return lines

    def _is_ours(self, name: str) -> bool:
        return name.startswith(OURS) and name not in self._types

    def _codes(self, name: str, column: Column) -> list[float]:
        if column.kind != "number":
            return []
        if name in self._missing:
            return [
                each.value(".") for code in self._missing[name] if (each := number_in(str(code)))
            ]
        return missing_codes(column.values)

    def _values(self, name: str, column: Column) -> np.ndarray:
        """Give a column's values for a model, unless they are in doubt."""
        if column.question:
            raise ValueError(column.question)
        if self._file.separator == "" and (self._table[self._positions[name]] == UNCOMPUTED).any():
            raise ValueError(
                f"The formulas in {name!r} have not been worked out. Open the file in a "
                "spreadsheet program, recalculate it, and save it again."
            )
        codes = self._codes(name, column)
        return (
            np.where(np.isin(column.values, codes), np.nan, column.values)
            if codes
            else column.values
        )

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Every cell of the rows of data, as it was written."""
        written = self._file.written(self._header)
        return written.loc[self._table.index, list(self._positions.values())].set_axis(
            self.columns, axis=1
        )

    def known(self, target: str) -> tuple[pd.DataFrame, pd.Series]:
        """Give X and y for the rows that have a target. Case and spaces in its name are ignored."""
        name = self._named(target)
        y = self._values(name, self._read[name])
        has_target = ~pd.isna(y)
        if not has_target.any():
            raise ValueError(f"The target {name!r} is empty in every row. Pick another column.")
        if self._read[name].kind != "number":
            raise ValueError(
                f"The target {name!r} must be numbers, but row {self.rows[has_target][0]} holds "
                f"{as_text(y[has_target][0])!r}. Pick another, or pass types={{{name!r}: 'number'}}."
            )
        names = [each for each in self.columns if each == name or not self._is_ours(each)]
        values = {
            each: _whole_as_int(self._values(each, self._read[each])[has_target]) for each in names
        }
        table = pd.DataFrame(values, self.rows[has_target]).infer_objects()
        return table.drop(columns=name), table[name]

    def features_for(self, ecm: Any) -> pd.DataFrame:
        """Give every row of data, in the columns and with the types that an ECM was fitted on."""
        layout = getattr(ecm, "layout_", None)
        if layout is None or not (wanted := layout.names):
            raise ValueError("The model has no column names. Fit it on a DataFrame first.")
        if missing := [
            name for name in wanted if not any(same_name(name, e) for e in self.columns)
        ]:
            raise ValueError(f"The file lacks the columns {missing}. It has {self.columns}.")
        encoder, values = layout.standardiser.encoder, {}
        for i, name in enumerate(map(self._named, wanted)):
            trained = "f" if layout.rows is None else layout.training(i).dtype.kind
            kind = {"M": "date", "b": "text"}.get(trained, "number")
            if i in encoder.text or (i in encoder.horizons and trained != "M"):
                kind = "text"
            cells = self._table[self._positions[name]]
            values[wanted[i]] = self._values(name, self._column(name, cells, kind))
            if i in encoder.text and i not in encoder.ids:
                values[wanted[i]] = _spelt_as(encoder.categories[i].index, values[wanted[i]])
        table = pd.DataFrame(values, self.rows)
        typed = layout.typed(table)
        return typed.mask(typed.isna() & table.notna(), table)  # `assess` names such a cell

    def save_with(self, added: pd.DataFrame, path: str | PathLike[str]) -> Path:
        """Save every line as it was written, with more columns on the right, and give the path.

        `added` is on the file's row numbers. Its names get the prefix ``ecm_``, twice if that is
        taken. `path` is as for `save_table`. A workbook is saved as a copy of the whole file.
        """
        if not added.index.is_unique or not added.index.isin(self.rows).all():
            raise ValueError("Each added row needs its row number, as `features_for` gives it.")
        suffix = checked_suffix(path, getattr(self._file, "suffix", ".xlsx"))
        added = added.astype(object)
        if self.set_aside:
            added = pd.concat([added, pd.DataFrame({"note": "set aside"}, self.set_aside)], axis=1)
        added = added.add_prefix(OURS)
        while set(added) & set(self.columns):
            added = added.add_prefix(OURS)
        ours = {
            self._header: list(added),
            **dict(zip(added.index, added.to_numpy().tolist(), strict=True)),
        }
        if suffix not in TEXT_SUFFIXES and isinstance(self._file, Workbook):
            return write_new(path, self._file.with_columns(ours))

        marks = (
            {self._decimal}
            if self._decimal
            else self._habits.marks or set().union(*(marks_shown(e, MONTH) for e in self._top))
        )
        mark = min(marks) if len(marks) == 1 else {";": ","}.get(self._file.separator, ".")
        written = self._file.written(self._header).replace(UNCOMPUTED, "")
        if suffix not in TEXT_SUFFIXES:
            self._type_the_cells(written)
        lines = dict(enumerate(self._file.above(self._header), 1))
        lines |= dict(zip(written.index, written.to_numpy().tolist(), strict=True))
        rows = [lines.get(n, []) for n in range(1, max(lines) + 1)]
        for n, cells in ours.items():
            rows[n - 1] = [*rows[n - 1], *[""] * (written.shape[1] - len(rows[n - 1])), *cells]
        if suffix not in TEXT_SUFFIXES:
            return write_new(path, as_workbook(rows))
        separator = {"": ",", SPACES: "\t"}.get(self._file.separator, self._file.separator)
        return write_new(
            path,
            as_csv(
                rows, "\t" if suffix == ".tsv" else separator, mark if self._file.separator else "."
            ),
        )

    def _type_the_cells(self, written: pd.DataFrame) -> None:
        """Turn text into a workbook's numbers and dates, where no digit is lost."""
        for name, i in self._positions.items():
            kind = self._read[name].kind
            column = read_column(name, written[i], self._habits, kind)
            if kind != "text" and not column.question:
                written[i] = pd.Series(
                    map(_typed, written[i], column.values), written.index, object
                )


def _typed(cell: str, value: Any) -> Any:
    if isinstance(value, np.datetime64) and not np.isnat(value):
        has_time = pd.Timestamp(value) != pd.Timestamp(value).normalize()
        return Formatted(pd.Timestamp(value), "yyyy-mm-dd" + " hh:mm:ss" * has_time)
    number = None if pd.isna(value) else number_in(cell)
    if not number or sum(map(str.isdigit, number.digits.lstrip("0.,"))) > 15:
        return cell
    return Formatted(value, number.form("." if number.value(".") == value else ","))


def _is_filled(table: pd.DataFrame) -> np.ndarray:
    is_filled = table.notna().to_numpy(copy=True)
    for i in np.flatnonzero(table.dtypes == np.dtype(object)):
        codes, cells = pd.factorize(table.iloc[:, i])
        is_filled[:, i] = np.array([str(cell).strip() != "" for cell in cells], dtype=bool)[codes]
    return is_filled


def _spelt_as(categories: pd.Index, words: np.ndarray) -> np.ndarray:
    """Match words to known categories: a spreadsheet turns 01067 into 1067, and true into TRUE."""
    alike = {as_text(each).casefold().lstrip("0"): each for each in categories if each != ""}
    known = set(categories)
    return np.array(
        [e if e in known or pd.isna(e) else alike.get(e.casefold().lstrip("0"), e) for e in words],
        object,
    )


def _whole_as_int(values: np.ndarray) -> np.ndarray:
    """A blank in a row that is left out must not turn whole numbers into floats."""
    if values.dtype.kind != "f" or values[0] % 1 != 0:
        return values
    return (
        values.astype("int64") if np.all((values % 1 == 0) & (np.abs(values) < EXACT)) else values
    )


def rows_in_words(rows: Any) -> str:
    """Count some rows, and list the first ones."""
    listed = ", ".join(map(str, list(rows)[:10])) + ", ..." * (len(rows) > 10)
    return f"row {listed}" if len(rows) == 1 else f"{len(rows)} rows ({listed})"
