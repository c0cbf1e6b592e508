"""A class whose first assignment is marked, but for some written answers, and in part overruled."""

import csv
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from ecm_lite.datasets import SHIPPED
from freezing.files import write_zip

WEEK = "week1"
# For each student, how many of the assignment's answer cells are filled in. None means all.
ANSWERED = {"student01": None, "student02": 2, "student03": None}
WRITTEN_MARKS = {
    ("student01", "written_1"): {"mark": "9", "comment": "Well argued"},
    ("student01", "written_2"): {"mark": "7.5"},
    ("student03", "written_1"): {"mark": "4", "comment": "Say why"},
}
OVERRULED = """student,question,mark,reason
student02,test_investigation,5,Right method
student03,adjustment,-10,Two days late
"""
# The feedback pages are left out, as every run of mark.py writes them again.
KEPT = ["gradebook.db", "release/**/*", "submitted/**/*", "autograded/**/*"]
KEPT += ["marks/**/*.csv", "marks/*.json"]


def copy_teaching(target: Path) -> None:
    """Copy what marking needs, and nothing of any class."""
    shutil.copytree(SHIPPED / "teaching/source", target / "source")
    shutil.copytree(SHIPPED / "teaching/marking", target / "marking")
    for path in (SHIPPED / "teaching").glob("*.py"):
        shutil.copy(path, target)


def run(teaching: Path, *arguments: str | Path) -> None:
    subprocess.run([sys.executable, *arguments], cwd=teaching, check=True, timeout=300)


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def fill_in(sheet: Path, entries: dict[tuple[str, str], dict[str, str]]) -> None:
    """Type into the sheet of written answers, by student and question."""
    rows = [row | entries.get((row["student"], row["question"]), {}) for row in rows_of(sheet)]
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def _submission(teaching: Path, n_answered: int | None) -> nbformat.NotebookNode:
    source = nbformat.read(teaching / "source" / WEEK / f"{WEEK}.ipynb", 4)
    notebook = nbformat.read(teaching / "release" / WEEK / f"{WEEK}.ipynb", 4)
    solutions = {cell.metadata.nbgrader.grade_id: cell.source for cell in source.cells}
    answer_cells = [cell for cell in notebook.cells if cell.metadata.nbgrader.solution]
    for cell in answer_cells[:n_answered]:
        cell.source = solutions[cell.metadata.nbgrader.grade_id]
    return notebook


def freeze(folder: Path) -> None:
    with TemporaryDirectory() as temporary:
        teaching, handed_in = Path(temporary, "teaching"), Path(temporary, "handed_in")
        copy_teaching(teaching)
        run(teaching, "-m", "nbgrader", "generate_assignment", WEEK)
        handed_in.mkdir()
        for student, n_answered in ANSWERED.items():
            nbformat.write(_submission(teaching, n_answered), handed_in / f"{student}.ipynb")
        run(teaching, "mark.py", WEEK, handed_in)
        fill_in(teaching / "marks" / f"{WEEK}-written.csv", WRITTEN_MARKS)
        (teaching / "marks" / f"{WEEK}-changes.csv").write_text(OVERRULED, encoding="utf-8")
        run(teaching, "mark.py", WEEK)
        write_zip(folder / "marked_class.zip", teaching, KEPT)
