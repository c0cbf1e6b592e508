"""Decide which columns are numbers, and how the file writes them."""

import warnings

import pandas as pd

MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
_SPACED = " \u00a0\u202f'"  # other ways to mark thousands


def _pattern(decimal: str, thousands: str) -> str:
    whole = rf"(?:[1-9][0-9]{{0,2}}(?:[{thousands}{_SPACED}][0-9]{{3}})+|[0-9]+)"
    return rf"[-+−]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
# What a separator implies when nothing else settles a cell such as 1.234 or 1,234.
USUAL_DECIMAL = {";": ","}


def blank_out(rows: pd.DataFrame) -> pd.DataFrame:
    """Replace the spellings of "missing" with NaN."""
    return rows.mask(rows.map(lambda cell: str(cell).casefold() in MISSING))


def convert(rows: pd.DataFrame, separator: str, decimal: str | None) -> pd.DataFrame:
    """Turn each column that holds only numbers into numbers, and leave the rest as text."""
    text = {name: _text_cells(column) for name, column in rows.items()}
    marks = {name: _possible_marks(cells, decimal) for name, cells in text.items()}
    settled = {each[0] for each in marks.values() if len(each) == 1}
    columns = {}
    for name, column in rows.items():
        if not marks[name]:
            _warn_if_nearly_numeric(name, column)
            columns[name] = column.map(str, na_action="ignore").infer_objects()
            continue
        mark = marks[name][0]
        if len(marks[name]) > 1:
            mark = next(iter(settled)) if len(settled) == 1 else _usual(name, text[name], separator)
        plain = text[name].str.replace(f"[{',.'.replace(mark, '')}{_SPACED}]", "", regex=True)
        plain = plain.str.replace(mark, ".").str.replace("−", "-")
        values = column.astype(object).copy()
        values[plain.index] = plain.map(lambda cell: int(cell) if cell.isdigit() else float(cell))
        columns[name] = _as_numbers(values)
    return pd.DataFrame(columns)


def _as_numbers(values: pd.Series) -> pd.Series:
    numbers = values.astype(float)
    whole = (numbers % 1 == 0).all() and numbers.abs().max() < 2**63
    return values.astype("int64") if whole else numbers


def _text_cells(column: pd.Series) -> pd.Series:
    return column[[isinstance(cell, str) for cell in column]].astype(object)


def _possible_marks(cells: pd.Series, decimal: str | None) -> list[str]:
    """List the decimal marks under which every cell is a number. Codes such as 007 are not."""
    if cells.str.fullmatch(r"0[0-9]+").any():
        return []
    return [mark for mark in decimal or ".," if cells.str.fullmatch(PATTERNS[mark]).all()]


def _usual(name: str, cells: pd.Series, separator: str) -> str:
    mark = USUAL_DECIMAL.get(separator, ".")
    doubtful = cells[cells.str.contains(",.".replace(mark, ""), regex=False)]
    if len(doubtful):
        raise ValueError(
            f"In row {doubtful.index[0]} of {name!r}, {doubtful.iloc[0]} could have decimals or "
            "thousands. Choose the decimal mark (decimal='.' or ','), or remove thousands marks."
        )
    return mark


def odd_cell(column: pd.Series) -> str:
    """Point to the cell that keeps a column from being numbers."""
    cells = _text_cells(column)
    misfits = [cells[~cells.str.fullmatch(each).astype(bool)] for each in PATTERNS.values()]
    odd = min(misfits, key=len)
    odd = odd if len(odd) else cells[cells.str.match(r"0[0-9]|.*[.,]").astype(bool)]
    return f"row {odd.index[0]} holds {odd.iloc[0]!r}"


def _warn_if_nearly_numeric(name: str, column: pd.Series) -> None:
    cells = column.dropna().map(str)
    nearly = cells.str.fullmatch(r"[-(]?[$€£]? ?-?[0-9][0-9., ]*(?:[%$€£)]|\s\S{1,4})?")
    if nearly.mean() > 0.5 and not cells.str.fullmatch("[0-9]+").all():
        warnings.warn(
            f"The column {name!r} looks numeric but stays text, because {odd_cell(column)}. "
            "Correct such cells if it should be numbers.",
            stacklevel=2,
        )
