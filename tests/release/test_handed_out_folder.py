"""A folder that a release handed out, with a student's answers in it, carries on today."""

import json
import re
import shutil
from pathlib import Path

import nbformat
import pytest
from freezing.handout import NOTE

from ecm_lite.course import yours_or_ours
from ecm_lite.course.handout.launcher import LESSONS, main

ARCHIVES = sorted(Path(__file__).parent.glob("*/handout.zip"))
RECORD = ".ecm-course.json"


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.parent.name)
def folder(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path / "course")
    return tmp_path / "course"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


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
