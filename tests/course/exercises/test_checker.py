import numpy as np
import pandas as pd
import pytest

from ecm_lite.course.exercises.checker import check, feedback
from ecm_lite.course.exercises.exercise import PIECES, all_exercises

pytestmark = pytest.mark.slow
EXERCISES = all_exercises()


def run_as_student(source):
    namespace = {"np": np, "pd": pd, "Callable": object, "check": check, **EXERCISES}
    exec(source, namespace)
    return namespace


@pytest.mark.parametrize("name", EXERCISES)
def test_the_printed_solution_passes_and_the_stub_is_answered_gently(name, capsys):
    check(run_as_student(EXERCISES[name].source)[name])
    assert capsys.readouterr().out == "Correct.\n"
    run_as_student(EXERCISES[name].stub)
    assert capsys.readouterr().out.startswith("Not solved yet.")


@pytest.mark.parametrize("name", EXERCISES)
def test_each_likely_mistake_gets_its_own_hint(name):
    exercise = EXERCISES[name]
    assert exercise.mistakes | exercise.conventions
    for opening, replies in [("Not yet.", exercise.mistakes), ("Nearly.", exercise.conventions)]:
        for reply, slip in replies.items():
            assert feedback(exercise, slip).startswith(f"{opening} {reply}\n  With ")


@pytest.mark.parametrize("name", EXERCISES)
def test_any_right_style_passes_and_no_constant_does(name):
    exercise = EXERCISES[name]

    def styled(style):
        def attempt(*case):
            answer = exercise(*case)
            return [*map(style, answer)] if isinstance(answer, tuple) else style(answer)

        return attempt

    def in_pandas(part):
        return [lambda one: one, pd.Series, pd.DataFrame][np.ndim(part)](part)

    def rounded(part):
        return np.round(part, 2) if np.asarray(part).dtype.kind == "f" else part

    for style in (lambda part: np.asarray(part).tolist(), in_pandas):
        assert feedback(exercise, styled(style)) == "Correct."
    whole_numbers = ("label_by_rank", "projection_cut", "my_ecm", "level_by_vote")
    is_spoilt = name in PIECES and name not in whole_numbers
    assert ("they are rounded" if is_spoilt else "Correct.") in feedback(exercise, styled(rounded))
    constant = exercise(*exercise.cases[0])
    assert feedback(exercise, lambda *_: constant).startswith("Not yet.")


K = 3


@pytest.mark.parametrize(
    ("name", "attempt", "reply"),
    [
        ("share_warned", lambda levels: 1 / 0, "raised ZeroDivisionError"),
        ("share_warned", lambda levels: None, "needs a `return`"),
        ("share_warned", lambda levels: 7, "expected 0.5\n  and yours gave 7"),
        ("share_warned", lambda levels: "many", "gave 'many'"),
        ("share_warned", lambda levels: [1, [2]], "gave [1, [2]]"),
        ("share_warned", lambda: 0, "raised TypeError"),
        ("scale_like", lambda X, rows: (rows - X.mean(0)) / np.maximum(X.std(0), 1), "Not yet."),
        ("share_warned", lambda v: (v != "Trusted").sum() / K, "reads `K` from the notebook"),
        ("mse_of_safest", lambda errors, risk, n: np.mean(errors[:n] ** 2), "Not yet."),
        ("share_warned", lambda levels: [np.mean(levels != "Trusted")], "only the shape"),
        ("share_of_wins", lambda a, b: np.mean(a[:, 1] > b[:, 1]), "the Warned MSE only"),
    ],
)
def test_other_attempts_get_a_true_reply_and_never_raise(name, attempt, reply):
    assert reply in feedback(EXERCISES[name], attempt)


