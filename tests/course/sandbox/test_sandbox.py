import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression

from ecm_lite import EmpiricalConfidenceRegressor
from ecm_lite.course import Sandbox
from ecm_lite.course.sandbox import challenges, editing
from ecm_lite.course.sandbox.curves import measure

pytestmark = pytest.mark.slow


@pytest.fixture
def sandbox():
    return Sandbox(regressor="Linear")


def do(sandbox, *actions):
    """Send actions as the browser does: a name, or a name and its points."""
    pointer = sandbox.pointer
    pairs = [(each, []) if isinstance(each, str) else each for each in actions]
    pointer.actions = [
        {"id": number, "name": name, "panel": 0, "points": points}
        for number, (name, points) in enumerate(pairs, pointer.done + 1)
    ]


def rows(sandbox):
    return np.column_stack(sandbox.data).tolist()


def test_what_is_shown_is_a_real_ecm_on_the_drawn_rows(sandbox):
    do(sandbox, ("erase", [[4, 9], [6, 13]]), ("add", [[8, 2], [8, 28]]), ("query", [[8.04, 0]]))
    sandbox.move_to(k=8, cutoffs=(70, 90))
    own = EmpiricalConfidenceRegressor(LinearRegression(), 8, (0.7, 0.9)).fit(*sandbox.data)
    queries = np.linspace(-3, 13, 50).reshape(-1, 1)
    assert sandbox.ecm.assess(queries).equals(own.assess(queries))
    assert own.explain([[8.0]]).sentence in sandbox.text


def test_each_edit_is_undone_in_turn_and_one_that_changes_nothing_is_not_a_step(sandbox):
    states = [rows(sandbox)]
    edits = [("add", [[12, 0]]), ("move", [[12.1, 1], [-2, 20]]), ("erase", [[1, 3]])]
    for action in [*edits, "fill", "clear"]:
        do(sandbox, action, ("erase", [[12, -6]]), ("query", [[1, 1]]))
        assert rows(sandbox) not in states
        states.append(rows(sandbox))
    assert states[2] == [*states[0], [-2, 20]]
    for earlier in [*states[-2::-1], states[0]]:
        do(sandbox, "undo")
        assert rows(sandbox) == earlier
    do(sandbox, "redo", "redo")
    assert rows(sandbox) == states[2]
    do(sandbox, "clear", "redo")
    assert rows(sandbox) == []


def test_an_action_that_is_sent_again_is_done_once(sandbox):
    do(sandbox, ("add", [[12, 0]]))
    pointer = sandbox.pointer
    pointer.actions = [*pointer.actions, {"id": 2, "name": "add", "panel": 0, "points": [[1, 9]]}]
    assert rows(sandbox)[60:] == [[12, 0], [1, 9]]


def test_too_few_rows_get_a_message_and_so_does_too_large_a_k(sandbox):
    do(sandbox, "clear")
    assert "at least 10, and you have 0" in sandbox.text
    do(sandbox, ("move", [[1, 1], [2, 2]]), ("erase", [[1, 1]]))
    do(sandbox, *[("add", [[x, x % 3]]) for x in range(9)])
    with pytest.raises(ValueError, match="you have 9"):
        sandbox.ecm  # noqa: B018
    do(sandbox, ("add", [[9, 1]]))
    assert "10 rows. Thresholds" in sandbox.text
    sandbox.move_to(k=20)
    assert "Add rows, or lower k to 6" in sandbox.text
    sandbox.move_to(k=6)
    assert "10 rows. Thresholds" in sandbox.text


def test_what_is_taken_out_is_a_copy_and_can_be_put_in_again(sandbox):
    before = rows(sandbox)
    sandbox.data[1][:] = 0
    sandbox.ecm.fit(*measure("Wave"))
    again = Sandbox(sandbox.data, regressor="Linear")
    sandbox.move_to()
    assert rows(sandbox) == rows(again) == before
    assert sandbox.image.png == again.image.png


