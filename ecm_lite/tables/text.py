"""A delimited text file: its separator, its first rows, and its cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from io import BytesIO, StringIO
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit

from ecm_lite.tables.columns import is_number
from ecm_lite.tables.layout import SAMPLE_ROWS, check_size

SEPARATORS, SPACES = ("\t", ";", ",", "|"), " "


class TextFile:
    """A file that pandas parses as often as it is asked. `sample` has its first filled rows."""

    def __init__(self, content: bytes) -> None:
        text = decoded(content)
        if not text or "\0" in text or text.isspace():
            raise ValueError("The file is empty or not a table. Save it as CSV (UTF-8) or xlsx.")
        content = text.encode().replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        head = [line.decode() for line in islice(BytesIO(content), 25 * SAMPLE_ROWS)]
        lines = [line for line in head if line.strip() and not line.startswith("#")]
        self.separator = separator_of(lines[:SAMPLE_ROWS])
        self.content = content.rstrip(f"\n{self.separator}".encode())  # however many empty rows
        self.n_lines = self.content.count(b"\n") + 1
        # Spaces before a cell are part of it, unless they would hide a quote.
        self._skips_spaces = self.separator == SPACES or f'{self.separator} "' in text
        filled = ((n, row) for n, row in self._rows(head) if any(map(str.strip, row)))
        self.sample = dict(islice(filled, SAMPLE_ROWS))

    def below(self, header: int, width: int = 0, **options: Any) -> pd.DataFrame:
        """Read the rows below the header, under their row numbers."""
        width = width or max(len(row) for n, row in self.sample.items() if n >= header)
        check_size(n_cells=width * self.n_lines)
        stream = BytesIO(self.content)
        list(islice(stream, header - 1))  # a title may hold a stray quote
        sep = r"\s+" if self.separator == SPACES else self.separator
        options |= {"skip_blank_lines": False, "keep_default_na": False, "low_memory": False}
        options["skipinitialspace"] = self._skips_spaces
        try:
            table = pd.read_csv(stream, sep=sep, names=range(width), skiprows=1, **options)
        except pd.errors.ParserError as error:
            if (widest := max(len(row) for _, row in self._rows())) > width:
                return self.below(header, widest, **options)
            raise ValueError(
                f"The file is malformed ({error}). Look for an unclosed quote."
            ) from error
        if len(table) < self.n_lines - header:
            self._refuse_swallowed_rows(len(self.sample[header]))
        return table.set_axis(range(header + 1, header + 1 + len(table)))

    def has_codes(self) -> bool:
        """Say whether any cell starts like 007, whose zeros pandas would drop."""
        codes = np.frombuffer(self.content, np.uint8)
        is_zero_and_digit = (codes[1:-1] == ord("0")) & (codes[2:] - ord("0") < 10)
        before = set(codes[:-2][is_zero_and_digit].tobytes())
        return not before.isdisjoint(f'\n\t "{self.separator}'.encode())

    def _refuse_swallowed_rows(self, width: int) -> None:
        """A quoted cell may span lines, but not lines that are each a whole row of their own."""
        lines = self.content.decode().replace('"', "x").split("\n")
        starts = [n for n, _ in self._rows()]
        for start, end in zip(starts, [*starts[1:], len(lines) + 1], strict=True):
            rows = _split(lines[start - 1 : end - 1], self.separator)
            whole = [len(row) == width and any(map(is_number, row)) for row in rows]
            if len(whole) > 1 and whole[0] and whole[-1]:
                raise ValueError(
                    f"A quote opens in row {start} and closes in row {end - 1}, which would hide "
                    'the rows between. Remove it, or write a lone quote as """".'
                )

    def _rows(self, lines: Iterable[str] = ()) -> Iterable[tuple[int, list[str]]]:
        reader, start = _split(lines or StringIO(self.content.decode()), self.separator), 1
        try:
            for row in reader:
                yield start, row
                start = reader.line_num + 1
        except csv.Error as error:
            raise ValueError(f"Row {start} is malformed. Look for an unclosed quote.") from error


def _split(lines: Iterable[str], separator: str) -> Any:
    if separator == SPACES:  # the # before a header is no column
        lines = (re.sub(r"^#\s", "", line).replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def decoded(content: bytes) -> str:
    """Read text in whichever encoding a spreadsheet program saved it."""
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def separator_of(lines: list[str]) -> str:
    """Choose the separator that splits the most lines into one same number of cells."""
    if len(lines) == 1:  # a header alone has no line to agree with
        return max(SEPARATORS, key=lines[0].count)
    if lines[1:] and not re.search("[,;|\t]", lines[0]) and all(map(is_number, lines[1:])):
        return ";"  # one column, whose commas are parts of its numbers

    def fit(separator: str) -> tuple[int, int]:
        rows: list[list[str]] = [next(_split([line[:100_000]], separator), []) for line in lines]
        agreeing = max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
        return agreeing, sum(is_number(cell) for row in rows[-5:] for cell in row[:50])

    fits = {each: fit(each) for each in (*SEPARATORS, SPACES)}
    best = max(SEPARATORS, key=lambda each: fits[each][0])
    # Text holds spaces too, so they win only if they set as many numbers apart.
    by_spaces = fits[SPACES] > fits[best] and fits[SPACES][1] >= max(fits[best][1], 1)
    return SPACES if by_spaces else best
