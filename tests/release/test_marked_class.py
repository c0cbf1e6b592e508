"""A class that was marked with a release keeps its marks, and today's mark.py carries on."""

import shutil
from pathlib import Path

import pytest
from freezing.marking import copy_teaching, fill_in, rows_of, run

pytest.importorskip("nbgrader")
ARCHIVES = sorted(Path(__file__).parent.glob("*/marked_class.zip"))
# In 8b14f0e, one of student02's marks is overruled, and student03 loses 10 for lateness.
TOTALS = {"d23c9a5": [96.5, 30, 84], "8b14f0e": [96.5, 29, 74]}


@pytest.mark.slow
@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.parent.name)
def test_it_keeps_its_marks_and_takes_a_written_mark_and_late_work(archive, tmp_path):
    teaching, late = tmp_path / "teaching", tmp_path / "late"
    copy_teaching(teaching)
    shutil.unpack_archive(archive, teaching)
    table, sheet = teaching / "marks/week1.csv", teaching / "marks/week1-written.csv"
    marks = {row["student"]: row for row in rows_of(table)}
    written = rows_of(sheet)
    overruled = [row for path in teaching.glob("marks/*-changes.csv") for row in rows_of(path)]
    totals = TOTALS[archive.parent.name]
    assert [float(row["total"]) for row in marks.values()] == totals

    # A blank keeps the old mark, so student01's marks can come only from the gradebook.
    blanks = {("student01", f"written_{n}"): {"mark": "", "comment": ""} for n in (1, 2)}
    fill_in(sheet, blanks | {("student03", "written_2"): {"mark": "6"}})
    late.mkdir()
    shutil.copy(teaching / "submitted/student01/week1/week1.ipynb", late / "student04.ipynb")
    run(teaching, "mark.py", "week1", late)

    marks["student03"] |= {"written_2": "6.0", "written": "10.0", "total": str(totals[2] + 6.0)}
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
    assert rows_of(teaching / "marks/week1-changes.csv") == overruled
    for row in overruled:
        page = teaching / "feedback" / row["student"] / "week1/week1.html"
        assert row["reason"] in page.read_text(encoding="utf-8")
