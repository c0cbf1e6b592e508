"""Whole kinds of fault that must be impossible, over awkward cells."""

import contextlib
import shutil
import subprocess
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold

from ecm_lite import EmpiricalConfidenceRegressor, read_sheet, read_table
from ecm_lite.course.capstone import table_forest
from ecm_lite.tables.numbers import number_in
from ecm_lite.tables.sheet import Sheet

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
AWKWARD = {
    "phone": ["+496239458324", "+49 221 5551234", "0221 555", "-"],
    "month": ["01.2024", "10.2024", "11.2023"],
    "period": ["2020.10", "2020.1", "2021.12"],
    "section": ["1.1", "1.10", "2.3"],
    "part": ["12E3", "7E2", "1E5"],
    "postcode": ["01067", "50667", "80331"],
    "truth": ["TRUE", "FALSE"],
    "dots": ["0.25", "-3.5", "1200.125", "7"],
    "commas": ["0,25", "-3,5", "1200,125", "7", "?"],
    "dotted thousands": ["1.067", "891", "12.000"],
    "comma thousands": ["1,067", "891", "12,000"],
    "both marks": ["1.234,50", "12,00"],
    "exponent": ["1.001E+03", "2.5E-01"],
    "serial": ["100000000000000001", "100000000000000002"],
}
separators = st.sampled_from([",", ";", "\t"])


@st.composite
def tables(draw, least=1):
    kinds = draw(st.lists(st.sampled_from(list(AWKWARD)), min_size=least, max_size=4, unique=True))
    random, n = np.random.default_rng(draw(st.integers(0, 999))), draw(st.integers(2, 40))
    table = pd.DataFrame({kind: random.choice(AWKWARD[kind], n) for kind in kinds})
    return table.assign(y=random.integers(1, 900, n).astype(str))


def sheet_of(table, separator, **options):
    return Sheet(table.to_csv(index=False, sep=separator).encode(), **options)


def quick_ecm(regressor=None):
    return EmpiricalConfidenceRegressor(regressor or table_forest(), splitter=KFold(2))


@settings(max_examples=60)
@given(tables(), separators, st.sampled_from([".csv", ".xlsx"]))
def test_every_saved_cell_reads_back_as_it_was(tmp_path_factory, table, separator, suffix):
    sheet = sheet_of(table, separator)
    added = pd.DataFrame({"risk": 1.125}, sheet.rows)
    path = sheet.save_with(added, tmp_path_factory.mktemp("saved") / f"out{suffix}")
    saved = read_sheet(path).cells
    for was, now in zip(table.to_numpy().flat, saved[list(table)].to_numpy().flat, strict=True):
        assert was == now or now in (number_in(was).value(mark) for mark in ".,")
    with contextlib.suppress(ValueError):  # a question is no wrong number
        assert set(read_table(path, "ecm_risk")[1]) == {1.125}


@settings(max_examples=150)
@given(tables(least=2), separators)
def test_another_column_never_changes_a_number(table, separator):
    def first_column(names):
        try:
            return sheet_of(table[[*names, "y"]], separator).known("y")[0].iloc[:, 0]
        except ValueError as error:
            assert "Choose the decimal mark" in str(error)

    readings = [first_column(table.columns[:n]) for n in range(1, table.shape[1])]
    answered = [each for each in readings if each is not None]
    assert all(each.equals(answered[0]) for each in answered)


@pytest.mark.parametrize("lookalike", ["month", "period", "section", "part", "phone"])
def test_only_an_unmistakable_decimal_settles_a_doubt(lookalike):
    table = pd.DataFrame({"other": AWKWARD[lookalike][:2], "rent": ["1.067", "891"]})
    with pytest.raises(ValueError, match=r"1\.067 is 1\.067 if decimal='\.', and 1067 if"):
        sheet_of(table, ";").known("rent")
    assert sheet_of(table.assign(area="56,5"), ";").known("rent")[1].tolist() == [1067, 891]
    assert sheet_of(table, ";", decimal=",").known("rent")[1].tolist() == [1067, 891]


