import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from ecm_lite.course import yours_or_ours
from ecm_lite.course.exercises.checker import all_exercises


def save(name, *cells):
    nbformat.write(new_notebook(cells=[new_code_cell(each) for each in cells]), name)


def test_right_answers_are_taken_from_saved_lessons_and_ours_fill_the_gaps(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    helper, slow_cell = "ONE = 1\ndef gaps(f, p): return ONE * np.abs(f - p)", "raise SystemExit"
    answer = "def m2(f, p): return gaps(f, p).mean()"
    save("04_mine.ipynb", "import numpy as np", "def broken(:", helper, slow_cell, answer)
    save("05_mine.ipynb", "def m6(y): return 7")
    (tmp_path / "06_damaged.ipynb").write_text("{")
    m2, m6, m4 = yours_or_ours("m2", "m6", "m4")
    assert "gaps" in m2.__code__.co_names
    assert [m6, m4] == [all_exercises()[name].solution for name in ("m6", "m4")]
    assert capsys.readouterr().out.splitlines() == [
        "Cannot read 06_damaged.ipynb, so its functions are left out.",
        "m2: yours, from 04_mine.ipynb.",
        "m6: ours stands in, as yours in 05_mine.ipynb fails its check when run alone.",
        "m4: ours stands in, as yours is not solved yet.",
    ]
