"""Where the table stands in a file, and how large it may be."""

import re
from collections import Counter
from typing import Any

from ecm_lite.tables.columns import BLANKS
from ecm_lite.tables.dates import is_date
from ecm_lite.tables.numbers import is_number

MAX_BYTES, MAX_CELLS, SAMPLE_ROWS = 50_000_000, 25_000_000, 400
HEADER_CELLS = 50  # the first cells of each row are enough to find the header
Sample = dict[int, list[Any]]  # a file's first filled rows, under their numbers


def check_size(n_bytes: int = 0, n_cells: int = 0) -> None:
    """Refuse a file that is too large to read comfortably."""
    if n_bytes > MAX_BYTES or n_cells > MAX_CELLS:
        limits = f"{MAX_BYTES / 1e6:.0f} MB and {MAX_CELLS:,} cells"
        raise ValueError(f"The table is too large. The limit is {limits}. Save a part of it.")


def same_name(first: Any, second: Any) -> bool:
    """Compare column names, ignoring letter case and spaces."""
    return len({re.sub(r"[\s_]+", "_", str(n).strip().casefold()) for n in (first, second)}) == 1


def find_header(sample: Sample, target: str | None = None) -> int:
    """Find the row of column names. A known target settles it, if the names look like data."""
    found = _above_the_data(sample)
    for n in [found or 0, *reversed(sample)] if target else []:
        row = sample.get(n, [])
        if sum(cell != "" for cell in row) > 1 and any(same_name(cell, target) for cell in row):
            return n
    if found is None:
        raise ValueError("The file has no header. Add a row of column names, or pass header=.")
    return found


def _above_the_data(sample: Sample) -> int | None:
    """Take the fullest row of words above the first rows that look like most of the file."""
    rows = {n: [str(cell).strip() for cell in row[:HEADER_CELLS]] for n, row in sample.items()}
    known = {n: {i for i, cell in enumerate(row) if cell not in BLANKS} for n, row in rows.items()}
    words = {n: {i for i in known[n] if not _is_value(rows[n][i])} for n in rows}
    notes = {n for n in rows if rows[n][0].startswith("#")}
    body = [n for n in rows if n not in notes]
    body = body[len(body) // 2 :]
    filled = Counter(i for n in body for i in known[n])
    usual = sorted(i for i, count in filled.items() if count >= len(body) / 2)
    numeric = {i for i in usual if 2 * sum(i in words[n] for n in body) < filled[i]}
    # An exported index leaves the first name blank.
    full = [n for n in rows if known[n] >= set(usual[1:])]
    named, n_data = list[int](), 0
    for n in full:
        n_data = 0 if words[n] & numeric or n in notes else n_data + 1
        if n_data == 3 and (named or not numeric):
            break
        if 2 * len(words[n] & numeric) >= len(numeric) > 0 and rows[n] not in map(rows.get, named):
            named.append(n)

    def merit(n: int) -> tuple[int, int, int]:  # of two that are as good, the upper is a title
        fits = len(rows[n]) <= max(len(rows[each]) for each in body)
        return fits * len({rows[n][i] for i in words[n] & set(filled)}), n not in notes, n

    if not full or not body:
        return None
    if named and min(named) < body[0] + (len(rows) < 3):
        return max([n for n in named if n <= body[0]], key=merit)
    first = next((n for n in full if n not in notes), full[0])
    above_numbers = [rows[first][i] for i in known[first] & numeric]
    return first if all(re.fullmatch(r"(19|20)\d\d", e) for e in above_numbers) else None


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)