def test_moving_the_query_or_the_settings_fits_nothing(sandbox, monkeypatch):
    monkeypatch.setattr(LinearRegression, "fit", None)
    before = sandbox.text
    sandbox.move_to(query=12.5, k=3, cutoffs=(60, 70), curve="Dip")
    assert sandbox.text != before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"data": np.ones((20, 1))}, "one pair"),
        ({"data": (np.ones((20, 2)), np.ones(20))}, "one feature"),
        ({"data": ([1, 2], [1])}, "one target for each row"),
        ({"data": ([1, 200], [1, 2])}, "draws X from"),
        ({"data": ([1, 2], [1, np.nan])}, "draws y from"),
        ({"curve": "dip"}, "Choose from: .*Dip"),
        ({"regressor": LinearRegression()}, "Choose from: .*Linear"),
    ],
)
def test_bad_arguments_name_the_cure(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Sandbox(**arguments)


def test_a_fast_drag_does_the_same_as_a_slow_one():
    slow = np.linspace([0, 1], [10, 21], 300).tolist()
    start = editing.as_rows(np.column_stack(measure("Wave")))
    for tool in (editing.add, editing.erase):
        assert tool(start, slow) != start
        np.testing.assert_allclose(tool(start, slow), tool(start, [slow[0], slow[-1]]), atol=0.011)


POINTS = st.tuples(st.sampled_from([-3.3, 0, 5, 5.01, 13.3]), st.sampled_from([-7, 0, 11, 29]))
STROKES = st.tuples(
    st.sampled_from(["add", "add", "move", "erase", "query"]),
    st.lists(POINTS, min_size=1, max_size=3),
)


@given(st.lists(STROKES, min_size=1, max_size=5))
def test_any_drawing_gets_levels_or_a_message(strokes):
    sandbox = Sandbox(([], []), regressor="Linear", challenge=challenges.cause_a_false_alarm)
    do(sandbox, *strokes)
    assert ("Too few rows" if len(rows(sandbox)) < 10 else "The prediction") in sandbox.text


def test_a_challenge_names_the_condition_that_is_not_met():
    def reply(challenge, shift=0, **settings):
        X, y = measure(settings.get("curve", "Line"))
        return Sandbox((X, y + shift), regressor="Linear", challenge=challenge, **settings).text

    assert "more than 4 mm from the true curve" in reply(challenges.hide_a_surprise, shift=6)
    assert "threshold must be below 3" in reply(challenges.hide_a_surprise, curve="Wave", query=1.2)
    assert "error must be above 5" in reply(challenges.hide_a_surprise)
    assert "It must be Trusted" in reply(challenges.hide_a_surprise, curve="Dip")
    assert "threshold must be above 5" in reply(challenges.raise_the_threshold)
    assert "on each side" in reply(challenges.raise_the_threshold, curve="Wave", query=10.5)
    assert "on each side" in reply(challenges.cause_a_false_alarm, query=13)
    assert "error must be below 1" in reply(challenges.cause_a_false_alarm, curve="Dip")
    assert "It must be Not trusted" in reply(challenges.cause_a_false_alarm)


def test_a_challenge_cannot_be_solved_by_moving_the_cutoffs():
    sandbox = Sandbox(regressor="Linear", challenge=challenges.cause_a_false_alarm)
    sandbox.move_to(cutoffs=(50, 50))
    assert "Put the cut-offs back" in sandbox.text


def test_a_drawing_and_a_won_challenge_come_back_in_a_course_folder(tmp_path, monkeypatch):
    def run_the_cell():
        return Sandbox(curve="Wave", challenge=challenges.raise_the_threshold, name="mine")

    (tmp_path / ".ecm-course.json").touch()
    monkeypatch.chdir(tmp_path)
    first = run_the_cell()
    start = rows(first)
    assert not (tmp_path / ".ecm-answers").exists()
    do(first, ("erase", [rows(first)[-1]]))
    first.move_to(regressor="Linear", query=1.2)
    again = run_the_cell()
    assert "Solved" in first.text
    assert (rows(again), again.text) == (rows(first), first.text)
    do(again, "undo")
    assert rows(run_the_cell()) == start != rows(first)