def test_the_smallest_failing_case_is_shown_and_the_cases_cannot_be_spoilt(capsys):
    def wrong_from_five(levels):
        answer, levels[:] = np.mean(levels != "Trusted"), ""
        print("debugging")
        return answer + (len(levels) >= 5)

    reply = feedback(EXERCISES["share_warned"], wrong_from_five)
    assert reply.splitlines()[1].count(",") == 4
    assert feedback(EXERCISES["share_warned"], wrong_from_five) == reply
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("name", "old", "new", "reply"),
    [
        ("scale_like", "return (rows - X", "rows *= 2\n    return (rows / 2 - X", "`rows`"),
        ("widest_gap", "loads = np.sort(x)", "x.sort()\n    loads = x", "changes its argument `x`"),
        ("rehearse", "    return np.v", "    cuts.clear()\n    return np.v", "its argument `cuts`"),
        ("label_by_rank", "errors, cutoffs)\n", "errors, cutoffs).round(6)\n", "Not yet."),
        ("projection_cut", "argsort(positions)", "argsort(positions.round(6))", "Not yet."),
        ("rehearse", "np.vstack(tables)", "np.vstack(tables).round(4)", "they are rounded"),
        ("rehearse", "np.vstack(tables)", "np.vstack(tables).reshape(-1, 2)", "Not yet."),
        ("m2_m3", "m2, m3\n", "m2, round(m3, 4)\n", "they are rounded"),
        ("scale_like", "1, spread)", "1, spread).astype('float32')", "they are rounded"),
    ],
)
def test_an_answer_that_would_do_harm_later_does_not_pass(name, old, new, reply):
    source = (EXERCISES[name].source + "\n").replace(old, new)
    attempt = run_as_student(source)[name]
    assert reply in feedback(EXERCISES[name], attempt)
    assert not EXERCISES[name].accepts(attempt)


@pytest.mark.parametrize(
    "body",
    [
        "while True: print('x' * 1000)",
        "found = []\n    while True:\n        found.append(1.5)",
        "while True:\n        try:\n            levels[99]\n        except:\n            pass",
        "return [each for each in __import__('itertools').count()]",
        "while True:\n        __import__('time').sleep(0.01)",
    ],
)
def test_an_endless_loop_is_stopped(body, monkeypatch, capsys):
    monkeypatch.setattr("ecm_lite.course.exercises.boundary.MOST_SECONDS", 0.2)
    run_as_student(f"def share_warned(levels):\n    {body}\ncheck(share_warned)")
    said = capsys.readouterr().out
    assert said.startswith("Not yet. A loop ran for a minute, so we stopped it")
    assert len(said) < 300


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("nearest", "return rows,", "return 1.0 * rows,"),
        ("label_by_rank", "astype(int)", "astype(float)"),
        ("projection_cut", "return base, validation", "return set(base), set(validation)"),
        ("neighbour_weights", "distances == 0", "np.isclose(distances, 0)"),
        (
            "rows_needed",
            "return int(",
            "n = 1\n    while 2 * errors.std(ddof=1) / n**0.5 > margin: n += 1\n    return n or (",
        ),
    ],
)
def test_an_answer_that_does_what_the_task_states_passes(name, old, new):
    exercise = EXERCISES[name]
    assert old in exercise.source
    attempt = run_as_student(exercise.source.replace(old, new))[name]
    assert feedback(exercise, attempt) == "Correct."


@pytest.mark.parametrize(
    "source",
    [
        """def scale_like(X, rows):
    scaled = rows - X.mean(axis=0)
    for j, spread in enumerate(X.std(axis=0)):
        if spread == 0:
            break
        scaled[:, j] /= spread
    return scaled""",
        """def count_twins(train, test):
    return sum((train.astype(int) == row).all(axis=1).any() for row in test.astype(int))""",
    ],
)
def test_a_slip_that_needs_a_special_value_in_another_place_is_refused(source):
    name = source[4 : source.index("(")]
    assert not EXERCISES[name].accepts(run_as_student(source)[name])


def test_two_slips_with_the_same_answers_get_a_hint_that_is_true_of_both():
    def wrong_order(errors, cutoffs):
        low, high = np.quantile(errors, cutoffs)
        return [1 if e > low else 2 if e > high else 0 for e in errors]

    def adds_booleans(errors, cutoffs):
        low, high = np.quantile(errors, cutoffs)
        return (errors > low) + (errors > high)

    for slip in (wrong_order, adds_booleans):
        hint = feedback(EXERCISES["label_by_rank"], slip).splitlines()[0]
        assert hint.endswith("Errors above the second threshold get a 1 from you.")
