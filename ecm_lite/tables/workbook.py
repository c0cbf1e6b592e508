"""One sheet of an xlsx file: read its cells, and add ours to a copy of the file."""

import re
import zlib
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import pandas as pd
from lxml import etree
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import coordinate_to_tuple, get_column_letter, range_boundaries

from ecm_lite.tables.layout import SAMPLE_ROWS, check_size, same_name
from ecm_lite.tables.writing import as_cell

UNCOMPUTED = "#UNCOMPUTED"  # in place of a formula that no program has worked out yet
_FORMULA = rb'<c r="(\w+)"([^>]*)><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v>([^<]*)</v>)?</c>'
_DAMAGED = (BadZipFile, EOFError, KeyError, OSError, SyntaxError, TypeError, ValueError, zlib.error)
Rows = dict[int, dict[int, Any]]  # only the filled cells, by row and column: one may be far away


class Workbook:
    """The named sheet, or the first that is more than a cover."""

    separator = ""

    def __init__(self, content: bytes, name: str | None, target: str | None) -> None:
        try:
            self._zip = ZipFile(BytesIO(content))
            unpacked = sum(part.file_size for part in self._zip.infolist())
        except _DAMAGED as error:
            raise ValueError("This is no readable xlsx file. Save it as xlsx or CSV.") from error
        check_size(unpacked // 5)  # XML is wordy
        try:
            if b"purl.oclc.org/ooxml" in self._zip.read("_rels/.rels"):
                raise ValueError("it is Strict Open XML")
            reader = ExcelReader(BytesIO(content), read_only=True, data_only=True)
            reader.read()
            parts = {each.name: link.target for each, link in reader.parser.find_sheets()}
            sheets = {e.title: rows for e in reader.wb.worksheets if (rows := dict(_filled(e)))}
        except _DAMAGED as error:
            cure = "Save it again, as an Excel Workbook (xlsx) or as CSV."
            raise ValueError(f"The workbook cannot be read ({error}). {cure}") from error
        if not sheets or name not in (None, *sheets):
            raise ValueError(f"The sheets with data are {list(sheets)}. Pass one as sheet=.")
        self.notes = []
        if name is None:
            name = _main_sheet(sheets, target)
            if others := [each for each in sheets if each != name]:
                self.notes = [f"Read the sheet {name!r}, and not {others} (sheet=)."]
        self._part, self._rows = parts[name], sheets[name]
        has_macros = b"macroEnabled" in self._zip.read("[Content_Types].xml")
        self.suffix = ".xlsm" if has_macros else ".xlsx"
        self._read_formulas_and_merges(self._zip.read(self._part))
        self._columns = sorted({i for row in self._rows.values() for i in row})
        check_size(n_cells=len(self._rows) * len(self._columns))
        self.sample = {n: self._row(n) for n in sorted(self._rows)[:SAMPLE_ROWS]}

    def _read_formulas_and_merges(self, xml: bytes) -> None:
        formulas = re.findall(_FORMULA, xml)
        # XlsxWriter stores 0 for every formula, and asks the spreadsheet to work them out.
        are_zeros = {value for *_, value in formulas} == {b"0"}
        are_zeros = are_zeros and b'fullCalcOnLoad="1"' in self._zip.read("xl/workbook.xml")
        self._last = max(i for row in self._rows.values() for i in row)
        for place, attributes, value in formulas:
            n, i = coordinate_to_tuple(place.decode())
            self._last = max(self._last, i)  # a formula that shows nothing still holds its place
            if are_zeros or (not value and b't="str"' not in attributes):
                self._rows.setdefault(n, {})[i] = UNCOMPUTED
        for cells in re.findall(rb'<mergeCell ref="(\w+:\w+)"', xml):
            i, top, _, bottom = range_boundaries(cells.decode())
            is_label = isinstance(self._rows.get(top, {}).get(i), str)
            for n in self._rows.keys() & range(top, bottom + 1) if is_label else []:
                self._rows[n][i] = self._rows[top][i]

    def _row(self, n: int) -> list[Any]:
        return [self._rows[n].get(i, "") for i in self._columns]

    def written(self, header: int) -> pd.DataFrame:
        """Give the rows below the header, under their row numbers. Numbers are numbers already."""
        numbers = sorted(n for n in self._rows if n > header)
        return pd.DataFrame(map(self._row, numbers), numbers, range(len(self._columns)), object)

    def below(self, header: int, decimal: Any) -> tuple[pd.Index, list[Any]]:
        """Give the same as row numbers and columns."""
        table = self.written(header)
        return table.index, list(table.to_numpy().T)

    def above(self, header: int) -> list[list[Any]]:
        """Give the rows down to the header, with the empty ones."""
        return [self.sample.get(n, []) for n in range(1, header + 1)]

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
                    cells[i] = _new_cell(row.tag[:-3], f"{get_column_letter(i)}{n}", as_cell(value))
            row[:] = [cells[i] for i in sorted(cells)]
        changed = {self._part: etree.tostring(sheet, xml_declaration=True, encoding="UTF-8")}
        with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as copy:
            for name in self._zip.namelist():
                copy.writestr(name, changed.get(name) or self._zip.read(name))
        return file.getvalue()


def _main_sheet(sheets: dict[str, Rows], target: str | None) -> str:
    """Take the first sheet that names the target and has a tenth of the largest one's cells."""
    sizes = {name: sum(map(len, rows.values())) for name, rows in sheets.items()}

    def merit(name: str) -> tuple[bool, bool]:
        top = [cell for row in list(sheets[name].values())[:SAMPLE_ROWS] for cell in row.values()]
        has_target = any(same_name(cell, target) for cell in top if isinstance(cell, str))
        return 10 * sizes[name] > max(sizes.values()), has_target

    return max(sheets, key=merit)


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
    if type(value) in (int, float):
        etree.SubElement(cell, f"{namespace}v").text = repr(value)
    else:
        cell.set("t", "inlineStr")
        inline = etree.SubElement(cell, f"{namespace}is")
        etree.SubElement(inline, f"{namespace}t").text = str(value)
    return cell
