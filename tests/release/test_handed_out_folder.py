"""A folder that a release handed out, with a student's answers in it, carries on today."""

import json
import os
import re
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import nbformat
import pytest
from freezing.handout import NOTE
from nbclient import NotebookClient

from ecm_lite.course import yours_or_ours
from ecm_lite.course.exercises.exercise import all_exercises
from ecm_lite.course.handout.launcher import main
from ecm_lite.course.handout.record import LESSONS
from ecm_lite.course.handout.versions import prepared, typed

ARCHIVES = sorted(Path(__file__).parent.glob("*/handout.zip"))
# Run cells in a new IPython, as a restarted kernel would. For each, give its error and its prints.
KERNEL = """
import contextlib, io, json, sys
from IPython.core.interactiveshell import InteractiveShell
shell, results = InteractiveShell.instance(xmode="Minimal"), []
for cell in json.load(sys.stdin):
    with contextlib.redirect_stdout(io.StringIO()) as said:
        error = shell.run_cell(cell).error_in_exec
    results.append([type(error).__name__ if error else "", said.getvalue()])
print(json.dumps(results))
"""


def first_release(folder):
    """It had no `start`: a student worked in a copy of its notebooks."""
    for lesson in LESSONS:
        command = ["git", "show", f"d8fbd9e:notebooks/{lesson.name}"]
        shown = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True)
        if shown.stdout:
            notebook = nbformat.reads(shown.stdout.decode(), 4)
            if re.match("0[02-49]", lesson.name):
                notebook.cells.append(nbformat.v4.new_markdown_cell(NOTE))
                for stub, solution in pairwise(notebook.cells):
                    if stub.cell_type == "code" and (name := stub.metadata.get("exercise")):
                        code = re.search(r"```python\n(.*?)```", solution.source, re.S)[1]
                        stub.source = f"{code}\ncheck({name})"
            nbformat.write(notebook, folder / lesson.name)
    if not any(folder.iterdir()):
        pytest.skip("this copy has no git history")


@pytest.fixture(params=[None, *ARCHIVES], ids=lambda path: path.parent.name if path else "d8fbd9e")
def folder(request, tmp_path):
    (tmp_path / "course").mkdir()
    if request.param:
        shutil.unpack_archive(request.param, tmp_path / "course")
    else:
        first_release(tmp_path / "course")
    return tmp_path / "course"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def work_in(folder):
    """List the student's cells in each notebook that has any."""
    found = {}
    for path in folder.glob("*.ipynb"):
        if NOTE in sources(path):
            answers = [e for e in sources(path) if re.search(r"(?m)^check\(", e)]
            found[path.name] = {NOTE, *(e for e in answers if "# your code here" not in e)}
    return found


def sources(file):
    return [text for _, text in typed(file if isinstance(file, bytes) else file.read_bytes())]


def test_an_update_loses_nothing_and_brings_every_lesson_of_today(folder):
    before, work = contents(folder), work_in(folder)
    assert len(work) == 5
    main(["start", str(folder), "--no-launch"])
    after = contents(folder)
    assert work_in(folder) == work
    assert set(before) <= set(after)
    assert {before[name] for name in work} == {e.read_bytes() for e in folder.glob("backups/*")}
    answers = [path.name for path in folder.glob(".ecm-answers/*")]
    assert [after[name] for name in answers] == [before[name] for name in answers]
    assert sorted(path.name for path in folder.glob("*.ipynb")) == [e.name for e in LESSONS]
    for lesson in LESSONS:
        today = sources(prepared(lesson, set(after), solutions=True))
        now, theirs = sources(folder / lesson.name), work.get(lesson.name, set())
        assert all("# your code here" in each for each in set(today) - set(now))
        assert all(each.startswith("**") for each in set(now) - set(today) - theirs)
    assert NOTE.encode() not in after["what-changed.md"]
    main(["start", str(folder), "--no-launch"])
    assert contents(folder) == after


