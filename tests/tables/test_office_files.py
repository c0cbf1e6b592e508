"""Totals, stray words, money and dates: a file as it is saved equals its clean copy."""

from datetime import datetime
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from ecm_lite import read_sheet, save_table
from ecm_lite.course.job import Job
from ecm_lite.tables.sheet import Sheet

pytestmark = pytest.mark.filterwarnings("error")


def column(cells, **overrules):
    lines = [f"{cell};{7 * i % 5};x" for i, cell in enumerate(cells)]
    return Sheet("\n".join(["a;y;b", *lines]).encode(), **overrules).known("y")[0]["a"].tolist()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["761,32 €", "1.204,50 €", "-3,00 €"], [761.32, 1204.5, -3]),
        (["$1,200.50", "($35.00)", "$-"], [1200.5, -35, 0]),
        (["7.83%", "-0.5 %"], [0.0783, -0.005]),
        (["1 234,5", "12\u202f000", "\u22123"], [1234.5, 12000, -3]),
        (["CHF 1'234.50", "CHF 12.-"], [1234.5, 12]),
        (["12,34,567.5", "1,00,000"], [1234567.5, 100000]),
        (["1,5E+03", "2,5e-1"], [1500, 0.25]),
        (["1.5", "unknown", "2", "#DIV/0!", "4", "5", "-"], [1.5, np.nan, 2, np.nan, 4, 5, np.nan]),
        (["€3", "€4", "$5"], [3, 4, np.nan]),
        (["3", "5", "-999", "4"], [3, 5, np.nan, 4]),
    ],
)
def test_numbers(cells, expected):
    assert column(cells) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("cells", [["EU", "NA", "APAC"], ["30E10", "12E11"], ["007", "120"]])
def test_categories_and_codes_stay(cells):
    assert column(cells) == cells


def test_dates_and_the_question_about_them():
    days = [datetime(2025, 1, 2), datetime(2025, 4, 3)]
    assert column(["02.01.2025", "03.04.2025"]) == column(["2 Jan 2025", "2025-04-03"]) == days
    assert column(["1/2/25", "4/3/25", "4/13/25"])[:2] == days
    with pytest.raises(ValueError, match=r"row 2 of 'a', does 02/01/2025 .* dayfirst="):
        column(["02/01/2025", "03/04/2025"])
    assert column(["02/01/2025", "03/04/2025"], dayfirst=True) == days


def orders(seed, n=30):
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"town": random.choice(["Aix", "Bath"], n), "mode": "road"})
    table["kg"] = random.integers(5, 900, n)
    return table.assign(cost=(table["kg"] * random.uniform(1, 2, n)).round(2))


def line(label, kg=None, cost=None):
    return pd.DataFrame({"town": [label], "kg": kg, "cost": cost})


def total(table):
    return line("Celkem", table["kg"].sum(), round(table["cost"].sum(), 2))


