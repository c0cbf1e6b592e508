"""What lessons 01 and 09 say about the sandbox, held over several seeds."""

import re
from functools import partial
from pathlib import Path

import nbformat
import numpy as np
import pytest

from ecm_lite.course import Sandbox
from ecm_lite.course.sandbox import challenges, editing
from ecm_lite.course.sandbox.curves import measure
from ecm_lite.course.toys import gap_data

pytestmark = [pytest.mark.long, pytest.mark.parametrize("seed", range(5))]
LESSON = Path(__file__).parents[2] / "notebooks" / "09_when_trusted_is_wrong.ipynb"
GAP = np.linspace(3.6, 6.4, 29).reshape(-1, 1)


def warned(sandbox, queries):
    return (sandbox.ecm.assess(queries)["level"] != "Trusted").mean()


def test_01_rows_in_the_gap_remove_most_warnings_and_a_dip_is_warned_only_if_rows_show_it(seed):
    X, y = (each[:60] for each in gap_data(seed=seed))
    drawn = np.array(editing.add(editing.as_rows(np.c_[X, y]), [[3.5, 8], [6.5, 14]]))
    assert warned(Sandbox(tuple(drawn.T)), GAP) < warned(Sandbox((X, y)), GAP) / 2
    assert warned(Sandbox(measure("Dip", seed), regressor="Linear"), [[5]]) == 1


def test_01_the_guard_stops_the_middle_of_the_gap_whatever_the_curve(seed):
    X, y = (each[:60] for each in gap_data(seed=seed))
    dip, line = (Sandbox((X, y), curve=each, regressor="Linear").ecm for each in ("Dip", "Line"))
    assert dip.assess(GAP).equals(line.assess(GAP))
    assert "guard" in dip.explain([[5]]).causes["kind"].tolist()
    shown = Sandbox(measure("Dip", seed), regressor="Linear").ecm.retune(guard=False)
    assert shown.assess([[5]])["level"][0] != "Trusted"


def test_09_each_challenge_starts_unsolved_and_its_printed_solution_solves_it(seed, monkeypatch):
    monkeypatch.setattr("ecm_lite.course.sandbox.widget.measure", partial(measure, seed=seed))
    cells = [each for each in nbformat.read(LESSON, 4).cells if "challenge=" in each.source]
    assert len(cells) == 6
    for start, solution in zip(cells[::2], cells[1::2], strict=True):
        names = {"Sandbox": Sandbox, "challenges": challenges}
        assert "Challenge: Not yet." in eval(start.source, names).text
        *steps, last = re.search(r"```python\n(.*?)```", solution.source, re.S)[1].splitlines()
        exec("\n".join(steps), names)
        assert "Challenge: Solved." in eval(last, names).text
