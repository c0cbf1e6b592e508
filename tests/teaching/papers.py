"""Make students' papers, and mark them with the real command."""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
from freezing.marking import rows_of

ROOT = Path(__file__).parents[2]
TEACHING = ROOT / "teaching"
WEEKS = ["week1", "week2", "week3", "week4"]
SECRETS = ["HIDDEN TESTS", "hidden_test", "hidden_checks", "reference(", "Model answer"]


def read(folder, week):
    return nbformat.read(folder / week / f"{week}.ipynb", 4)


def cells_of(notebook):
    return {cell.metadata.nbgrader.grade_id: cell for cell in notebook.cells}


SOURCES = {week: cells_of(read(TEACHING / "source", week)) for week in WEEKS}


def run(course, *arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=course, capture_output=True, text=True, **options)


def table(course, week="week1"):
    return {row["student"]: row for row in rows_of(course / "marks" / f"{week}.csv")}


def mark(course, week, *arguments, **options):
    result = run(course.parent, course / "mark.py", week, *arguments, **options)
    assert result.returncode == 0, result.stderr
    return table(course, week)


def page(course, student, week="week1"):
    return (course / "feedback" / student / week / f"{week}.html").read_text(encoding="utf-8")


def attempt(course, week, solved=None, **sources):
    """Fill in the hand-out with our answers, or those named, and then with `sources`."""
    notebook = read(course / "release", week)
    for name, cell in cells_of(notebook).items():
        if cell.metadata.nbgrader.solution and (solved is None or name in solved):
            cell.source = SOURCES[week].get(name, cell).source
        cell.source = sources.get(name, cell.source)
    return notebook


def release(course, week="*"):
    """Release with another seed, and less patience."""
    config = (TEACHING / "nbgrader_config.py").read_text(encoding="utf-8")
    config = re.sub(r"(?m)^SEED = \d+", "SEED = 77", config).replace("timeout = 30", "timeout = 4")
    (course / "nbgrader_config.py").write_text(config, encoding="utf-8")
    result = run(course, "-m", "nbgrader", "generate_assignment", week, "--force")
    assert result.returncode == 0, result.stderr
