"""Turn a folder of submissions into a CSV of marks and a feedback page for each student.

This runs the students' code with your permissions. See docs/marking.md.
"""

import argparse
import csv
import html
import logging
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters import Autograde, GenerateFeedback, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config.loader import PyFileConfigLoader

HERE = Path(__file__).resolve().parent
COLUMNS = ["student", "code", "written", "total", "out_of", "written_to_mark", "problem"]
SHEET_COLUMNS = ["student", "question", "out_of", "mark", "comment", "answer"]


class Marking:
    """The marking of one assignment, in nbgrader's usual folders."""

    def __init__(self, week: str) -> None:
        self.week = week
        self.config = PyFileConfigLoader("nbgrader_config.py", str(HERE)).load_config()
        self.course = CourseDirectory(config=self.config)
        self.table = HERE / "marks" / f"{week}.csv"
        self.sheet = HERE / "marks" / f"{week}-written.csv"
        self.table.parent.mkdir(exist_ok=True)
        with self.gradebook() as book:
            try:
                notebook = book.find_notebook(week, week)
            except MissingEntry:
                advice = f"In {HERE}, run: nbgrader generate_assignment {week}"
                raise SystemExit(f"{week} has not been released. {advice}") from None
            self.cells = {cell.name for cell in notebook.source_cells}
            self.points = {cell.name: cell.max_score for cell in notebook.grade_cells}
            self.written = [c.name for c in notebook.grade_cells if c.cell_type == "markdown"]

    def gradebook(self) -> Gradebook:
        return Gradebook(self.course.db_url, self.course.course_id)

    def path(self, stage: str, student: str, suffix: str = ".ipynb") -> Path:
        return HERE / stage / student / self.week / f"{self.week}{suffix}"

    def convert(self, converter: type, student: str) -> None:
        """Run one of nbgrader's stages. `problem` reports a failure, and the log has its cause."""
        course = CourseDirectory(config=self.config, assignment_id=self.week, student_id=student)
        log = logging.getLogger("marking")
        with suppress(NbGraderException):
            converter(coursedir=course, config=self.config, force=True, log=log).start()

    def collect(self, folder: Path) -> list[str]:
        """Copy in each STUDENT.ipynb, or the notebook in each folder STUDENT."""
        found: dict[str, bytes | None] = {}
        for entry in sorted(folder.iterdir()):
            if entry.name.startswith((".", "__MACOSX")):
                continue
            # nbgrader puts the name in a glob, and a spreadsheet reads a leading - as a formula.
            student = re.sub(r"[^\w.-]|^-", "_", entry.name if entry.is_dir() else entry.stem)
            if entry.is_dir():
                files = [
                    file
                    for file in entry.rglob("*.ipynb")
                    if not any(part.startswith(".") for part in file.relative_to(entry).parts)
                ]
                files = [file for file in files if file.stem == self.week] or files
            elif entry.suffix == ".ipynb":
                files = [entry]
            else:
                print(f"Skipped {entry.name}: not a notebook.")
                continue
            if student.casefold() in map(str.casefold, found):
                raise SystemExit(f"Two submissions are named {student}. Rename or remove one.")
            found[student] = files[0].read_bytes() if len(files) == 1 else None
        if not found:
            raise SystemExit(f"There are no submissions in {folder}.")
        for student, content in found.items():
            target = self.path("submitted", student)
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.exists() and target.read_bytes() != content:
                print(f"{student} has handed in a new version. Check any written marks.")
                target.unlink()
            if content is not None:
                target.write_bytes(content)
        return list(found)

    def autograde(self, student: str) -> None:
        # Nothing from an earlier run may stand in for a test that is now missing or fails to run.
        shutil.rmtree(self.path("autograded", student).parent, ignore_errors=True)
        with self.gradebook() as book, suppress(MissingEntry):
            for grade in book.find_submission_notebook(self.week, self.week, student).grades:
                grade.auto_score = None
            book.db.commit()
        if named_cells(self.path("submitted", student)):
            self.convert(Autograde, student)

    def problem(self, student: str) -> str:
        """Say what the instructor should look at, if anything."""
        if not self.path("submitted", student).exists():
            return "no notebook, or several to choose from"
        if not named_cells(self.path("submitted", student)):
            return "damaged notebook: unreadable, or not made from the hand-out"
        if not self.path("autograded", student).exists():
            return "could not be run: the kernel died, or the notebook is damaged"
        notebook, problems = nbformat.read(self.path("autograded", student), 4), []
        errors = [out.get("ename") for cell in notebook.cells for out in cell.get("outputs", [])]
        if "CellTimeoutError" in errors:
            problems.append("timed out: perhaps an endless loop")
        if missing := self.cells - named_cells(self.path("autograded", student)).keys():
            problems.append(f"missing cells: {' '.join(sorted(missing))}")
        return "; ".join(problems)

    def enter_written_marks(self) -> None:
        """Copy the instructor's sheet into the gradebook. A mistake stops before any change."""
        if not self.sheet.exists():
            return
        with self.sheet.open(encoding="utf-8-sig", newline="") as file, self.gradebook() as book:
            try:
                rows = list(csv.DictReader(file))
            except UnicodeDecodeError:
                raise SystemExit(f"Save {self.sheet.name} as CSV in UTF-8.") from None
            for number, row in enumerate(rows, start=2):
                try:
                    key = row["question"], self.week, self.week, row["student"]
                    grade, text = book.find_grade(*key), (row["mark"] or "").strip()
                    if text:
                        if not 0 <= float(text) <= grade.max_score:
                            raise ValueError(text)
                        grade.manual_score, grade.needs_manual_grade = float(text), False
                    if row["comment"]:
                        book.find_comment(*key).manual_comment = row["comment"]
                except (KeyError, ValueError, MissingEntry):
                    book.db.rollback()
                    raise SystemExit(
                        f"Row {number} of {self.sheet.name} needs a known student and question, "
                        "and a mark from 0 to out_of, with commas between the columns."
                    ) from None
            book.db.commit()

    def results(self, student: str) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """Return the student's row of marks, and their rows of the sheet of written answers."""
        scores, answers, to_mark = dict.fromkeys(self.points, 0.0), [], 0
        if cells := named_cells(self.path("autograded", student)):
            with self.gradebook() as book:
                for name in self.points:
                    key = name, self.week, self.week, student
                    grade = book.find_grade(*key)
                    scores[name] = grade.score
                    if name in self.written and name in cells:
                        mark = grade.manual_score
                        mark = grade.auto_score if mark is None else mark
                        to_mark += mark is None
                        comment = book.find_comment(*key).manual_comment
                        # The prefix stops a spreadsheet from reading the answer as a formula.
                        answer = f"> {cells[name].source[:10_000]}"
                        values = [student, name, grade.max_score, grade.manual_score, comment]
                        answers.append(dict(zip(SHEET_COLUMNS, [*values, answer], strict=True)))
        total, written = sum(scores.values()), sum(scores[name] for name in self.written)
        values = [student, total - written, written, total, sum(self.points.values()), to_mark]
        return dict(zip(COLUMNS, [*values, self.problem(student)], strict=True)) | scores, answers

    def write_feedback(self, student: str) -> None:
        page = self.path("feedback", student, ".html")
        shutil.rmtree(page.parent, ignore_errors=True)
        if self.path("autograded", student).exists():
            self.convert(GenerateFeedback, student)
        if not page.exists():
            reason = html.escape(self.problem(student) or "the page could not be made")
            page.parent.mkdir(parents=True, exist_ok=True)
            text = f"<h1>{self.week}</h1><p>Please see your instructor ({reason}).</p>"
            page.write_text(f'<!DOCTYPE html><meta charset="utf-8">{text}', encoding="utf-8")

    def report(self) -> None:
        rows, answers = [], []
        for folder in sorted(HERE.glob(f"submitted/*/{self.week}")):
            self.write_feedback(student := folder.parent.name)
            row, written = self.results(student)
            rows.append(row)
            answers += written
            print(f"{student}: {row['total']:g} of {row['out_of']:g}  {row['problem']}".strip())
        write_csv(self.table, [*COLUMNS, *self.points], rows)
        write_csv(self.sheet, SHEET_COLUMNS, answers)
        print(f"Marks: {self.table}\nFeedback: {HERE / 'feedback'}")
        if waiting := sum(row["written_to_mark"] for row in rows):
            print(f"Written answers still to mark: {waiting}, in {self.sheet}")


