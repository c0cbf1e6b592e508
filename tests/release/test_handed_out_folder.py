"""A folder that a release handed out, with a student's answers in it, carries on today."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from freezing.handout import NOTE

from ecm_lite.course import yours_or_ours
from ecm_lite.course.handout.launcher import LESSONS, main

ARCHIVES = sorted(Path(__file__).parent.glob("*/handout.zip"))
RECORD = ".ecm-course.json"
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


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.parent.name)
def folder(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path / "course")
    return tmp_path / "course"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def work_in(folder):
    found = {name: each for name, each in contents(folder).items() if NOTE.encode() in each}
    found.pop("what-changed.md", None)  # it quotes the student's lines
    return found


def sources(path):
    return [cell.source for cell in nbformat.read(path, 4).cells]


def test_an_update_loses_nothing_and_brings_every_lesson_of_today(folder):
    before, work = contents(folder), work_in(folder)
    assert len(work) == 6
    main(["start", str(folder), "--no-launch"])
    after = contents(folder)
    assert work_in(folder) == work
    assert set(before) <= set(after)
    answers = [path.name for path in folder.glob(".ecm-answers/*")]
    assert [after[name] for name in answers] == [before[name] for name in answers]
    for name, given in json.loads(before[RECORD])["given"].items():
        assert set(given) <= set(json.loads(after[RECORD])["given"][name])
    for lesson in LESSONS:
        if lesson.name not in work:
            assert sources(folder / lesson.name) == sources(lesson)
    main(["start", str(folder), "--no-launch"])
    assert contents(folder) == after


def test_a_correction_replaces_an_untouched_lesson_and_goes_beside_an_answered_one(
    folder, tmp_path
):
    corrected, work = tmp_path / "corrected", work_in(folder)
    corrected.mkdir()
    for lesson in LESSONS:
        notebook = nbformat.read(lesson, 4)
        notebook.cells.append(nbformat.v4.new_markdown_cell("A correction."))
        nbformat.write(notebook, corrected / lesson.name)
    main(["start", str(folder), "--no-launch", "--from", str(corrected)])
    assert work_in(folder) == work
    for lesson in LESSONS:
        beside = folder / f"{lesson.stem} (new).ipynb"
        assert beside.exists() == (lesson.name in work)
        assert sources(beside if beside.exists() else folder / lesson.name)[-1] == "A correction."


def test_its_answers_count_in_lesson_07(folder, monkeypatch, capsys):
    def collected():
        """Name the functions that the folder's lesson 07 asks for."""
        [lesson] = folder.glob("07_*.ipynb")
        calls = re.findall(r"yours_or_ours\((.*)\)", "\n".join(sources(lesson)))
        return set(re.findall(r'"(\w+)"', " ".join(calls)))

    released = collected()
    main(["start", str(folder), "--no-launch"])
    wanted = sorted(released | collected())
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
