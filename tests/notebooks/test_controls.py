from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_notebook

HERE = Path(__file__).parent
LESSONS = sorted((HERE.parents[1] / "notebooks").glob("*.ipynb"))


def run_and_move(notebook, folder):
    mover = (HERE / "move_controls.py").read_text(encoding="utf-8")
    notebook.cells.append(new_code_cell(f"{mover}\nmove_every_control()"))
    NotebookClient(notebook, kernel_name="python3", store_widget_state=False).execute(cwd=folder)
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_every_control_works(path, tmp_path):
    outputs = run_and_move(nbformat.read(path, as_version=4), tmp_path)
    assert [each.text for each in outputs if each.get("name") == "stderr"] == []


@pytest.mark.parametrize(
    ("draw", "message"), [("str(n)", "changes nothing"), ("str(1 / n)", "ZeroDivisionError")]
)
def test_a_dead_or_failing_control_is_caught(draw, message, tmp_path):
    source = (
        "from ecm_lite.course import controls, drawing, explorer\n"
        "figure, _ = drawing.new_figure(('x', 'y'))\n"
        f"explorer.Explorer(figure, lambda n: {draw}, dict(n=controls.slider('n', 1, 0, 2)), '')"
    )
    with pytest.raises(CellExecutionError) as caught:
        run_and_move(new_notebook(cells=[new_code_cell(source)]), tmp_path)
    assert message in f"{caught.value.ename} {caught.value.evalue}"
