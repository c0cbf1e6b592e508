"""Say what was decided about a file, and which argument overrules each decision."""

from typing import Any

import numpy as np

from ecm_lite.tables.columns import as_text
from ecm_lite.tables.parsing import Parsed

MAX_LISTED = 10


def findings(parsed: Parsed) -> list[str]:
    """List the decisions that leave nothing out."""
    rows = len(parsed.rows)
    lines = [f"Read {rows} rows under the names in row {parsed.header} (header=)."]
    for kind, words in {"date": "dates", "text": "text"}.items():
        if names := [name for name, column in parsed.columns.items() if column.kind == kind]:
            lines.append(f"Read {names} as {words} (types=).")
    if parsed.ours:
        lines.append(f"{parsed.ours} are our own columns, and no features (types=).")
    return lines


def changes(parsed: Parsed) -> list[str]:
    """List what was guessed or left out."""
    lines = list(parsed.file.notes)
    if parsed.set_aside:
        lines.append(f"Set aside {listed(parsed.set_aside)}, as totals or notes (set_aside=).")
    for name, column in parsed.columns.items():
        if column.strays is not None and len(column.strays):
            words = ", ".join(repr(as_text(each)[:30]) for each in column.strays.unique()[:3])
            rows = listed(column.strays.index)
            lines.append(f"{name!r} is missing in {rows}: no {column.kind}, but {words} (types=).")
        if column.codes and (is_code := np.isin(column.values, column.codes)).any():
            rows, code = listed(parsed.rows[is_code]), column.values[is_code][0]
            lines.append(f"{name!r} is missing in {rows}: the code {code:g} (missing=).")
    return lines


def listed(rows: Any) -> str:
    """Count some rows, and give the numbers of the first ones."""
    numbers = ", ".join(map(str, rows[:MAX_LISTED])) + ", ..." * (len(rows) > MAX_LISTED)
    return f"row {numbers}" if len(rows) == 1 else f"{len(rows)} rows ({numbers})"
