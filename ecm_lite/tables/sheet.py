"""A user's table: as numbers to work with, and as it was written, to hand back."""

import re
import warnings
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ecm_lite.inputs.traps import missing_code_notes
from ecm_lite.tables import columns as c
from ecm_lite.tables.cells import (
    SAMPLE_LINES,
    SPACES,
    TextFile,
    check_size,
    find_header,
    read_workbook,
    same_name,
)
from ecm_lite.tables.writing import save_dialect

# Before 3.1, pandas' parser can miss a number's last bit, which is enough to change a forest.
_IS_OLD = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACTLY = {"float_precision": "round_trip"} if _IS_OLD else {}
_TOTALS = ("total", "grand total", "sum")


class Sheet:
    """A table from `read_sheet`. Every frame that it gives has the file's row numbers as index.

    Attributes
    ----------
    columns : list of str
        The column names.
    rows : Index
        The number in the file of each row that is not empty.
    """

    def __init__(self, content: bytes, decimal: str | None = None, target: str | None = None):
        if decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ','. Got {decimal!r}.")
        check_size(len(content))
        self._file = None if content[:4] == b"PK\x03\x04" else TextFile(content, target)
        self._separator = self._file.separator if self._file else ","
        self._decimal, self._mark = decimal, decimal or ("," if self._separator == ";" else ".")
        if self._file:
            names, header = self._file.names, self._file.header
            missing = {form(each) for each in c.MISSING for form in (str, str.upper)} | {"NaN"}
            table = self._file.parse(na_values=missing, decimal=self._mark, **_EXACTLY)
        else:
            self._grid = read_workbook(content)
            header = find_header(self._grid[:SAMPLE_LINES].T.to_dict("list"), target)
            names, self._grid = self._grid.loc[header].tolist(), self._grid.loc[header + 1 :]
            table = self._grid.where(self._grid != "")
        # A copy joins the columns into blocks, which makes a wide table quick.
        self._keep(table.copy(), [c.as_text(name).strip() for name in names], header)

    def _keep(self, table: pd.DataFrame, names: list[str], header: int) -> None:
        """Name the columns, drop what is empty, and refuse rows of another length."""
        names, filled = names + [""] * (table.shape[1] - len(names)), table.notna().to_numpy()
        last, rows = max(i for i, name in enumerate(names) if name), filled.any(axis=1)
        if not rows.all():  # a row of NA is still a row
            rows |= (self._written() != "").any(axis=1).to_numpy()
        ragged = filled[:, last + 1 :].any(axis=1)
        if self._separator == SPACES and not filled[rows, last].all():
            ragged |= (self._written([last])[last] == "").to_numpy() & (filled.sum(axis=1) > 1)
        if ragged.any():
            raise ValueError(
                f"Row {table.index[ragged][0]} does not have as many cells as the header "
                f"in row {header}. Name every column, quote text that holds the separator, and "
                "mark blanks NA."
            )
        used = [i for i, is_filled in enumerate(filled.any(axis=0)) if names[i] or is_filled]
        self.columns = [names[i] or f"column {i + 1}" for i in used]
        if repeated := pd.Index(self.columns)[pd.Index(self.columns).duplicated()].tolist():
            raise ValueError(f"The column names {repeated} appear more than once. Rename them.")
        if not rows.any():
            raise ValueError("The file needs a header, at least one row and at least two columns.")
        self._positions = dict(zip(self.columns, used, strict=True))
        table = table if len(used) == table.shape[1] else table[used]
        self._parsed = (table if rows.all() else table[rows]).set_axis(self.columns, axis=1)
        self.rows = self._parsed.index

    def _written(self, positions: list[int] | None = None) -> pd.DataFrame:
        if not self._file:
            return self._grid if positions is None else self._grid[positions]
        return self._file.parse(dtype=object, na_filter=False, usecols=positions).fillna("")

    def _columns(self, names: list[str], rows: pd.Index) -> dict[str, c.Column]:
        positions = [self._positions[name] for name in names]
        written = self._written(positions).loc[rows] if names else {}
        return {name: c.Column(name, written[i]) for name, i in zip(names, positions, strict=True)}

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Every cell as it was written."""
        written = self._written().loc[self.rows, list(self._positions.values())]
        return written.set_axis(self.columns, axis=1)

    def _values(self, names: list[str], rows: pd.Index) -> pd.DataFrame:
        """Turn each column that holds only numbers, in those rows, into numbers."""
        table = self._parsed if names == self.columns else self._parsed[names]
        table = table if len(rows) == len(table) else table.loc[rows]
        plain = [name for name, kind in table.dtypes.items() if kind.kind in "if"]
        numbers = (table if plain == names else table[plain]).to_numpy(float)
        # pandas drops the zeros of 007, rounds long ids, and takes the word inf for a number.
        doubtful = (np.abs(numbers) >= c.EXACT).any(axis=0)
        if self._file and re.search(
            f'0(?<=[\\s"{self._separator}]0)[0-9]'.encode(), self._file.content
        ):
            doubtful |= ~(np.floor(numbers) < numbers).any(axis=0)
        trusted, other = set(np.compress(~doubtful, plain)), ",.".replace(self._mark, "")
        columns = self._columns([name for name in names if name not in trusted], rows)
        if trusted and any(
            other in e.possible_marks(self._decimal) and e.row_with(other) for e in columns.values()
        ):
            columns = self._columns(
                names, rows
            )  # the mark is in doubt, and any column may settle it
        marks = {name: each.possible_marks(self._decimal) for name, each in columns.items()}
        settled = "".join({each for each in marks.values() if len(each) == 1})
        closer = {}
        for name, column in columns.items():
            if len(marks[name]) > 1 and len(settled) != 1 and (row := column.row_with(other)):
                raise ValueError(
                    f"In row {row} of {name!r}, {column.cells[row]} could have decimals or "
                    "thousands. Choose the decimal mark (decimal='.' or ','), or remove "
                    "thousands marks."
                )
            usual = settled if len(settled) == 1 else self._mark
            closer[name] = column.converted(usual if len(marks[name]) > 1 else marks[name])
        if closer:
            table = pd.DataFrame({n: closer[n] if n in closer else table[n] for n in names})
        return _whole_as_int(table)

    def _named(self, wanted: Any) -> list[str]:
        return (
            [wanted]
            if wanted in self._positions
            else [n for n in self.columns if same_name(n, wanted)]
        )

    def known(self, target: str) -> tuple[pd.DataFrame, pd.Series]:
        """Give X and y for the rows that have a target.

        Parameters
        ----------
        target : str
            The column to predict. Letter case and spaces do not matter.

        Returns
        -------
        X : DataFrame
            The other columns. Numbers become numbers, and text stays text.
        y : Series
        """
        if len(matches := self._named(target)) != 1:
            raise ValueError(f"{target!r} must name exactly one of the columns: {self.columns}.")
        [name] = matches
        column = self._parsed[name].dropna()
        rows = (
            column if column.dtype.kind in "if" else c.Column(name, column).as_text().dropna()
        ).index
        if rows.empty:
            raise ValueError(f"The target {name!r} is empty in every row. Pick another column.")
        table = self._values(self.columns, rows)
        self._require_numbers(table[[name]], "The target", "pick another column")
        for note in missing_code_notes(table):
            warnings.warn(note, stacklevel=2)
        y = table[name]
        adds_up = len(y) > 3 and y.iloc[-1] and np.isclose(y.iloc[-1], y.iloc[:-1].sum(), 1e-4, 0)
        if adds_up or str(self._parsed.loc[rows[-1]].iloc[0]).casefold().rstrip(":") in _TOTALS:
            warnings.warn(f"Row {rows[-1]} looks like a total. If so, delete it.", stacklevel=2)
        return table.drop(columns=name), y

    def features_for(self, ecm: Any) -> pd.DataFrame:
        """Give every row, in the columns that a model was fitted on. They are matched by name.

        Parameters
        ----------
        ecm : EmpiricalConfidenceRegressor
            Fitted on a DataFrame, such as one from `known`.

        Returns
        -------
        DataFrame
            A column that was text in training is text here, even if it looks like numbers.
        """
        wanted = ecm._columns
        if not wanted:
            raise ValueError("The model was fitted without column names. Fit it on a DataFrame.")
        if missing := [name for name in wanted if len(self._named(name)) != 1]:
            raise ValueError(f"The file lacks the columns {missing}. It has {self.columns}.")
        names, rows = [self._named(name)[0] for name in wanted], self.rows
        text = [names[i] for i in ecm._model.standardiser.encoder.text]
        table = self._values([name for name in names if name not in text], rows)
        self._require_numbers(table, "As in training, the column", "delete their rows")
        for name, column in self._columns(text, rows).items():
            table[name] = column.as_text().astype(object)
        return table[names].set_axis(wanted, axis=1)

    def _require_numbers(self, table: pd.DataFrame, role: str, cure: str) -> None:
        for name in table.select_dtypes(exclude="number"):
            column = self._columns([name], table.index)[name]
            row = column.odd_row() or max(column.text, key=lambda n: column.text[n].startswith("0"))
            raise ValueError(
                f"{role} {name!r} must be numbers, but row {row} holds {column.cells[row]!r}. "
                f"Correct such cells, or {cure}."
            )

    def save_with(self, added: pd.DataFrame, path: str | PathLike[str]) -> Path:
        """Save the table as it was written, with more columns on its right.

        Parameters
        ----------
        added : DataFrame
            On the file's row numbers. Its names get the prefix ``ecm_``, twice if that is taken.
        path : path
            As for `save_table`. A CSV file keeps the original's separator and decimal mark.

        Returns
        -------
        Path
            The file that was written.
        """
        table = self.cells.copy()
        if not added.index.is_unique or not added.index.isin(table.index).all():
            raise ValueError(
                "Each added row needs its own row number, as `features_for` gives them."
            )
        added = added.add_prefix("ecm_")
        while set(added) & set(self.columns):
            added = added.add_prefix("ecm_")
        if self._file and Path(path).suffix.lower() == ".xlsx":
            with warnings.catch_warnings(action="ignore"):  # they were given on reading
                numbers = self._values(self.columns, table.index).select_dtypes("number")
            table[numbers.columns] = numbers.astype(object).where(numbers.notna(), table)
        spelling = self._mark
        if not self._decimal and self._separator != ",":
            sample = [e for e in self.cells[:SAMPLE_LINES].to_numpy().flat if c.is_number(e)]
            spelling = max(spelling + ".,", key=lambda mark: sum(mark in e for e in sample))
        separator = "\t" if self._separator == SPACES else self._separator
        return save_dialect(table.join(added), path, separator, spelling)


def _whole_as_int(table: pd.DataFrame) -> pd.DataFrame:
    """A blank in a row that is left out must not turn whole numbers into floats."""
    floats = table.select_dtypes(float)
    first = floats[:3].to_numpy()
    floats = floats.loc[:, (np.floor(first) == first).all(axis=0)]
    numbers = floats.to_numpy()
    whole = ((np.floor(numbers) == numbers) & (np.abs(numbers) < c.EXACT)).all(axis=0)
    return table.astype(dict.fromkeys(floats.columns[whole], "int64")) if whole.any() else table
