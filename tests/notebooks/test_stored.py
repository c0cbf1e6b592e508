"""The notebooks as they are committed. tools/refresh_notebooks.py mends most failures."""

import json
import re
import shutil
import subprocess
from copy import deepcopy
from pathlib import Path

import nbformat
import pytest
from refresh_notebooks import fill_exercises, worked_solution

from ecm_lite.course.exercises.checker import all_exercises

FOLDER = Path(__file__).parents[2] / "notebooks"
LESSONS = sorted(FOLDER.glob("*.ipynb"))


@pytest.fixture(params=LESSONS, ids=lambda path: path.stem)
def notebook(request):
    return nbformat.read(request.param, as_version=4)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_run_once_in_order_without_complaint(notebook):
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]


def test_every_figure_and_widget_has_a_picture_with_alt_text(notebook):
    drawing = [
        c
        for c in code_cells(notebook)
        if re.search(r"\b(plot|explore)_\w+\(|Workbench\(|Sandbox\(", c.source)
    ]
    assert drawing
    for cell in drawing:
        [picture] = [each for each in cell.outputs if "image/png" in each.get("data", {})]
        assert len(picture.metadata["image/png"]["alt"]) > 20


def test_no_widget_state_and_no_machine_paths(notebook):
    text = re.sub(r'"image/png": "[^"]*"', "", json.dumps(notebook))
    assert "vnd.jupyter.widget" not in text
    assert not re.search(r"/(home|Users|root|tmp|work)/|site-packages|[A-Z]:\\\\", text)


def test_exercises_match_their_one_source(notebook):
    filled = deepcopy(notebook)
    fill_exercises(filled)
    assert filled == notebook


def test_every_exercise_is_set_once():
    cells = [cell for path in LESSONS for cell in code_cells(nbformat.read(path, as_version=4))]
    names = [cell.metadata["exercise"] for cell in cells if "exercise" in cell.metadata]
    assert sorted(names) == sorted(all_exercises())


def test_links_lead_to_lessons_and_to_the_glossary(notebook):
    for link in re.findall(
        r"\]\((?!http|attachment:)([^)]+)\)", "\n".join(c.source for c in notebook.cells)
    ):
        assert FOLDER / link in [*LESSONS, FOLDER / "glossary.md"]
    assert "(glossary.md)" in notebook.cells[0].source


def text_of(notebook):
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def test_it_has_an_investigation_with_a_worked_solution(notebook):
    cell, code = worked_solution(notebook)
    assert "## Investigation" in text_of(notebook)
    assert "solution" in cell.metadata["tags"]
    assert cell.attachments, "the solution draws nothing"
    assert "```text" in cell.source, "the solution prints nothing"
    for command in (["check", "--ignore=F821,I"], ["format", "--check"]):
        if ruff := shutil.which("ruff"):
            subprocess.run(
                [ruff, *command, "-q", "--stdin-filename=a.py"], input=code.encode(), check=True
            )


def test_it_ends_with_readings_and_a_rule_parts_the_quiz_questions(notebook):
    readings = text_of(notebook).split("## Further reading")[1]
    assert re.search(r"^- ", readings, re.M)
    assert not re.search(
        r"</details>\s*\*\*\d", "".join(c.source for c in notebook.cells if "## Quiz" in c.source)
    )


@pytest.mark.parametrize("path", [p for p in LESSONS if p.name < "09"], ids=lambda path: path.stem)
def test_each_core_lesson_shows_the_pipeline(path):
    code = "".join(cell.source for cell in code_cells(nbformat.read(path, as_version=4)))
    assert "plot_pipeline(" in code or "show_progress(" in code
