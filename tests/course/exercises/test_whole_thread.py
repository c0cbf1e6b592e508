"""Lessons 02 to 07, answered in four styles. A model wrote the answers without seeing ours.

In `students/`, `# %% 03 nearest` starts the cell that replaces an exercise, and `# %% 03` starts
a cell of the student's own. They leave `level_by_vote` unsolved, so ours stands in.
"""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

ROOT = Path(__file__).parents[3]
STUDENTS = sorted(Path(__file__).with_name("students").glob("*.txt"))
USE_THE_FILE = """
import sys
sys.modules["ecm_lite"] = None  # so that importing it fails
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression
from my_ecm import assess
random = np.random.default_rng(0)
X = random.uniform(size=(83, 2))
y = X[:, 0] + random.normal(0, np.where(X[:, 1] > 0.7, 1, 0.01))
levels = assess(LinearRegression(), X, y, [[0.5, 0.1], [0.5, 0.9]])[1]
assert levels[0] == 0 < levels[1], levels
queries, classifier = random.uniform(size=(60, 2)), RandomForestClassifier(random_state=0)
is_warned = assess(LinearRegression(), X, y, queries, classifier=classifier)[1] > 0
assert is_warned[queries[:, 1] > 0.7].mean() > 3 * is_warned[queries[:, 1] < 0.7].mean()
"""


def answered(number, student):
    """Give a lesson's code cells with the student's answers, and without its slow explorers."""
    [lesson] = ROOT.glob(f"notebooks/{number}_*.ipynb")
    _, *parts = re.split(r"^# %% (\d\d) ?(\w*)\n", student.read_text(encoding="utf-8"), flags=re.M)
    own = [parts[i + 1 : i + 3] for i in range(0, len(parts), 3) if parts[i] == number]
    cells = []
    for cell in nbformat.read(lesson, 4).cells:
        if cell.cell_type == "code" and cell.metadata.get("exercise") in dict(own):
            n = 1 + [name for name, _ in own].index(cell.metadata["exercise"])
            cells, own = cells + [source for _, source in own[:n]], own[n:]
        elif cell.cell_type == "code" and "explore_" not in cell.source:
            cells.append(cell.source)
    return cells + [source for _, source in own]  # answers to exercises of later lessons


def run(cells, path, monkeypatch):
    monkeypatch.setenv("JPY_SESSION_NAME", str(path))
    notebook = new_notebook(cells=[new_code_cell(each) for each in cells])
    NotebookClient(notebook).execute(cwd=path.parent)
    return "".join(each.get("text", "") for cell in notebook.cells for each in cell.outputs)


@pytest.mark.long
@pytest.mark.parametrize("student", STUDENTS, ids=lambda path: path.stem)
def test_it_agrees_with_the_package_and_runs_without_it(student, tmp_path, monkeypatch):
    for number in ("02", "03", "04", "05", "06"):  # under other names, and never saved
        said = run(answered(number, student), tmp_path / f"Copy {number}.ipynb", monkeypatch)
        assert said.count("Correct.\n") == 2, said
        assert "could not be kept" not in said

    cells = answered("07", student)
    end = next(i for i, cell in enumerate(cells) if "The same level as" in cell)
    cells = [*cells[: end + 1], "write_my_ecm()", "show_progress()"]
    said = run(cells, tmp_path / "07.ipynb", monkeypatch)
    assert len(re.findall(r"yours, from Copy 0\d.ipynb, where it passed on 2", said)) == 8, said
    assert said.count("yours, from this notebook") == 2, said
    assert "on 378 of 378 queries" in said
    assert "10 of its 11 pieces are yours" in said
    assert "You have solved 12 of" in said
    subprocess.run([sys.executable, "-c", USE_THE_FILE], cwd=tmp_path, check=True)