def named_cells(path: Path) -> dict[str, Any]:
    """Return a notebook's nbgrader cells by name, or none if it cannot be read."""
    try:
        cells = nbformat.read(path, 4).cells
        named = [cell for cell in cells if "grade_id" in cell.metadata.get("nbgrader", {})]
        return {cell.metadata.nbgrader.grade_id: cell for cell in named}
    except Exception:  # damage shows as almost any error
        return {}


def write_csv(path: Path, columns: list[str], rows: list[dict[str, Any]]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the BOM
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(rows)


def main() -> None:
    weeks = sorted(path.name for path in (HERE / "source").iterdir() if path.is_dir())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignment", choices=weeks)
    parser.add_argument(
        "folder", nargs="?", type=Path, help="submissions; omit it to enter the written marks only"
    )
    arguments = parser.parse_args()
    if arguments.folder and not arguments.folder.is_dir():
        parser.error(f"{arguments.folder} is not a folder")
    marking = Marking(arguments.assignment)
    log = logging.getLogger("marking")
    log.addHandler(logging.FileHandler(marking.table.with_suffix(".log"), encoding="utf-8"))
    log.propagate = False
    marking.enter_written_marks()
    for student in marking.collect(arguments.folder) if arguments.folder else []:
        print(f"Running {student}", flush=True)
        marking.autograde(student)
    marking.report()


if __name__ == "__main__":
    main()
