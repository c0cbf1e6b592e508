"""The two files that go back to Canvas or Moodle: the marks, and the feedback pages."""

import csv
import math
import re
from collections.abc import Iterable
from io import BytesIO, StringIO
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import nbformat
import pandas as pd

from ecm_lite.tables.text import WESTERN, encoding_of, separator_of
from marking.collecting import CANVAS, MOODLE
from marking.pages import page

Row = dict[str, str]
MOODLE_COLUMNS = ["Identifier", "Grade", "Last modified (grade)"]


def read_rows(path: Path) -> list[Row]:
    """Read a table as a spreadsheet program saved it."""
    if path.suffix == ".xlsx":
        return pd.read_excel(path, dtype=str, keep_default_na=False).to_dict("records")
    content = path.read_bytes()
    text = content.decode(encoding_of(content, WESTERN), errors="replace")
    separator = separator_of([text.partition("\n")[0]])  # the other lines may be parts of a cell
    return list(csv.DictReader(StringIO(text, newline=""), delimiter=separator, restval=""))


def number(text: str) -> float | None:
    """Read a mark with either decimal mark. A blank is None."""
    if not re.fullmatch(r"\s*([-+−]?\d{1,6}([.,]\d*)?|[-+−]?[.,]\d+)?\s*", text):
        raise ValueError(f"{text!r} is not a number")
    return float(text.replace(",", ".").replace("−", "-")) if text.strip() else None


def platform_of(export: list[Row]) -> str:
    """Recognise Canvas's gradebook export, or Moodle's grading worksheet."""
    columns = set(export[0]) if export else set()
    if columns >= {"ID", "Section"}:
        return "canvas"
    if columns >= set(MOODLE_COLUMNS):
        return "moodle"
    raise SystemExit(
        "The gradebook must be Canvas's export, with the columns ID and Section, or Moodle's "
        f"grading worksheet, with the columns {MOODLE_COLUMNS}. Download it in English."
    )


def id_of(row: Row) -> str:
    """Give the platform's number for a row of an export. It is blank if the row is no student."""
    return re.sub(r"\D", "", row.get("Identifier", row.get("ID", "")))


def name_of(row: Row) -> str:
    """Give the student's name in a row of an export."""
    return row.get("Full name") or row.get("Student") or row.get("LastName") or ""


def canvas_column(export: list[Row], week: str, chosen: str | None) -> str:
    """Find the assignment's column, such as "Week 1 (5012)"."""
    assignments = [name for name in export[0] if re.search(r"\(\d+\)$", name or "")]
    pattern = (re.escape(chosen) if chosen else week.replace("week", r"week\W*")) + r"(?!\d)"
    found = [name for name in assignments if re.search(pattern, name, re.I)]
    if len(found) != 1:
        raise SystemExit(f"Which column is {week}? Pass --column with one of: {assignments}")
    return found[0]


def marks_file(export: list[Row], column: str, shares: dict[str, float]) -> bytes:
    """Scale each share of the marks, by the platform's number. A ValueError names any obstacle."""
    is_moodle = platform_of(export) == "moodle"
    names = list(export[0])
    columns = MOODLE_COLUMNS if is_moodle else [*names[: names.index("Section") + 1], column]
    points = next((row for row in export if "Points Possible" in name_of(row)), {})
    written = [points] if points else []
    for row in (row for row in export if id_of(row) in shares):
        share, lower = shares[id_of(row)], {str(name).lower(): cell for name, cell in row.items()}
        if row.get(column, "").strip().upper() == "EX":
            print(f"No mark for upload: {name_of(row)} is excused.")
            continue
        most = _maximum(lower.get("maximum grade", "") if is_moodle else points.get(column, ""))
        if is_moodle and lower.get("grade can be changed") == "No":
            raise ValueError(
                f"{name_of(row)}'s grade is locked. Unlock it, and download the worksheet again."
            )
        if is_moodle and not 0 <= share <= 1:
            raise ValueError(
                f"Moodle would skip {name_of(row)}'s mark of {share:.0%}. Change the adjustment."
            )
        mark = f"{share * most:.2f}"
        if is_moodle and mark == "0.00":
            print(f"Moodle does not import a mark of 0. Type it in for {name_of(row)}.")
        # Moodle skips a row that it changed after this date, and a feedback file changes it.
        written.append(
            row | ({"Grade": mark, MOODLE_COLUMNS[2]: "now"} if is_moodle else {column: mark})
        )
    writer = csv.DictWriter(text := StringIO(), columns, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(written)
    return text.getvalue().encode()


def _maximum(cell: str) -> float:
    try:
        most = number(cell) or 0
    except ValueError:
        most = math.nan
    if not most > 0:
        cure = "Grade the assignment in points, above 0, and download the gradebook again."
        raise ValueError(f"The marks cannot be scaled to a maximum of {cell!r}. {cure}")
    return most


def feedback_file(week: str, path: str, blocks: list[str]) -> tuple[str, bytes] | None:
    """Give the name and content of the feedback on a file, if the platform can return any.

    Canvas gives it the name of the student's own file, so it must be a file of that kind.
    """
    html, suffix = page(week, blocks).encode(), PurePosixPath(path).suffix.lower()
    if match := MOODLE.search(path):
        return f"student_{match['id']}_assignsubmission_file_{week}-feedback.html", html
    match = CANVAS.search(path)
    if not match or not (attachment := re.match(r"_(\d+)_", path[match.end("id") :])):
        return None
    cells = [nbformat.v4.new_markdown_cell(e, id=f"part-{i}") for i, e in enumerate(blocks)]
    notebook = nbformat.writes(nbformat.v4.new_notebook(cells=cells)).encode()
    kinds = {".ipynb": notebook, ".html": html, ".zip": zipped([(f"{week}-feedback.html", html)])}
    kinds |= dict.fromkeys([".txt", ".json"] if ".ipynb" in path.lower() else [], notebook)
    # Canvas takes the first two numbers in a name, so the student's own name is left out.
    name = f"student_{match['id']}_{attachment[1]}_feedback{suffix}"
    return (name, kinds[suffix]) if suffix in kinds else None


def zipped(files: Iterable[tuple[str, Any]]) -> bytes:
    """Make a zip of some names and contents."""
    with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, data in files:
            archive.writestr(name, data)
    return content.getvalue()
