"""A class that was marked with a release keeps its marks, and today's mark.py carries on."""

import csv
import shutil
from pathlib import Path

import pytest
from freezing.marking import copy_teaching, rows_of, run

pytest.importorskip("nbgrader")
ARCHIVES = sorted(Path(__file__).parent.glob("*/marked_class.zip"))
# In 8b14f0e, one of student02's marks is overruled, and student03 loses 10 for lateness.
TOTALS = {"d23c9a5": [96.5, 30, 84], "8b14f0e": [96.5, 29, 74]}
pytestmark = [
    pytest.mark.slow,
    pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.parent.name),
]


def fill_in(sheet, entries):
    rows = [row | entries.get((row["student"], row.get("question")), {}) for row in rows_of(sheet)]
    with sheet.open("w", encoding="cp1252", errors="replace", newline="") as file:  # as Excel does
        writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(rows)


def test_it_keeps_its_marks_and_takes_pending_edits_and_late_work(archive, tmp_path):
    teaching, late = tmp_path / "teaching", tmp_path / "late"
    copy_teaching(teaching)
    shutil.unpack_archive(archive, teaching)
    table, sheet = teaching / "marks/week1.csv", teaching / "marks/week1-written.csv"
    marks = {row["student"]: row for row in rows_of(table)}
    overruled = [row for path in teaching.glob("marks/*-changes.csv") for row in rows_of(path)]
    totals = TOTALS[archive.parent.name]
    assert [float(row["total"]) for row in marks.values()] == totals

    # A blank keeps the old mark, so student01's marks can come only from the gradebook.
    blanks = {("student01", f"written_{n}"): {"mark": "", "comment": ""} for n in (1, 2)}
    fill_in(sheet, blanks | {("student03", "written_2"): {"mark": "6,0", "comment": "Très bien"}})
    marks["student03"] |= {"written_2": "6.0", "written": "10.0", "total": str(totals[2] + 6.0)}
    marks["student03"] |= {"written_to_mark": "0"}
    if overruled:  # this release also took a correction in the table itself
        fill_in(table, {("student01", None): {"total": "95,5"}})
        marks["student01"] |= {"total": "95.5", "adjustment": "-1.0", "overruled": "adjustment"}
    late.mkdir()
    paper = (teaching / "submitted/student01/week1/week1.ipynb").read_bytes()
    # Changed a little, because the same paper would get the stored run.
    (late / "student04.ipynb").write_bytes(paper.replace(b"plt.show()", b"plt.show()  # late"))
    for arguments in ([late], []):
        run(teaching, "mark.py", "week1", *arguments)
        today = {row["student"]: row for row in rows_of(table)}
        for student, row in marks.items():
            assert {column: today[student][column] for column in row} == row
    assert (float(today["student04"]["code"]), today["student04"]["problem"]) == (80, "")

    words = [("student01", "Well argued"), ("student04", "<img"), ("student03", "Très bien")]
    for student, text in words + [(row["student"], row["reason"]) for row in overruled]:
        assert text in (teaching / "feedback" / student / "week1/week1.html").read_text("utf-8")
    assert (teaching / "marks/aside/week1-written.csv").exists()