LAYOUTS = {
    "none": lambda t: [t],
    "last": lambda t: [t, total(t)],
    "first": lambda t: [total(t), t],
    "subtotals": lambda t: [
        *(part for rows in (t[:4], t[4:19], t[19:]) for part in (rows, total(rows))),
        total(t),
    ],
    "summary": lambda t: [
        t,
        total(t),
        line("Počet", cost=len(t)),
        line("Průměr", round(t["kg"].mean(), 2), round(t["cost"].mean(), 2)),
        line("DPH", cost=round(0.21 * t["cost"].sum(), 2)),
        line("Source: our accounts"),
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_totals_are_found_by_their_arithmetic(layout):
    for seed in range(10):
        table = orders(seed)
        sheet = Sheet(pd.concat(LAYOUTS[layout](table))[list(table)].to_csv(index=False).encode())
        assert_frame_equal(pd.concat(sheet.known("cost"), axis=1).reset_index(drop=True), table)


def test_a_row_that_is_set_aside_is_saved_and_marked_and_can_be_kept(tmp_path):
    text = "Costs, by town\n\ntown,kg,cost\nAix,3,2\nBath,4,5\nAix,9,1\nSum,16,8\n"
    sheet = Sheet(text.encode())
    assert "Set aside row 7, as totals or notes (set_aside=)" in sheet.report
    saved = sheet.save_with(pd.DataFrame({"risk": 0.5}, sheet.rows), tmp_path / "a.csv")
    lines = saved.read_text("utf-8-sig").splitlines()
    assert [new[: len(old)] for new, old in zip(lines, text.splitlines(), strict=True)][1:] == (
        text.splitlines()[1:]
    )
    assert (lines[0], lines[-1]) == ("Costs, by town", "Sum,16,8,,set aside")
    assert list(read_sheet(saved).known("cost")[0]) == ["town", "kg"]
    assert len(Sheet(text.encode(), set_aside=[]).rows) == 4


def test_letters_in_another_encoding():
    text = "město;cena\nPlzeň;1\nČeské Budějovice;5\nTřebíč;3\n"
    assert Sheet(text.encode("cp1250")).columns == ["město", "cena"]
    assert Sheet(text.encode("iso8859-2"), encoding="iso8859-2").cells["město"][4] == "Třebíč"
    with pytest.raises(ValueError, match="not text in utf-8"):
        Sheet(text.encode("cp1250"), encoding="utf-8")


def workbook(rows, **changed):
    """Make a workbook. `changed` has a replacement in the bytes of each named part."""
    book, file, copy = openpyxl.Workbook(), BytesIO(), BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    with ZipFile(file) as source, ZipFile(copy, "w") as archive:
        for name in source.namelist():
            old, new = changed.get(Path(name).stem.strip(".[]"), (b"", b""))
            archive.writestr(name, source.read(name).replace(old, new))
    return copy.getvalue()


ROWS = [["a", "y"], [1, 5], [2, 3]]


def test_a_formula_that_shows_nothing_is_not_overwritten(tmp_path):
    rows = [ROWS[0], [1, 5, '=""'], [2, 3, '=""']]
    sheet = Sheet(workbook(rows, sheet1=(b"><f>", b' t="str"><f>')))
    saved = sheet.save_with(pd.DataFrame({"risk": 1}, sheet.rows), tmp_path / "a.xlsx")
    assert [cell.value for cell in openpyxl.load_workbook(saved).active[2]] == [1, 5, '=""', 1]


def test_workbooks_that_cannot_be_read_or_written(tmp_path):
    relations = b"schemas.openxmlformats.org/officeDocument/2006"
    for changed, cause in [
        ({"rels": (relations, b"purl.oclc.org/ooxml/officeDocument")}, "Strict Open XML"),
        ({"sheet1": (b"</row>", b"</ro")}, "cannot be read"),
    ]:
        with pytest.raises(ValueError, match=cause):
            Sheet(workbook(ROWS, **changed))
    plain = b"openxmlformats-officedocument.spreadsheetml.sheet.main"
    macros = Sheet(workbook(ROWS, Content_Types=(plain, b"ms-excel.sheet.macroEnabled.main")))
    for sheet, name in [(macros, "a.xlsx"), (Sheet(workbook(ROWS)), "a.xlsm"), (macros, "a.ods")]:
        with pytest.raises(ValueError, match="Cannot write"):
            sheet.save_with(pd.DataFrame({"risk": 1}, sheet.rows), tmp_path / name)
    with pytest.raises(ValueError, match="Save as CSV"):
        save_table(pd.DataFrame({"a": ["x" * 40_000]}), tmp_path / "a.xlsx")
    assert list(tmp_path.iterdir()) == []


def test_an_interrupt_at_the_last_step_leaves_no_file(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        save_table(orders(0), tmp_path / "a.csv")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
@pytest.mark.usefixtures("quick_jobs")
def test_a_freight_file_gives_its_clean_copys_levels(tmp_path):
    clean = orders(0, 160)
    clean.insert(0, "id", [f"{i:05}" for i in range(160)])
    clean.insert(1, "sent", pd.date_range("2025-01-01", periods=160))
    clean["kg"] = clean["kg"].mask(clean.index.isin([3, 50, 90]))
    clean["cost"] = clean["cost"].mask(clean.index >= 130)
    office = clean.assign(sent=clean["sent"].dt.strftime("%d.%m.%Y"))
    office["kg"] = clean["kg"].map("{:.0f}".format).replace("nan", "unknown")
    money = pd.concat([clean["cost"], pd.Series([clean["cost"].sum()], [160])])
    money = money.map("{:,.2f} €".format).str.translate(str.maketrans(",.", ".,"))
    office = office.reindex(money.index).assign(cost=money.replace("nan €", "tbd"))
    office.loc[160, "id"] = "Summe"
    texts = clean.to_csv(index=False), "Fracht, 2025\n" + office.to_csv(index=False, sep=";")

    saved = []
    for text in texts:
        job = Job()
        job.load("freight.csv", text.encode)
        job.fit()
        saved.append(job.save(tmp_path / "out.xlsx"))
    ours = ["ecm_prediction", "ecm_level", "ecm_risk"]
    expected, found = pd.read_excel(saved[0]), pd.read_excel(saved[1], header=1)
    assert_frame_equal(found[ours][:160], expected[ours])
    assert (found["ecm_level"][130:160] == "Not trusted").mean() < 0.3
    assert found["cost"][:130].tolist() == clean["cost"][:130].tolist()
    assert found.loc[160, ["id", "ecm_role"]].tolist() == ["Summe", "set aside"]
