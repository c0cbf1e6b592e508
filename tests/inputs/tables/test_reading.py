from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from ecm_lite import load_dataset, read_table, save_table
from ecm_lite.datasets import DATASETS, SHIPPED
from ecm_lite.inputs.tables.cells import MAX_BYTES
from ecm_lite.inputs.tables.reading import column_names

pytestmark = pytest.mark.filterwarnings("error")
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
    assert column_names(content.encode() if isinstance(content, str) else content) == list(CLEAN)


@pytest.mark.parametrize("name", DATASETS)
def test_the_shipped_sets(name):
    X, y = load_dataset(name)
    read = read_table(SHIPPED / "data" / f"{name}.csv", y.name)
    assert_frame_equal(pd.concat(read, axis=1), pd.concat([X, y], axis=1), check_dtype=False)


def test_rows_with_no_target_are_reported(read):
    with pytest.warns(UserWarning, match="2 rows with no 'price': rows 3, 5"):
        X, y = read("a,price\n1,2\n3,?\n5,6\nSource: a survey\n")
    assert (X["a"].tolist(), y.tolist()) == ([1, 5], [2, 6])


def test_a_total_row_is_kept_and_reported(read):
    with pytest.warns(UserWarning, match="Row 4 looks like a total"):
        assert len(read("a,price\nx,2\ny,4\nTotal,6\n")[1]) == 3
    with pytest.warns(UserWarning, match="Row 5 looks like a total"):
        read("a,price\n1,2\n2,4\n3,5\n,11\n")


def test_a_nearly_numeric_column_stays_whole_and_is_reported(read):
    with pytest.warns(UserWarning, match="row 4 holds 'ten'"):
        assert read("a,price\n1,2\n3,4\nten,6\n")[0]["a"].tolist() == ["1", "3", "ten"]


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
        archive.writestr("sheet", bytes(MAX_BYTES + 1))
    with pytest.raises(ValueError, match="limit is 50 MB"):
        read_table(path, "price")
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    monkeypatch.setattr(type(path), "read_bytes", None)
    with pytest.raises(ValueError, match="limit is 50 MB"):
        read_table(path, "price")


def test_saving_keeps_text_as_text_and_overwrites_nothing(tmp_path):
    table = pd.DataFrame({"=name": ["=1+1", "<b>$x$</b>", "@a"], "number": [-1.5, 2, 3]})
    first = save_table(table, tmp_path / "out.csv")
    assert save_table(table[:1], first).name == "out (2).csv"
    assert pd.read_csv(first).to_dict("list") == {
        "'=name": ["'=1+1", "<b>$x$</b>", "'@a"],
        "number": [-1.5, 2, 3],
    }