@pytest.mark.parametrize(
    ("text", "last"),
    [("a;b\n56,5;120.000", ";1,125"), ("a\tb\n1.5\t1,200", "\t1.125"), ("a;b\n2.5;1", ";1.125")],
)
def test_our_numbers_get_the_files_own_mark(text, last, tmp_path):
    saved = Sheet(text.encode()).save_with(pd.DataFrame({"r": [1.125]}, [2]), tmp_path / "a.csv")
    assert saved.read_text("utf-8-sig").splitlines()[1] == text.split("\n")[1] + last


@pytest.mark.parametrize(
    "text",
    [
        "# made in Aix\n# by us, today\n#a,b,price\n",
        "Station,Aix,France\nHeight,173,m\nOwner,the town,2020\n\na,b,price\n",
        "Prices\n# a b price\n",
    ],
)
def test_all_readers_find_the_same_header(text, tmp_path):
    rows = "".join(f"{i},{i}.5,{10 * i}\n" for i in range(1, 9))
    (path := tmp_path / "a.txt").write_text(text + rows.replace(",", "," if "," in text else " "))
    X, y = read_table(path, "price")
    assert read_sheet(path).columns == [*X, "price"]
    assert y.tolist() == list(range(10, 90, 10))


def test_odd_shapes():
    assert Sheet(b"price\n1,5\n2,25\n").known("price")[1].tolist() == [1.5, 2.25]
    assert Sheet(b"town\nNew York\nLe Mans\n").cells["town"].tolist() == ["New York", "Le Mans"]
    assert len(Sheet(b"a,b" + b"\n1,2" * 500 + b"\n," * 13_000_000).rows) == 500
    assert Sheet(b"a,b,y\n1,2,3\n4,5,\n\nSource: accounts\n").rows.tolist() == [2, 3]
    units = b'Test 5" run\nspeed load price\nm/s kg EUR\n1 2 3\n4 5 6\n'
    assert Sheet(units, target="price").known("price")[1].to_dict() == {4: 3, 5: 6}


def test_new_rows_are_read_by_the_training_types_and_one_bad_cell_stops_one_row():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"size": random.uniform(0, 9, 80), "lift": random.random(80) < 0.5})
    X["postcode"] = random.choice([50667, 80331], 80)
    ecm = quick_ecm(LinearRegression()).fit(X, X["size"] + X["lift"])
    text = "postcode;lift;size\n50667;TRUE;1,5\n01067;false;2\n80331;True;n.d.\n80331;maybe;3\n"
    rows = Sheet(text.encode()).features_for(ecm)
    assessed = ecm.assess(rows)
    assert assessed["prediction"].tolist() == pytest.approx([2.5, 2, np.nan, np.nan], nan_ok=True)
    assert assessed["level"].tolist() == ["Trusted", *["Not trusted"] * 3]
    assert "no prediction. See: size is blank" in ecm.explain(rows.loc[[4]]).sentence


def typed_table(seed):
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"area": random.uniform(20, 90, 60).round(2)})
    table["lift"] = random.random(60) < 0.5
    table["postcode"] = random.choice(["01067", "50667", "D-1"], 60)
    table["rent"] = (30 * table["area"] + 200 * table["lift"] + random.normal(0, 90, 60)).round()
    return table


@settings(max_examples=3)
@given(st.integers(0, 999), st.sampled_from([",.", ";,", "\t,"]))
def test_a_table_gives_the_same_levels_as_csv_and_as_xlsx(seed, dialect):
    table, file = typed_table(seed), BytesIO()
    numeric = table["postcode"].map({"01067": 1067, "50667": 50667, "D-1": "D-1"})
    table.assign(postcode=numeric).to_excel(file, index=False)  # as Excel would hold them
    shouted = table.assign(lift=table["lift"].map({True: "TRUE", False: "FALSE"}))
    text = shouted.to_csv(index=False, sep=dialect[0], decimal=dialect[1])
    sheets = Sheet(text.encode()), Sheet(file.getvalue())
    ecm = quick_ecm().fit(*sheets[0].known("rent"))
    first, second = (ecm.assess(each.features_for(ecm)) for each in sheets)
    assert first.equals(second)
    assert (first["level"] == "Not trusted").mean() < 0.2  # the guard knows every value


