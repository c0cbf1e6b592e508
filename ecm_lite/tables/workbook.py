"""One sheet of an xlsx file: read its cells, and add ours to a copy of the file."""

import re
import warnings
from io import BytesIO
from itertools import islice
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import pandas as pd
from lxml import etree
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import coordinate_to_tuple, get_column_letter

from ecm_lite.tables.layout import SAMPLE_ROWS, check_size

UNCOMPUTED = rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'


class Workbook:
    """The named sheet, or the first with data. Only filled cells are kept: one may be far away."""

    def __init__(self, content: bytes, name: str | None = None) -> None:
        try:
            self._zip = ZipFile(BytesIO(content))
            check_size(sum(part.file_size for part in self._zip.infolist()) // 5)  # XML is wordy
            reader = ExcelReader(BytesIO(content), read_only=True, data_only=True)
            reader.read()
            parts = {each.name: link.target for each, link in reader.parser.find_sheets()}
            sheets = {each.title: each for each in reader.wb.worksheets if any(_filled(each))}
        except (BadZipFile, KeyError, OSError, SyntaxError) as error:
            raise ValueError("This is no readable xlsx file. Save it as xlsx or CSV.") from error
        self.names = list(sheets)
        if not sheets or name not in (None, *sheets):
            raise ValueError(f"The sheets with data are {self.names}. Pass one as sheet=.")
        if name is None and (others := self.names[1:]):
            note = f"Read the sheet {self.names[0]!r}. For one of {others}, pass sheet=."
            warnings.warn(note, stacklevel=2)
        sheet = sheets[name or self.names[0]]
        self._part, self._rows = parts[sheet.title], dict(_filled(sheet))
        uncomputed = [each.decode() for each in re.findall(UNCOMPUTED, self._zip.read(self._part))]
        if uncomputed:
            warnings.warn(
                f"{len(uncomputed)} formulas, such as {uncomputed[0]}, have no stored value, and "
                "are read as blanks. Open the file in a spreadsheet program, and save it again.",
                stacklevel=2,
            )
        self._columns = sorted({i for row in self._rows.values() for i in row})
        self._last = max(self._columns + [coordinate_to_tuple(each)[1] for each in uncomputed])
        check_size(n_cells=len(self._rows) * len(self._columns))
        self.sample = {n: self._row(n) for n in islice(self._rows, SAMPLE_ROWS)}

    def _row(self, n: int) -> list[Any]:
        return [self._rows[n].get(i, "") for i in self._columns]

    def below(self, header: int) -> pd.DataFrame:
        """Give the rows below the header, under their row numbers."""
        numbers = [n for n in self._rows if n > header]
        return pd.DataFrame(map(self._row, numbers), numbers, range(len(self._columns)), object)

    def with_columns(self, added: dict[int, list[Any]]) -> bytes:
        """Copy the file, with more cells in some rows.

        Only this sheet's XML is touched. openpyxl would drop the formulas' values, and the charts.
        """
        sheet = etree.fromstring(self._zip.read(self._part))
        etree.strip_elements(sheet, "{*}dimension")  # optional, and no longer true
        n = 0
        for row in sheet.find("{*}sheetData"):
            n = int(row.get("r", n + 1))
            row.attrib.pop("spans", None)
            cells = {_column_of(cell, i): cell for i, cell in enumerate(row, 1)}
            for i, value in enumerate(added.get(n, []), self._last + 1):
                if not pd.isna(value):
                    cells[i] = _new_cell(row.tag[:-3], f"{get_column_letter(i)}{n}", value)
            row[:] = [cells[i] for i in sorted(cells)]
        changed = {self._part: etree.tostring(sheet, xml_declaration=True, encoding="UTF-8")}
        with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as copy:
            for name in self._zip.namelist():
                copy.writestr(name, changed.get(name) or self._zip.read(name))
        return file.getvalue()


def _filled(sheet: Any) -> Any:
    sheet.reset_dimensions()
    for n, row in enumerate(sheet.rows, 1):
        cells = {c.column: _value(c) for c in row if c.value is not None and str(c.value).strip()}
        if cells:
            yield n, cells


def _value(cell: Any) -> Any:
    """Give a cell's value. A code shown as 007, and a truth value, are text as in a CSV file."""
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    return str(cell.value) if isinstance(cell.value, bool) else cell.value


def _column_of(cell: Any, position: int) -> int:
    return coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else position


def _new_cell(namespace: str, place: str, value: Any) -> Any:
    cell = etree.Element(f"{namespace}c", r=place)
    if type(value) in (int, float) and abs(value) < 1e15:
        etree.SubElement(cell, f"{namespace}v").text = repr(value)
    else:
        cell.set("t", "inlineStr")
        etree.SubElement(etree.SubElement(cell, f"{namespace}is"), f"{namespace}t").text = str(
            value
        )
    return cell
