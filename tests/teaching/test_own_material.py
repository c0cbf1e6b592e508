"""Follow docs/own-material.md."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from ecm_lite import load_dataset

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/own-material.md").read_text("utf-8")
LOADING, SOLUTION, STUB = re.findall(r"```python\n(.*?)```", PAGE, re.S)


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("...", "Not solved yet"),
        ("np.max(guesses - y)", "Take the absolute value first."),
        ("max(abs(y - guesses))", "Correct."),
    ],
)
def test_an_exercise_in_a_notebook(capsys, answer, reply):
    exec(SOLUTION + STUB.replace("...", answer), {})
    assert reply in capsys.readouterr().out


@pytest.mark.long
@pytest.mark.parametrize("number", ["00", "02", "07", "08b"])
def test_a_lesson_runs_on_another_data_set_and_marks_what_depends_on_the_data(tmp_path, number):
    X, y = load_dataset("power_plant")
    X.assign(strength=y)[:1200].to_csv(tmp_path / "bricks.csv", index=False)
    [path] = ROOT.glob(f"notebooks/{number}_*.ipynb")
    notebook = nbformat.read(path, 4)
    [cell] = [each for each in notebook.cells if 'unit = "dB"' in each.source]
    reading = re.search(r"read_table\(.*", LOADING)[0]
    source = cell.source.replace('load_dataset("airfoil")', reading).replace("dB", "MPa")
    cell.source = f"from ecm_lite import read_table\n{source}"
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    for cell in notebook.cells:
        shown = [
            o.get("text") or o.get("data", {}).get("text/plain") for o in cell.get("outputs", [])
        ]
        assert not re.search("dB|decibel", str(shown))
    assert any('class="from-data"' in cell.source for cell in notebook.cells)
