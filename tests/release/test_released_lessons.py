"""The lessons as students hold them, solved, still run on today's package."""

import json
from pathlib import Path

import pytest

LESSONS = {
    f"{path.parent.name}-{name}": cells
    for path in sorted(Path(__file__).parent.glob("*/lessons.json"))
    for name, cells in json.loads(path.read_text(encoding="utf-8")).items()
}


@pytest.mark.parametrize("name", LESSONS)
def test_its_imports_and_its_exercises_work(name, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    imports, *cells = LESSONS[name]
    exercises, namespace = [cell for cell in cells if "\ncheck(" in cell], {}
    earlier_answers = [cell for cell in cells if '= yours_or_ours("' in cell]
    exec("\n".join([imports, *earlier_answers]), namespace)
    capsys.readouterr()
    exec("\n".join(exercises), namespace)
    assert capsys.readouterr().out == "Correct.\n" * len(exercises) != ""


@pytest.mark.long
@pytest.mark.parametrize("name", LESSONS)
def test_it_runs_from_top_to_bottom(name, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(LESSONS[name]), {})
    assert capsys.readouterr().out.count("Correct.") >= 2
