"""From a file's bytes to a header, and the cells below it."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from io import BytesIO, StringIO
from itertools import islice
from typing import Any
from zipfile import BadZipFile, ZipFile

import openpyxl
import pandas as pd
from bs4 import UnicodeDammit

from ecm_lite.tables.columns import is_number

MAX_BYTES, MAX_CELLS = 50_000_000, 25_000_000
SEPARATORS, SPACES = ("\t", ";", ",", "|"), " "
SAMPLE_LINES, SAMPLE_CELLS = 200, 50
Sample = dict[int, list[Any]]  # the first rows that are not empty, by row number


def check_size(n_bytes: int = 0, n_cells: int = 0) -> None:
    """Refuse a file that is too large to read comfortably."""
    if n_bytes > MAX_BYTES or n_cells > MAX_CELLS:
        raise ValueError(
            f"The table is too large. The limit is {MAX_BYTES / 1e6:.0f} MB (unpacked, for xlsx) "
            f"and {MAX_CELLS:,} cells. Save a part of it, or read it with pandas."
        )


def same_name(first: Any, second: Any) -> bool:
    """Compare column names, ignoring letter case and spaces."""
    return len({re.sub(r"[\s_]+", "_", str(n).strip().casefold()) for n in (first, second)}) == 1


def find_header(sample: Sample, target: str | None) -> int:
    """Give the number of the row of column names, below any title."""
    filled = {
        n: {i for i, cell in enumerate(row) if str(cell).strip()} for n, row in sample.items()
    }
    counts = Counter(i for each in filled.values() for i in each)
    usual = sorted(i for i, count in counts.items() if count >= len(sample) / 2)
    wide = [n for n in sample if len(filled[n]) > max(1, len(usual) / 2)]
    if len(sample) < 2 or not wide:
        raise ValueError("The file needs a header, at least one row and at least two columns.")
    # An exported index leaves the first name blank.
    header = next((n for n in wide if filled[n] >= set(usual[1:])), wide[0])
    for n in wide if target else ():
        if any(same_name(cell, target) for cell in sample[n] if n <= header or not is_number(cell)):
            return n
    below = next((sample[n] for n in wide if n > header), [])
    above_numbers = [
        str(a) for a, b in zip(sample[header], below, strict=False) if a and is_number(b)
    ]
    if all(map(is_number, above_numbers)) and not all(map(_is_year, above_numbers)):
        raise ValueError(f"The file has no header. Put a row of column names above row {header}.")
    return header


def _is_year(name: str) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d", name))


def read_workbook(content: bytes) -> pd.DataFrame:
    """Read the first sheet with data. Only filled cells are kept, since one may be far away."""
    try:
        check_size(sum(part.file_size for part in ZipFile(BytesIO(content)).infolist()))
        book = openpyxl.load_workbook(BytesIO(content), read_only=True, data_only=True)
        sheets = {sheet.title: rows for sheet in book.worksheets if (rows := _filled(sheet))}
    except (BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise ValueError("This is no readable xlsx file. Save it again as xlsx or CSV.") from error
    if len(names := list(sheets)) > 1:
        warnings.warn(f"Read the sheet {names[0]!r} only, and not {names[1:]}.", stacklevel=2)
    rows = next(iter(sheets.values()), {})
    columns = sorted({i for row in rows.values() for i in row})
    check_size(n_cells=len(rows) * len(columns))
    grid = [[row.get(i, "") for i in columns] for row in rows.values()]
    return pd.DataFrame(grid, index=list(rows), dtype=object)


def _filled(sheet: Any) -> dict[int, dict[int, Any]]:
    sheet.reset_dimensions()
    rows, n_cells = {}, 0
    for n, row in enumerate(sheet.values, 1):
        check_size(n_cells=(n_cells := n_cells + len(row)))
        if cells := {i: c for i, c in enumerate(row) if c is not None and str(c).strip()}:
            rows[n] = cells
    return rows


@dataclass
class TextFile:
    """A delimited file, which pandas parses as often as it is asked."""

    content: bytes
    target: str | None

    def __post_init__(self) -> None:
        text = UnicodeDammit(self.content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
        if not text or "\0" in text or text.isspace():
            raise ValueError(
                "The file is empty or not a text table. Save it as CSV (UTF-8) or xlsx."
            )
        self.content = text.rstrip().encode().replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        self.n_lines = self.content.count(b"\n") + 1
        head = [line.decode() for line in islice(BytesIO(self.content), 25 * SAMPLE_LINES)]
        # A header too may start with #, but then it is alone, or names the target.
        n_comments = next((i for i, line in enumerate(head) if line.lstrip()[:1] not in "#"), 0)
        last = re.split(r"[\t;,|\n]", head[n_comments - 1].lstrip("# "))
        n_comments -= n_comments == 1 or any(same_name(each, self.target) for each in last)
        head[: max(n_comments, 0)] = ["\n"] * n_comments
        self.separator = _separator(list(islice(filter(str.strip, head), SAMPLE_LINES)))
        filled = ((n, row) for n, row in self._rows(head) if any(map(str.strip, row)))
        sample = dict(islice(filled, SAMPLE_LINES))
        self.header = find_header({n: row[:SAMPLE_CELLS] for n, row in sample.items()}, self.target)
        self.names, self.width = sample[self.header], max(map(len, sample.values()))

    def parse(self, **options: Any) -> pd.DataFrame:
        """Read the rows below the header, under their row numbers."""
        check_size(n_cells=self.width * self.n_lines)
        stream = BytesIO(self.content)
        list(islice(stream, self.header - 1))  # a title may hold a stray quote
        try:
            table = pd.read_csv(
                stream,
                sep=r"\s+" if self.separator == SPACES else self.separator,
                names=range(self.width),
                skiprows=1,
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                low_memory=False,
                **options,
            )
        except pd.errors.ParserError as error:
            if (widest := max(len(row) for _, row in self._all_rows())) > self.width:
                self.width = widest
                return self.parse(**options)
            raise ValueError(
                f"The file is malformed ({error}). Look for an unclosed quote."
            ) from error
        if len(table) < self.n_lines - self.header:
            self._refuse_swallowed_rows()
        return table.set_axis(range(self.header + 1, self.header + 1 + len(table)))

    def _refuse_swallowed_rows(self) -> None:
        """A quoted cell may span lines, but not lines that are each a whole row of their own."""
        lines, starts = self.content.decode().split("\n"), [n for n, _ in self._all_rows()]
        for start, end in zip(starts, [*starts[1:], len(lines) + 1], strict=True):
            rows = _split(
                (line.replace('"', "x") for line in lines[start - 1 : end - 1]), self.separator
            )
            whole = [len(row) == len(self.names) and any(map(is_number, row)) for row in rows]
            if len(whole) > 1 and whole[0] and whole[-1]:
                raise ValueError(
                    f"A quote opens in row {start} and closes in row {end - 1}, which would hide "
                    'the rows between. Remove it, or write a lone quote as """".'
                )

    def _all_rows(self) -> Iterable[tuple[int, list[str]]]:
        return self._rows(StringIO(self.content.decode()))

    def _rows(self, lines: Iterable[str]) -> Iterable[tuple[int, list[str]]]:
        reader, start = _split(lines, self.separator), 1
        try:
            for row in reader:
                yield start, row
                start = reader.line_num + 1
        except csv.Error as error:
            raise ValueError(f"Row {start} is malformed. Look for an unclosed quote.") from error


def _split(lines: Iterable[str], separator: str) -> Any:
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(sample: list[str]) -> str:
    """Choose the separator that splits the most lines into one same number of cells."""

    def fit(separator: str) -> tuple[int, int]:
        rows: list[list[str]] = [next(_split([line[:100_000]], separator), []) for line in sample]
        agreeing = max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
        return agreeing, sum(is_number(c) for row in rows[-5:] for c in row[:SAMPLE_CELLS])

    fits = {each: fit(each) for each in (*SEPARATORS, SPACES)}
    best = max(SEPARATORS, key=lambda each: fits[each][0])
    # Text holds spaces too, so they win only if they set as many numbers apart.
    by_spaces = fits[SPACES] > fits[best] and fits[SPACES][1] >= fits[best][1]
    return SPACES if by_spaces else best
