from datetime import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from ecm_lite import read_sheet, save_table

ADDED = pd.DataFrame({"risk": [0.5, -1.25]}, [2, 4])
WRITTEN = """id;day;size;long;note
007;01/02/2024;-1,50;123456789012345678;=1+1
010;;?;1;#N/A
3;x;2;2;-
"""


def cells_of(path):
    return [[cell.value for cell in row] for row in openpyxl.load_workbook(path).active]


def test_saving_keeps_text_as_text_and_overwrites_nothing(tmp_path):
    table = pd.DataFrame({"=name": ["=1+1", "<b>$x$</b>", "@a"], "number": [-1.5, 2, 3]})
    first = save_table(table, tmp_path / "out.csv")
    assert save_table(table[:1], first).name == "out (2).csv"
    assert pd.read_csv(first).to_dict("list") == {
        "'=name": ["'=1+1", "<b>$x$</b>", "'@a"],
        "number": [-1.5, 2, 3],
    }


def test_a_workbook_and_a_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    table = pd.DataFrame({"=name": ["=1+1", "007"], "n": [1.5, 2]})
    saved = [save_table(table, "~/out.XLSX") for _ in range(2)]
    assert saved == [tmp_path / "out.XLSX", tmp_path / "out (2).XLSX"]
    assert cells_of(saved[1]) == [["=name", "n"], ["=1+1", 1.5], ["007", 2]]
    assert {cell.data_type for cell in openpyxl.load_workbook(saved[1]).active["A"]} == {"s"}


def test_a_full_disk_leaves_no_file(tmp_path, monkeypatch):
    def half_written(path, content):
        path.write_text("a\n1\n")
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", half_written)
    with pytest.raises(OSError, match="No space"):
        save_table(ADDED, tmp_path / "out.csv")
    assert list(tmp_path.iterdir()) == []


def test_a_sheet_is_handed_back_as_it_was_written(tmp_path):
    (tmp_path / "in.csv").write_text(WRITTEN)
    sheet = read_sheet(tmp_path / "in.csv")
    assert sheet.save_with(ADDED, tmp_path / "out.csv").read_text("utf-8-sig").splitlines() == [
        "id;day;size;long;note;ecm_risk",
        "007;01/02/2024;-1,50;123456789012345678;'=1+1;0,5",
        "010;;?;1;#N/A;",
        "3;x;2;2;-;-1,25",
    ]
    assert cells_of(sheet.save_with(ADDED, tmp_path / "out.xlsx"))[1:3] == [
        ["007", "01/02/2024", -1.5, "123456789012345678", "=1+1", 0.5],
        ["010", None, "?", "1", "#N/A", None],
    ]
    again = read_sheet(tmp_path / "out.csv").save_with(ADDED, tmp_path / "out.csv")
    assert read_sheet(again).columns[-2:] == ["ecm_risk", "ecm_ecm_risk"]
    with pytest.raises(ValueError, match="row number"):
        sheet.save_with(ADDED.reset_index(drop=True), tmp_path / "wrong.csv")


def test_a_workbooks_dates_stay_dates(tmp_path):
    days = [datetime(2024, 2, day) for day in (1, 2, 3)]
    source = save_table(pd.DataFrame({"day": days, "n": [1, None, 3]}), tmp_path / "in.xlsx")
    saved = cells_of(read_sheet(source).save_with(ADDED, tmp_path / "out.xlsx"))
    assert saved[1:] == [[days[0], 1, 0.5], [days[1], None, None], [days[2], 3, -1.25]]
