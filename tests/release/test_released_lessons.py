"""The lessons as students hold them, solved, still run on today's package."""

import json
from pathlib import Path

import pytest

LESSONS = json.loads((Path(__file__).parent / "d8fbd9e/lessons.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", LESSONS)
def test_its_imports_and_its_exercises_work(name, capsys):
    imports, *cells = LESSONS[name]
    exercises, namespace = [cell for cell in cells if "\ncheck(" in cell], {}
    exec(imports, namespace)
    capsys.readouterr()
    exec("\n".join(exercises), namespace)
    assert capsys.readouterr().out == "Correct.\n" * len(exercises) != ""


@pytest.mark.slow
@pytest.mark.parametrize("name", LESSONS)
def test_it_runs_from_top_to_bottom(name, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(LESSONS[name]), {})
    assert capsys.readouterr().out.count("Correct.") >= 2
