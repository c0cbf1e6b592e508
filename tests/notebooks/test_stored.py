"""The notebooks as they are committed. tools/refresh_notebooks.py mends most failures."""

import json
import re
from copy import deepcopy
from pathlib import Path

import nbformat
import pytest
from refresh_notebooks import fill_exercises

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
        if re.search(r"\.(plot|explore)_\w+\(|Workbench\(", c.source)
    ]
    assert len(drawing) >= 3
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
    assert sum("exercise" in cell.metadata for cell in code_cells(notebook)) >= 2


def test_every_exercise_is_set_once():
    cells = [cell for path in LESSONS for cell in code_cells(nbformat.read(path, as_version=4))]
    names = [cell.metadata["exercise"] for cell in cells if "exercise" in cell.metadata]
    assert sorted(names) == sorted(all_exercises())


def test_links_lead_to_lessons(notebook):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", "\n".join(c.source for c in notebook.cells)):
        assert FOLDER / link in LESSONS