def own_workbook():
    book, file = openpyxl.Workbook(), BytesIO()
    book.active.title = "Notes"
    book.active["A1"] = "Read me"
    sheet = book.create_sheet("Flats")
    for row in [["Flats"], ["id", "phone", "area", "rent"], [1, "+4962", 50.5], [2, "12E3", 70]]:
        sheet.append(row)
    for n in (3, 4):
        sheet[f"D{n}"], sheet[f"A{n}"].number_format = f"=C{n}*10", "000000"
    sheet["E3"].number_format = sheet["H3"].number_format = "0%"  # formatted, but empty
    chart = BarChart()
    chart.add_data(Reference(sheet, 3, 3, 3, 4))
    sheet.add_chart(chart, "K2")
    book.save(file)
    return file.getvalue()


def test_formulas_with_no_value_and_an_unknown_sheet_are_refused():
    with pytest.raises(ValueError, match="The formulas in 'rent' have no values"):
        Sheet(own_workbook()).known("area")
    with pytest.raises(ValueError, match=r"\['Notes', 'Flats'\]. Pass one as sheet="):
        Sheet(own_workbook(), sheet="flats")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_workbook_from_libreoffice_survives_and_opens_in_it_again(tmp_path):
    def convert(path, form):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", form, "--outdir", "out", path]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    (tmp_path / "flats.xlsx").write_bytes(own_workbook())
    convert("flats.xlsx", "xlsx")
    sheet = read_sheet(tmp_path / "out/flats.xlsx", sheet="Flats")
    added = pd.DataFrame({"risk": [1.125, np.nan], "reason": ["=1+1", "<b>"]}, sheet.rows)
    saved = sheet.save_with(added, tmp_path / "saved.xlsx")

    before, after = ZipFile(tmp_path / "out/flats.xlsx"), ZipFile(saved)
    changed = [name for name in before.namelist() if before.read(name) != after.read(name)]
    assert changed == ["xl/worksheets/sheet2.xml"]
    assert openpyxl.load_workbook(saved)["Flats"]["D3"].value == "=C3*10"
    assert read_sheet(saved, sheet="Flats").cells[sheet.columns].equals(sheet.cells)
    convert("saved.xlsx", "csv:Text - txt - csv (StarCalc):44,34,76,,,,false,true,true,,,2")
    assert (tmp_path / "out/saved-Flats.csv").read_text().splitlines()[1:] == [
        "id,phone,area,rent,ecm_risk,ecm_reason",
        "000001,+4962,50.5,505,1.125,=1+1",
        "000002,12E3,70,700,,<b>",
    ]

    text = (
        "Freight\nid;sent;cost;share\n007;02.01.2025;886,00 €;7,5%\n010;13.01.2025;1.204,50 €;=2\n"
    )
    sheet = Sheet(text.encode(), types={"share": "number"})
    sheet.save_with(pd.DataFrame({"risk": [1.5, np.inf]}, sheet.rows), tmp_path / "new.xlsx")
    convert("new.xlsx", "csv:Text - txt - csv (StarCalc):59,34,76,,,,true,true,true")
    assert (tmp_path / "out/new.csv").read_text().splitlines()[2:] == [  # only text is quoted
        '"007";2025-01-02;886.00 €;7.5%;1.5',
        '"010";2025-01-13;1,204.50 €;"=2";"inf"',
    ]


@pytest.mark.parametrize("cells", [["01.2024", "10.2024"], ["1.1", "1.10"], ["2020.10", "2020.1"]])
def test_labels_that_numbers_would_spoil_stay_text(cells):
    table = pd.DataFrame({"a": cells, "y": [1, 2]})
    assert sheet_of(table, ",").known("y")[0]["a"].tolist() == cells


def test_a_doubt_in_new_rows():
    X = pd.DataFrame({"km": np.arange(40) * 900, "area": np.linspace(50, 200, 40)})
    ecm = quick_ecm(LinearRegression()).fit(X, X["km"])
    rows = Sheet(b"km;area\n1.940;173,6\n762;ca. 80\n2.100;54,5").features_for(ecm)
    assert rows["km"].tolist() == [1940, 762, 2100]
    with pytest.raises(ValueError, match="Choose the decimal mark"):
        Sheet(b"km,area\n12.500,60\n8.200,70").features_for(ecm)
