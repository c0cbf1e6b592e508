import tracemalloc
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from ecm_lite import load_dataset, read_table
from ecm_lite.datasets import DATASETS, SHIPPED
from ecm_lite.tables.layout import MAX_BYTES
from ecm_lite.tables.sheet import Sheet

pytestmark = pytest.mark.filterwarnings("error", "ignore:Read the letters")
CLEAN = pd.DataFrame(
    {
        "town": ["Orléans", "Köln", "Aix, Provence", "None"],
        "code": ["007", "010", "123", "450"],
        "area": [50.5, np.nan, -0.25, 1200.125],
        "price": [1200, 950, 3000, 10],
    }
)
CSV = CLEAN.to_csv(index=False, lineterminator="\n")
GERMAN = CLEAN.to_csv(index=False, sep=";", decimal=",", lineterminator="\n")


def xlsx(startrow=0):
    file = BytesIO()
    with pd.ExcelWriter(file) as book:
        CLEAN.to_excel(book, index=False, startrow=startrow, startcol=startrow)
        if startrow:
            book.sheets["Sheet1"]["A1"] = "Prices"
    return file.getvalue()


FILES = {
    "csv": CSV,
    "tsv": CLEAN.to_csv(index=False, sep="\t"),
    "spaces": CLEAN.to_csv(index=False, sep=" ", na_rep="NA").replace(" 0", "   0"),
    "semicolons": GERMAN,
    "thousands": GERMAN.replace("1200", "1.200"),
    "quoted thousands": CSV.replace("1200\n", '"1,200"\n'),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "windows": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "utf-16": CSV.encode("utf-16"),
    "old mac": CSV.replace("\n", "\r"),
    "empty rows": CSV.replace("\n", "\n\n,,,\n"),
    "title": "Prices, by town\n\n" + CSV,
    "padded title": "price,,,\nExported,today,,\n" + CSV,
    "trailing separator": CSV.replace("\n", ",\n"),
    "a separator after the names only": CSV.replace("\n", ",\n", 1),
    "question mark": CSV.replace(",,", ",?,"),
    "spaced header": CSV.replace("price", " price "),
    "xlsx": xlsx(),
    "xlsx with a title": xlsx(2),
}


@pytest.fixture
def read(tmp_path):
    def read(content, target="price", **options):
        path = tmp_path / "mine"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, target=target, **options)

    return read


@pytest.mark.parametrize("name", FILES)
def test_a_file_as_really_saved_equals_the_clean_one(read, name):
    assert_frame_equal(pd.concat(read(FILES[name], " PRICE"), axis=1), CLEAN)


@pytest.mark.parametrize("name", ["title", "padded title", "xlsx with a title", "semicolons"])
def test_columns_are_found_without_a_target(name):
    content = FILES[name]
    assert Sheet(content.encode() if isinstance(content, str) else content).columns == list(CLEAN)


@pytest.mark.parametrize("name", DATASETS)
def test_the_shipped_sets(name):
    X, y = load_dataset(name)
    read = read_table(SHIPPED / "data" / f"{name}.csv", y.name)
    assert_frame_equal(pd.concat(read, axis=1), pd.concat([X, y], axis=1), check_dtype=False)


def test_rows_with_no_target_are_reported(read):
    with pytest.warns(UserWarning, match="Left out row 3, with no 'price'"):
        X, y = read("a,price\n1,2\n3,?\n5,6\nSource: a survey\n")
    assert (X["a"].tolist(), y.tolist()) == ([1, 5], [2, 6])


