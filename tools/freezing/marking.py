"""A class whose first assignment is marked, but for some written answers, and in part overruled."""

import csv
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import nbformat

from ecm_lite.datasets import SHIPPED
from freezing.files import write_zip

WEEK = "week1"
# For each student, how many of the assignment's answer cells are filled in. None means all.
ANSWERED = {"student01": None, "student02": 2, "student03": None}
ENTRIES = [  # the student, the question, whether it overrules, the mark and its words
    ("student01", "written_1", False, "9", "Well argued"),
    ("student01", "written_2", False, "7.5", ""),
    ("student03", "written_1", False, "4", "Say why"),
    ("student02", "test_investigation", True, "5", "Right method"),
    ("student03", "adjustment", True, "-10", "Two days late"),
]
# The feedback pages are left out, as every run of mark.py writes them again.
KEPT = ["gradebook.db", "release/**/*", "marks/*.csv", "marks/marks.db"]
fetch = build_opener(ProxyHandler({})).open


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


@contextmanager
def marking_form(teaching: Path, week: str = WEEK) -> Iterator[str]:
    """Give the address of the form. Afterwards press Ctrl+C, which writes the files."""
    command, quiet = (
        [sys.executable, "mark.py", week, "--browser"],
        os.environ | {"BROWSER": "true"},
    )
    with subprocess.Popen(
        command, cwd=teaching, env=quiet, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield next(line.split()[-1] for line in server.stdout or [] if "http://" in line)
        finally:
            server.send_signal(signal.SIGINT)
            server.communicate()


def enter(address: str, student: str, question: str, overrules: bool, mark: str, words: str) -> str:
    """Fill in one part of the form, as a browser would, and give the reply."""
    answer = ""
    if not overrules:
        text = fetch(f"{address}question-{question}").read().decode()
        [answer] = re.findall(rf'value="{student}"><[^>]*><[^>]*value="(\w+)"', text)
    fields = {"student": student, "question": question, "answer": answer}
    return (
        fetch(address, urlencode(fields | {"typed": mark, "words": words}).encode()).read().decode()
    )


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
        with marking_form(teaching) as address:
            for entry in ENTRIES:
                enter(address, *entry)
        write_zip(folder / "marked_class.zip", teaching, KEPT)
