"""A class that was marked with a release keeps its marks, and today's mark.py carries on."""

import shutil
from pathlib import Path

import pytest
from freezing.marking import copy_teaching, fill_in, rows_of, run

pytest.importorskip("nbgrader")
ARCHIVES = sorted(Path(__file__).parent.glob("*/marked_class.zip"))


@pytest.mark.slow
@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.parent.name)
def test_it_keeps_its_marks_and_takes_a_written_mark_and_late_work(archive, tmp_path):
    teaching, late = tmp_path / "teaching", tmp_path / "late"
    copy_teaching(teaching)
    shutil.unpack_archive(archive, teaching)
    table, sheet = teaching / "marks/week1.csv", teaching / "marks/week1-written.csv"
    marks = {row["student"]: row for row in rows_of(table)}
    written = rows_of(sheet)
    assert [float(row["total"]) for row in marks.values()] == [96.5, 30, 84]

    # A blank keeps the old mark, so student01's marks can come only from the gradebook.
    blanks = {("student01", f"written_{n}"): {"mark": "", "comment": ""} for n in (1, 2)}
    fill_in(sheet, blanks | {("student03", "written_2"): {"mark": "6"}})
    late.mkdir()
    shutil.copy(teaching / "submitted/student01/week1/week1.ipynb", late / "student04.ipynb")
    run(teaching, "mark.py", "week1", late)

    marks["student03"] |= {"written_2": "6.0", "written": "10.0", "total": "90.0"}
    marks["student03"] |= {"written_to_mark": "0"}
    today = {row["student"]: row for row in rows_of(table)}
    for student, row in marks.items():
        assert {column: today[student][column] for column in row} == row
    assert (float(today["student04"]["code"]), today["student04"]["problem"]) == (80, "")

    written[-1]["mark"] = "6.0"
    for old, new in zip(written, rows_of(sheet)[: len(written)], strict=True):
        assert {column: new[column] for column in old} == old
    page = teaching / "feedback/student01/week1/week1.html"
    assert "Well argued" in page.read_text(encoding="utf-8")
