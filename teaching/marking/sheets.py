"""The tables that the instructor edits, however a spreadsheet program saved them."""

import csv
from collections.abc import Iterable
from io import StringIO
from pathlib import Path
from typing import Any

import pandas as pd

from ecm_lite.tables.text import WESTERN, encoding_of, separator_of

Row = dict[str, str]


def read_rows(path: Path) -> list[Row]:
    """Read a CSV file, or a workbook of the same name if that was saved later."""
    book = path.with_suffix(".xlsx")
    if book.exists() and (book == path or not path.exists() or _is_later(book, path)):
        return pd.read_excel(book, dtype=str, keep_default_na=False).to_dict("records")
    if not path.exists():
        return []
    content = path.read_bytes()
    text = content.decode(encoding_of(content, WESTERN))
    header = text.partition("\n")[0]  # the other lines may be parts of a student's answer
    separator = separator_of([header])
    return list(csv.DictReader(StringIO(text, newline=""), delimiter=separator, restval=""))


def _is_later(first: Path, second: Path) -> bool:
    return first.stat().st_mtime_ns > second.stat().st_mtime_ns


def write_rows(
    path: Path, columns: list[str], rows: Iterable[dict[str, Any]], encoding: str = "utf-8-sig"
) -> None:
    """Write a CSV file. Excel needs the byte-order mark."""
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)


def require_closed(paths: Iterable[Path]) -> None:
    """On Windows, a file that is open in Excel cannot be written. Say so before any work."""
    for path in filter(Path.exists, paths):
        try:
            path.open("a").close()
        except PermissionError:
            raise SystemExit(f"{path.name} cannot be written. Close it, and run again.") from None


def number(text: str) -> float | None:
    """Read a mark with either decimal mark. A blank is None."""
    try:
        return float(text.replace(",", ".").replace("−", "-")) if text.strip() else None
    except ValueError:
        raise ValueError(f"{text!r} is not a number") from None


def student_named(text: str, students: Iterable[str]) -> str:
    """Find a student, though Excel may have dropped leading zeros or replaced letters by ?."""
    students = list(students)
    if text in students:
        return text
    spoilt = {each: each.encode("cp1252", "replace").decode("cp1252") for each in students}
    found = [each for each in students if spoilt[each].lstrip("0") == text.strip().lstrip("0")]
    if len(found) != 1:
        raise ValueError(f"{text!r} does not name exactly one student")
    return found[0]