def test_an_ambiguous_number_is_settled_by_an_option(read):
    content = "a\tprice\n1\t1,234\n2\t5,678\n"
    with pytest.raises(ValueError, match=r"row 2 of 'price', 1,234 .*decimal="):
        read(content)
    assert read(content, decimal=",")[1].tolist() == [1.234, 5.678]
    assert read(content, decimal=".")[1].tolist() == [1234, 5678]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n", r"one of the columns: \['a', 'b'\]"),
        ("Price,PRICE\n1,2\n", "exactly one"),
        ("a,a,price\n1,2,3\n", "more than once"),
        ("a,price\n1,2\n3,4,5\n6,7\n", "Row 3"),
        ("a b price\n1 2 3\n4 5\n6 7 8\n", "Row 3"),
        ("a,price\n1,cheap\n", "row 2 holds 'cheap'"),
        ("a,price\n1,\n2,\n", "empty in every row"),
        ('a,price\n1,2\n"3,4\n', "unclosed quote"),
        ("1,2\n3,4\n", "row of column names"),
        ("# a note, and more\n" * 40 + "1,2\n3,4\n", "pass header="),
        ("# a note in several words\n" * 40 + "1 2 3\n4 5 6\n", "pass header="),
        ("M,0.45,15\nF,0.35,7\nM,0.5,9\n", "no header"),
        ('a,b,price\n1,x,2\n3,",4\n5,y,6\n7,",8\n', "opens in row 3 and closes in row 5"),
        ('a,b,price\n1,"big,2\n3,small",4\n', "opens in row 2"),
        ("a,price\n" + "1,2\n" * 300 + "3,4,5\n", "Row 302"),
        ("a,price\n", "at least one row"),
        ("", "empty"),
        (b"\xd0\xcf\x11\xe0\x00\x00", "Save it as CSV"),
        (b"PK\x03\x04 broken", "no readable xlsx"),
    ],
)
def test_a_bad_file_is_told_the_cause(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_too_large_a_file_is_refused_unread(tmp_path, monkeypatch):
    path = tmp_path / "large.xlsx"
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("sheet", bytes(5 * MAX_BYTES + 5))
    with pytest.raises(ValueError, match="limit is 50 MB"):
        read_table(path, "price")
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    monkeypatch.setattr(type(path), "read_bytes", None)
    with pytest.raises(ValueError, match="limit is 50 MB"):
        read_table(path, "price")


@pytest.mark.parametrize("odd", ["***", "inf"])
def test_numbers_with_no_leading_digit_and_one_odd_cell(read, odd):
    with pytest.warns(UserWarning, match="'a' is missing in row 4") as caught:
        X, _ = read(f"a,price\n-.17,1\n.05,2\n{odd},9\n")
    assert X["a"].tolist() == pytest.approx([-0.17, 0.05, np.nan], nan_ok=True)
    assert repr(odd) in str(caught[0].message)


def test_a_code_for_missing(read):
    rows = [f"{-200 if i % 3 else 10 + i / 10},{i % 7}" for i in range(30)]
    with pytest.warns(UserWarning, match=r"'co' is missing in 20 rows .* the code -200"):
        assert read("\n".join(["co,price", *rows]))[0]["co"].min() == 10
    assert read("\n".join(["co,price", *rows]), missing={"co": []})[0]["co"].min() == -200


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('price  w\tname\n18.0   3504.\t"ford torino"\n15.5   369.\t"vw"\n', ["ford torino", "vw"]),
        ("price,day\n1,1 Jan 2020\n2,2 Jan 2020\n", list(pd.date_range("2020-01-01", periods=2))),
        ("price a\n1,5 2,5\n3,5 4,25\n", [2.5, 4.25]),
        ("# made by us, today\n# in Aix\nprice,a\n1,2\n3,4\n", [2, 4]),
        ("# one\n# two\n#,price,a\n0,1,2\n1,3,4\n", [2, 4]),
        ('price,a\n1,"two\nlines, or more"\n3,5" nail\n', ["two\nlines, or more", '5" nail']),
        ("price,2019\n1,5\n2,6\n", [5, 6]),
        ("price,a\n1,True\n2,False\n", ["True", "False"]),
        ("price;b;a\n1;0.5;1,200\n2;3.5;3,400\n", [1200, 3400]),
    ],
)
def test_files_as_published(read, content, expected):
    assert read(content)[0].iloc[:, -1].tolist() == expected


@pytest.mark.parametrize(
    ("first", "blank"), [(10**17, ""), (10**17, "7"), (10**19, "7"), (10**20, "")]
)
def test_long_ids_never_merge(read, first, blank):
    ids = read(f"id,price\n{first},1\n{first + 1},2\n{blank},9\n")[0]["id"]
    assert [int(each) for each in ids[:2]] == [first, first + 1]


@pytest.mark.parametrize("cell", ["Z90000", "XFD90000"])
def test_a_stray_space_far_away_costs_no_memory(read, cell):
    book, file = openpyxl.load_workbook(BytesIO(xlsx())), BytesIO()
    book.active[cell] = " "
    book.save(file)
    tracemalloc.start()
    table = pd.concat(read(file.getvalue()), axis=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_frame_equal(table, CLEAN)
    assert peak < 5e6


def test_too_many_cells_are_refused_unparsed(read, monkeypatch):
    monkeypatch.setattr(pd, "read_csv", None)
    with pytest.raises(ValueError, match="25,000,000 cells"):
        read("a,price" + ",x" * 6000 + "\n" + "1,2\n" * 6000)


@settings(max_examples=80)
@given(
    seed=st.integers(0, 10_000),
    dialect=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", "|.", " ."]),
    blank=st.sampled_from(["", "?", "NA", "n/a", "Null"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    title=st.sampled_from(["", "Prices\n\n", "# one\n# two\n"]),
)
def test_random_tables_read_back(seed, dialect, blank, encoding, newline, title):
    random, n = np.random.default_rng(seed), 4 + seed % 20
    kinds = {
        "size": (random.normal(size=n) * 10.0 ** random.integers(-3, 4)).round(6) + 1e-7,
        "count": random.permutation(n) - 3,
        "gappy": np.r_[0.25, np.where(random.random(n - 1) < 0.3, np.nan, 1.5)],
        "town": random.choice(["Köln", "Aix, Provence", "a;b", 'say "hi"', "None"], n),
        "code": [f"{each:04}" for each in random.integers(0, 999, n)],
    }
    table = pd.DataFrame(kinds)[random.permutation(list(kinds))[: 1 + seed % 5]]
    table["price"] = random.integers(1, 80, n) + 0.01 * np.arange(1, n + 1) ** 0.5
    sep, mark = dialect
    text = table.to_csv(index=False, sep=sep, decimal=mark, na_rep=blank or "NA" * (sep == " "))
    content = (title + text).replace("\r", "").replace("\n", newline).encode(encoding)
    # One word with one accent is too little to tell the older encodings apart.
    sheet = Sheet(content, encoding=encoding if encoding == "cp1252" else None)
    assert_frame_equal(pd.concat(sheet.known("price"), axis=1).reset_index(drop=True), table)
