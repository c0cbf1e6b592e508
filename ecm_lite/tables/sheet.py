"""A user's table. Its cells stay as they were written, and values are made only for the model."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ecm_lite.tables import report
from ecm_lite.tables.columns import EXACT, as_text
from ecm_lite.tables.copying import copy_with
from ecm_lite.tables.layout import same_name
from ecm_lite.tables.parsing import OURS, Parsed
from ecm_lite.tables.writing import checked_suffix, write_new


class Sheet:
    """A table from `read_sheet`. Every frame that it gives has the file's row numbers as index.

    Attributes
    ----------
    columns : list of str
        The column names.
    rows : Index
        The number in the file of each row of data.
    set_aside : list of int
        The numbers of the totals and notes between those rows.
    changes : list of str
        The report's lines on what was guessed or left out.
    """

    def __init__(self, content: bytes, **overrules: Any) -> None:
        self._parsed = parsed = Parsed(content, **overrules)
        self.columns, self.rows = list(parsed.positions), parsed.rows
        self.set_aside, self.changes = parsed.set_aside, report.changes(parsed)
        self._findings = report.findings(parsed)

    @property
    def report(self) -> str:
        """What was decided about the file, and the argument that overrules each decision."""
        return "\n".join(self._findings + self.changes)

    def __repr__(self) -> str:
        return self.report

    @property
    def cells(self) -> pd.DataFrame:
        """Every cell of the rows of data, as it was written."""
        return self._parsed.cells

    def known(self, target: str) -> tuple[pd.DataFrame, pd.Series]:
        """Give X and y for the rows that have a target. Case and spaces in its name are ignored."""
        name, columns = self._parsed.named(target), self._parsed.columns
        y = columns[name].settled()
        has_target = ~pd.isna(y)
        if not has_target.any():
            raise ValueError(f"The target {name!r} is empty in every row. Pick another column.")
        if columns[name].kind != "number":
            raise ValueError(
                f"The target {name!r} must be numbers, but row {self.rows[has_target][0]} holds "
                f"{as_text(y[has_target][0])!r}. Pick another column, or overrule with types=."
            )
        names = [each for each in columns if each == name or each not in self._parsed.ours]
        values = {each: _whole_as_int(columns[each].settled()[has_target]) for each in names}
        table = pd.DataFrame(values, self.rows[has_target]).infer_objects()
        return table.drop(columns=name), table[name]

    def features_for(self, ecm: Any) -> pd.DataFrame:
        """Give every row of data, in the columns and with the types that an ECM was fitted on."""
        layout, parsed = getattr(ecm, "layout_", None), self._parsed
        if layout is None or not (wanted := layout.names):
            raise ValueError("The model has no column names. Fit it on a DataFrame first.")
        if lacking := [n for n in wanted if not any(same_name(n, e) for e in self.columns)]:
            raise ValueError(f"The file lacks the columns {lacking}. It has {self.columns}.")
        encoder, values = layout.standardiser.encoder, {}
        for i, name in enumerate(wanted):
            trained = "f" if layout.rows is None else layout.training(i).dtype.kind
            kind = {"M": "date", "b": "text"}.get(trained, "number")
            if i in encoder.text or (i in encoder.horizons and trained != "M"):
                kind = "text"
            # Among whole numbers, 12.500 is in doubt even in a file with commas between its cells.
            habits = parsed.habits._replace(has_dots=parsed.habits.has_dots and trained != "i")
            values[name] = parsed.read(parsed.named(name), kind, habits).settled()
            if i in encoder.text and i not in encoder.ids:
                values[name] = _spelt_as(encoder.categories[i].index, values[name])
        table = pd.DataFrame(values, self.rows)
        typed = layout.typed(table)
        return typed.mask(typed.isna() & table.notna(), table)  # `assess` names such a cell

    def save_with(self, added: pd.DataFrame, path: str | PathLike[str]) -> Path:
        """Save every line as it was written, with more columns on the right, and give the path.

        `added` is on the file's row numbers. Its names get the prefix ``ecm_``, twice if that is
        taken. `ecm_role` marks any rows that were set aside. `path` is as for `save_table`.
        """
        if not added.index.is_unique or not added.index.isin(self.rows).all():
            raise ValueError("Each added row needs its row number, as `features_for` gives it.")
        suffix = checked_suffix(path, self._parsed.file.suffix)
        added = added.astype(object)
        if self.set_aside:
            added = pd.concat([added, pd.DataFrame({"role": "set aside"}, self.set_aside)])
        added = added.add_prefix(OURS)
        while set(added) & set(self.columns):
            added = added.add_prefix(OURS)
        ours = dict(zip(added.index, added.to_numpy().tolist(), strict=True))
        ours[self._parsed.header] = list(added)
        return write_new(path, copy_with(self._parsed, ours, suffix))


def _spelt_as(categories: pd.Index, words: np.ndarray) -> np.ndarray:
    """Match words to known categories: a spreadsheet turns 01067 into 1067, and true into TRUE."""
    alike = {as_text(each).casefold().lstrip("0"): each for each in categories if each != ""}
    is_new = ~pd.Series(words).isin(categories).to_numpy() & ~pd.isna(words)
    spelt = words.copy()
    spelt[is_new] = [alike.get(each.casefold().lstrip("0"), each) for each in words[is_new]]
    return spelt


def _whole_as_int(values: np.ndarray) -> np.ndarray:
    """A blank in a row that is left out must not turn whole numbers into floats."""
    if values.dtype.kind != "f" or values[0] % 1 != 0:
        return values
    are_whole = np.all((values % 1 == 0) & (np.abs(values) < EXACT))
    return values.astype("int64") if are_whole else values