@pytest.mark.slow
def test_a_merged_lesson_runs_and_its_answers_are_checked(folder):
    main(["start", str(folder), "--no-launch"])
    for name in work_in(folder):
        notebook = nbformat.read(folder / name, 4)
        NotebookClient(notebook).execute(cwd=folder)
        for cell in notebook.cells:
            is_answer = cell.cell_type == "code" and "# your code here" not in cell.source
            if is_answer and cell.metadata.get("exercise") in all_exercises():
                assert "Correct." in str(cell.outputs)


def test_its_answers_count_in_lesson_07(folder, monkeypatch, capsys):
    answered = set(re.findall(r"def (\w+)", str(work_in(folder))))
    main(["start", str(folder), "--no-launch"])
    wanted = sorted(answered & set(all_exercises()))
    monkeypatch.chdir(folder)
    capsys.readouterr()
    yours_or_ours(*wanted)
    assert re.findall(r"(\w+): yours, from", capsys.readouterr().out) == wanted != []


def run_cells(folder, cells):
    settings = {"input": json.dumps(cells), "text": True, "cwd": folder}
    settings["env"] = os.environ | {"IPYTHONDIR": str(folder / ".ipython")}
    return json.loads(subprocess.check_output([sys.executable, "-c", KERNEL], **settings))


def test_kept_answers_count_without_their_notebooks(tmp_path, monkeypatch, capsys):
    shutil.unpack_archive(Path(__file__).parent / "8b14f0e/handout.zip", tmp_path)
    for path in tmp_path.glob("*.ipynb"):
        path.unlink()
    names = [path.stem for path in tmp_path.glob(".ecm-answers/*.json")]
    monkeypatch.chdir(tmp_path)
    yours_or_ours(*names)
    said = capsys.readouterr().out
    assert re.findall(r"(\w+): yours, from 0.*, where it passed on", said) == names != []


def test_a_new_folder_loads_no_migration_of_answers(tmp_path):
    for _ in range(2):
        main(["start", str(tmp_path / "new"), "--no-launch"])
    cell = "import sys, ecm_lite.course as c; c.yours_or_ours('nearest'); print(*sys.modules)"
    [(error, said)] = run_cells(tmp_path / "new", [cell])
    assert not error
    assert "ecm_lite._stored.answers" not in said.split()


@pytest.mark.slow
def test_each_old_import_and_check_works_or_says_to_start_again(folder):
    notebooks = [nbformat.read(path, 4) for path in sorted(folder.glob("*.ipynb"))]
    code = [[cell for cell in each.cells if cell.cell_type == "code"] for each in notebooks]
    imports = [cells[0].source for cells in code]
    exercises = [cell.source for cells in code for cell in cells if "exercise" in cell.metadata]
    for error, said in run_cells(folder, imports + exercises):
        is_lost = bool(error) or "Write your answer with" in said
        assert ("run `ecm-lite start`" in said) == is_lost, said


def test_only_what_is_missing_from_the_package_gets_the_advice(tmp_path):
    gone = [
        "from ecm_lite.course import check, lesson11, show_source",
        "from ecm_lite.course.toys import flats_data",
        "from ecm_lite.course.checker import check",
        "from ecm_lite.course import cases; cases.plot_gone()",
        "cases.plot_case('M2')",
        "from ecm_lite.course import profiles; profiles.explore_history()",
        "import ecm_lite.course; ecm_lite.course.lesson11",
        "ecm_lite.course.yours_or_ours('m6')",
        "def m6(targets): return ...\necm_lite.course.check(m6)",
    ]
    other = ["import numpy; numpy.gone", "from numpy import gone", "'text'.gone", "1 / 0", "def ("]
    other.append("len()")
    advised = ["run `ecm-lite start`" in said for _, said in run_cells(tmp_path, gone + other)]
    assert advised == [True] * len(gone) + [False] * len(other)
