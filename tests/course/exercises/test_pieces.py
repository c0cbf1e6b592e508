import json
import os
import runpy
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from nbformat.v4 import new_code_cell, new_notebook
from sklearn.linear_model import LinearRegression
from traitlets.config import Config

from ecm_lite.course import show_progress, write_my_ecm, yours_or_ours
from ecm_lite.course.exercises.exercise import PIECES, all_exercises
from ecm_lite.course.exercises.pieces import IN_USE

EXERCISES = all_exercises()
IMPORTS = "import numpy as np\nfrom collections.abc import Callable\nfrom ecm_lite.course import *"
WEIGHTS = """def neighbour_weights(d):
    w = 1.0 * (d == 0) if (d == 0).any() else inverse(d)
    return list(w / w.sum())
"""
CHECK = "check(neighbour_weights)"


@pytest.fixture
def lesson(tmp_path, monkeypatch, capsys):
    """Run cells in a fresh IPython, as a notebook of some name would. Give what they print."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / ".ipython"))

    def lesson(name, *cells):
        monkeypatch.setenv("JPY_SESSION_NAME", name)
        IN_USE.clear()
        shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}))
        monkeypatch.setattr("ecm_lite.course.exercises.pieces.get_ipython", lambda: shell)
        for cell in (IMPORTS, *cells):
            shell.run_cell(cell, store_history=True)
        shell.restore_sys_module_state()
        return capsys.readouterr().out

    return lesson


@pytest.mark.parametrize(
    "cells",
    [
        ["inverse = lambda d: 1 / d", WEIGHTS + CHECK],
        ["from functools import partial\ninverse = partial(np.divide, 1)", WEIGHTS + CHECK],
        [WEIGHTS, "def broken(:", "def inverse(d): return 1 / d", "1 / 0", CHECK],
        [
            "ONE = {}\nONE['a'] = 0\nONE.update(a=1)\ninverse = lambda d: ONE['a'] / d",
            WEIGHTS,
            CHECK,
        ],
        ["inverse = np.reciprocal", f"%%time\n{WEIGHTS}%timeit -n1 -r1 1\n{CHECK}"],
        ["inverse = np.reciprocal", f"{WEIGHTS}{CHECK}\ninverse = None"],
        ["A = []\ndef add(): A.append(1)\nadd()\ninverse = lambda d: A[0] / d", WEIGHTS + CHECK],
        ["from numpy import *\ninverse = reciprocal", WEIGHTS + CHECK],
    ],
)
def test_an_answer_is_kept_with_what_it_used_when_it_passed(lesson, cells):
    assert "Correct.\n" in lesson("Lesson 4.ipynb", *cells)
    said = lesson("07.ipynb", "print(repr(yours_or_ours('neighbour_weights')([1.0, 3])))")
    assert "yours, from Lesson 4.ipynb, where it passed on 20" in said
    assert "array([0.75, 0.25])" in said


def test_trials_on_the_way_are_not_kept(lesson):
    cells = "A = []\nA.append(1)\ninverse = lambda d: A[0] / d", "trial = 2\ninverse(trial)"
    lesson("04.ipynb", *cells, WEIGHTS + CHECK)
    kept = Path(".ecm-answers/neighbour_weights.json").read_text()
    assert "A.append(1)" in kept
    assert "trial" not in kept


def test_the_latest_pass_wins_and_a_later_failure_loses_nothing(lesson):
    for name in ("a.ipynb", "z.ipynb", "m.ipynb"):
        lesson(name, "inverse = np.reciprocal", WEIGHTS + CHECK)
    said = lesson("b.ipynb", "inverse = lambda d: d", WEIGHTS + CHECK)
    assert "Not yet. It reads `inverse`" in said
    assert "still kept. It is from m.ipynb" in said
    assert "yours, from m.ipynb" in lesson("07.ipynb", "yours_or_ours('neighbour_weights')")


def test_an_answer_that_cannot_run_alone_is_told_so_at_its_check(lesson):
    said = lesson("04.ipynb", "globals()['inverse'] = np.reciprocal", WEIGHTS + CHECK)
    assert "could not be kept for later lessons" in said


def test_our_piece_is_never_called_the_students_however_often_a_cell_runs(lesson):
    again = "nearest = yours_or_ours(nearest)\ncheck(nearest)"
    said = lesson("07.ipynb", "nearest = yours_or_ours('nearest')", again, again)
    assert said.count("ours stands in") == 3
    assert not Path(".ecm-answers").exists()


def test_our_six_clues_calls_the_students_pieces(lesson):
    counted = "def inverse(d):\n    open('called', 'w').close()\n    return 1 / d"
    lesson("04.ipynb", counted, WEIGHTS + CHECK)
    six_clues = yours_or_ours("six_clues")
    Path("called").unlink()
    six_clues(*EXERCISES["six_clues"].edges[0])
    assert Path("called").exists()


def test_a_failure_that_comes_from_another_piece_names_it(lesson):
    six_clues = EXERCISES["six_clues"].source + "\ncheck(six_clues)"
    collect = f"{', '.join(PIECES[:6])} = yours_or_ours(*{PIECES[:6]})"
    said = lesson("07.ipynb", collect, "def nearest(X, query, k): return [0], [0]", six_clues)
    assert "It uses `nearest`, which does not pass its own check" in said
    said = lesson("07.ipynb", collect, six_clues.replace("nearest(X, query", "nearest(k, 'query'"))
    assert "inside `nearest`" in said


@pytest.mark.parametrize("content", ["", "[]", '{"source": 3, "where": "a"}'])
def test_a_damaged_answer_gives_way_to_ours(lesson, content):
    lesson("04.ipynb", "inverse = np.reciprocal", WEIGHTS + CHECK)
    Path(".ecm-answers/neighbour_weights.json").write_text(content)
    assert "ours stands in" in lesson("07.ipynb", "yours_or_ours('neighbour_weights')")


def test_the_stored_form_of_an_answer(lesson):
    source = "def share_warned(levels): return (levels != 'Trusted').mean()"
    stored = {"source": source, "where": "a", "when": "noon"}
    Path(".ecm-answers").mkdir()
    Path(".ecm-answers/share_warned.json").write_text(json.dumps(stored))
    said = lesson("b", "yours_or_ours('share_warned')")
    assert "share_warned: yours, from a, where it passed on noon." in said


def test_a_notebook_in_a_subfolder_keeps_its_answers_in_the_course(lesson, tmp_path):
    Path(".ecm-course.json").write_text("{}")
    Path("old").mkdir()
    os.chdir("old")
    lesson("04.ipynb", "inverse = np.reciprocal", WEIGHTS + CHECK)
    kept = json.loads((tmp_path / ".ecm-answers/neighbour_weights.json").read_text())
    assert kept["source"] == f"import numpy as np\ninverse = np.reciprocal\n\n\n{WEIGHTS}".strip()


def test_answers_that_are_only_in_saved_notebooks_count_newest_first(lesson, capsys):
    def save(name, time, *cells):
        nbformat.write(new_notebook(cells=[new_code_cell(each) for each in cells]), name)
        os.utime(name, (time, time))

    cells = "import numpy as np", "warned = lambda v: np.array(v) != 'Trusted'", "raise SystemExit"
    answer = "def share_warned(v): return warned(v).mean()\n%timeit share_warned([1])"
    save("04_old.ipynb", 1, *cells, answer)
    save("Lesson 4.ipynb", 2, *cells, answer)
    save("05_mine.ipynb", 3, "def widest_gap(x): return 7")
    Path("06_damaged.ipynb").write_text("{ def nearest(")
    widest_gap = yours_or_ours("share_warned", "widest_gap", "nearest")[1]
    assert widest_gap(np.array([1, 3, 4])) == (1, 3)
    assert capsys.readouterr().out.splitlines() == [
        "share_warned: yours, from Lesson 4.ipynb.",
        "widest_gap: ours stands in, as yours in 05_mine.ipynb fails its check when run alone.",
        "nearest: ours stands in, as yours is not solved yet.",
    ]


def test_progress_lights_a_step_when_all_its_pieces_are_solved(lesson, monkeypatch, capsys):
    for name in ("label_by_rank", "nearest", "share_warned"):
        lesson("a.ipynb", f"{EXERCISES[name].source}\ncheck({name})")
    drawn = []
    monkeypatch.setattr(
        "ecm_lite.course.exercises.progress.draw_pipeline", lambda *a: drawn.extend(a)
    )
    show_progress()
    assert (drawn[0], drawn[1]["describe"]) == (["label"], "yours: 1 of 6")
    said = capsys.readouterr().out
    assert "You have solved 3 of" in said
    assert "[ ] scale_like  [x] nearest" in said


def test_the_file_keeps_two_helpers_of_one_name_apart_and_overwrites_nothing(lesson, capsys):
    lesson("04.ipynb", "inverse = np.reciprocal", WEIGHTS + CHECK)
    label = EXERCISES["label_by_rank"].source.replace("np.quantile", "inverse")
    lesson("02.ipynb", "inverse = np.quantile", f"{label}\ncheck(label_by_rank)")
    write_my_ecm()
    write_my_ecm()
    assert capsys.readouterr().out == "Wrote my_ecm.py. 2 of its 11 pieces are yours.\n" * 2
    written = runpy.run_path("my_ecm.py")
    assert [name for name in PIECES if not EXERCISES[name].accepts(written[name])] == []
    Path("my_ecm.py").write_text("# my changes")
    write_my_ecm()
    assert "Wrote my_ecm (2).py" in capsys.readouterr().out
    assert Path("my_ecm.py").read_text() == "# my changes"


def test_the_file_works_on_a_careless_table_with_careless_pieces(lesson):
    label = "def label_by_rank(e, c): return [sum(x > t for t in np.quantile(e, c)) for x in e]"
    cut = """def projection_cut(positions, n, bucket):
    held = pd.qcut(positions, n, labels=False) == bucket
    return np.flatnonzero(~held), np.flatnonzero(held)"""
    lesson("02.ipynb", label, "check(label_by_rank)")
    lesson("04.ipynb", "from numpy import *\ninverse = lambda d: sum(1) / d", WEIGHTS + CHECK)
    lesson("06.ipynb", "import pandas as pd", cut, "check(projection_cut)")
    assert "3 of its 11" in lesson("07.ipynb", "write_my_ecm()")
    X = pd.DataFrame({"a": [0, 0, 0, 1] * 8, "b": [0, 0, 1, 1] * 8})
    assess = runpy.run_path("my_ecm.py")["assess"]
    predictions, _ = assess(LinearRegression(), X, X[["a"]], X[["b", "a"]])
    assert predictions == pytest.approx(X["a"])


def test_the_file_holds_what_lesson_07_ran_and_prints_nothing(lesson, tmp_path, capsys):
    def version(name):
        return WEIGHTS.replace("inverse(d)", f"1 / d; print('{name}')")

    lesson("04.ipynb", version("older") + CHECK)
    take = "neighbour_weights = yours_or_ours(neighbour_weights)"
    lesson("07.ipynb", version("pasted") + take, version("later") + CHECK, "write_my_ecm()")
    program, names = (tmp_path / "my_ecm.py").read_text(), {}
    assert [each in program for each in ("'older'", "'pasted'", "'later'")] == [False, True, False]
    exec(program, names)
    assert names["neighbour_weights"]([1, 3]).tolist() == [0.75, 0.25]
    assert capsys.readouterr().out == ""
    said = lesson("07.ipynb", "def neighbour_weights(d): return d\n" + take)
    assert "in this notebook is not used, as it fails `check(neighbour_weights)`" in said
