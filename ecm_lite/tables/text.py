"""A delimited text file: its separator, its first rows, and its cells."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from io import BytesIO, StringIO
from itertools import islice
from typing import Any

import chardet
import numpy as np
import pandas as pd

from ecm_lite.tables.columns import BLANKS, EXACT
from ecm_lite.tables.layout import SAMPLE_ROWS, check_size
from ecm_lite.tables.numbers import are_labels, is_number, number_in

SEPARATORS, SPACES = ("\t", ";", "|", ","), " "
WESTERN = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
# What spreadsheet programs write. Each further encoding makes a wrong guess more likely.
ENCODINGS = (*WESTERN, "cp1250", "cp1251", "cp1253", "cp932", "gb18030", "cp949")
# Before 3.1, pandas' parser can miss a number's last bit, which is enough to change a forest.
_IS_OLD = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACTLY: dict[str, Any] = {"float_precision": "round_trip"} if _IS_OLD else {}


def encoding_of(content: bytes, among: Sequence[str] = ENCODINGS) -> str:
    """Name the encoding in which a spreadsheet program saved some text."""
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=among)
    return found["encoding"] or "utf-8"


class TextFile:
    """A file that pandas parses as often as it is asked. `sample` has its first filled rows."""

    suffix = ".xlsx"  # of a workbook that is made from it

    def __init__(self, content: bytes, encoding: str | None, separator: str | None) -> None:
        encoding = encoding or encoding_of(content)
        try:
            text = content.decode(encoding).removeprefix("\ufeff")
        except (UnicodeError, LookupError) as error:
            raise ValueError(
                f"The file is not text in {encoding}. Save it as CSV (UTF-8) or xlsx, or pass "
                "its encoding, such as encoding='cp1250'."
            ) from error
        if not text or "\0" in text or text.isspace():
            raise ValueError("The file is empty or not a table. Save it as CSV (UTF-8) or xlsx.")
        self.notes = []
        if not text.isascii() and not encoding.lower().startswith("utf"):
            word = re.findall(r"\w{0,20}[^\x00-\x7f]\w{0,20}", text)[0]
            self.notes = [f"Read the letters as {encoding}, as in {word!r} (encoding=)."]
        content = (re.sub("\r\n?", "\n", text) if "\r" in text else text).encode()
        head = [line.decode() for line in islice(BytesIO(content), 25 * SAMPLE_ROWS)]
        lines = [line for line in head if line.strip() and not line.startswith("#")]
        self.separator = separator or separator_of(lines[:SAMPLE_ROWS])
        self.content = content.rstrip(f"\n{self.separator}".encode())  # however many empty rows
        self.n_lines, self._width = self.content.count(b"\n") + 1, 0
        # Spaces before a cell are part of it, unless they would hide a quote.
        self._skips_spaces = self.separator == SPACES or f'{self.separator} "' in text
        filled = ((n, row) for n, row in self._rows(head) if any(map(str.strip, row)))
        self.sample = dict(islice(filled, SAMPLE_ROWS))

    def written(self, header: int) -> pd.DataFrame:
        """Give the cells below the header as they were written, under their row numbers."""
        return self._parsed(header, dtype=object, na_filter=False).fillna("")

    def below(self, header: int, decimal: str | None) -> tuple[pd.Index, list[np.ndarray]]:
        """Give the row numbers and the columns, as numbers where pandas reads them as we would.

        That is ten times as quick as reading the text.
        """
        rows = [row for n, row in self.sample.items() if n > header]
        marks = [each.marks for row in rows[:10] for e in row[:50] if (each := number_in(e))]
        self.mark = mark = decimal or max(".,", key=marks.count)
        firsts = enumerate(rows[0] if rows else [])
        words = {i: object for i, cell in firsts if cell not in BLANKS and not is_number(cell)}
        widest = max(map(len, self.sample.values()))
        blanks = {i: BLANKS for i in range(widest) if i not in words} if words else BLANKS
        table = self._parsed(
            header, dtype=words or None, na_values=blanks, decimal=mark, **_EXACTLY
        )
        columns = [cells.to_numpy() for _, cells in table.items()]
        has_codes = any(cells.dtype.kind == "i" for cells in columns) and self._has_codes()

        def is_sure(i: int) -> bool:
            kind = columns[i].dtype.kind
            if kind not in "if" or np.any(np.abs(columns[i]) >= EXACT / 10):
                return False
            if kind == "i":
                return not has_codes
            cells = [row[i] for row in rows if i < len(row) and row[i] not in BLANKS]
            numbers = filter(None, map(number_in, cells))
            return any(each.marks == mark for each in numbers) and not are_labels(cells)

        others = [i for i in range(len(columns)) if i not in words and not is_sure(i)]
        written = self.written(header) if others else table
        for i in [*words, *others]:
            columns[i] = written[i].fillna("").to_numpy()
        return table.index, columns

    def above(self, header: int) -> list[list[str]]:
        """Give the lines down to the header, with the empty ones."""
        return [self.sample.get(n, []) for n in range(1, header + 1)]

    def _parsed(self, header: int, **options: Any) -> pd.DataFrame:
        widths = [len(row) for n, row in self.sample.items() if n >= header]
        self._width = max(self._width, *widths)
        check_size(n_cells=self._width * self.n_lines)
        stream = BytesIO(self.content)
        list(islice(stream, header - 1))  # a title may hold a stray quote
        sep = r"\s+" if self.separator == SPACES else self.separator
        options |= {"skip_blank_lines": False, "keep_default_na": False}
        options |= {"skipinitialspace": self._skips_spaces}
        try:
            # A column of mixed types is read again as text.
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                table = pd.read_csv(
                    stream, sep=sep, names=range(self._width), skiprows=1, **options
                )
        except pd.errors.ParserError as error:
            if (widest := max(len(row) for _, row in self._rows())) > self._width:
                self._width = widest
                return self._parsed(header, **options)
            raise ValueError(
                f"The file is malformed ({error}). Look for an unclosed quote."
            ) from error
        if len(table) < self.n_lines - header:
            self._refuse_swallowed_rows(len(self.sample[header]))
        return table.set_axis(range(header + 1, header + 1 + len(table)))

    def _has_codes(self) -> bool:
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
        lines = lines or StringIO(self.content.decode())
        reader, start = _split(lines, self.separator, self._skips_spaces), 1
        try:
            for row in reader:
                yield start, row
                start = reader.line_num + 1
        except csv.Error as error:
            raise ValueError(f"Row {start} is malformed. Look for an unclosed quote.") from error


def _split(lines: Iterable[str], separator: str, skips_spaces: bool = True) -> Any:
    if separator == SPACES:  # the # before a header is no column
        lines = (re.sub(r"^#\s", "", line).replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=skips_spaces)


def separator_of(lines: list[str]) -> str:
    """Choose a separator that splits most lines into one same number of cells."""
    if len(lines) == 1:  # a header alone has no line to agree with
        return max(SEPARATORS, key=lines[0].count)
    if lines[1:] and not re.search("[,;|\t]", lines[0]) and all(map(is_number, lines[1:])):
        return ";"  # one column, whose commas are parts of its numbers

    def fit(separator: str) -> tuple[int, int]:
        rows: list[list[str]] = [next(_split([line[:100_000]], separator), []) for line in lines]
        agreeing = max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
        return agreeing, sum(len(cell) for row in rows[-5:] for cell in row[:50] if is_number(cell))

    fits = {each: fit(each) for each in (*SEPARATORS, SPACES)}
    # Titles can tip the count of lines. Of those that come near, take the one that leaves numbers.
    most = max(fits[each][0] for each in SEPARATORS)
    best = max((e for e in SEPARATORS if 2 * fits[e][0] > most - 1), key=lambda e: fits[e][::-1])
    # Text holds spaces too, so they win only if they set as many digits apart.
    by_spaces = fits[SPACES] > fits[best] and fits[SPACES][1] >= max(fits[best][1], 1)
    return SPACES if by_spaces else best
