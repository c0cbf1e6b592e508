import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import StandardScaler

from ecm_lite.course.exercises.checker import all_exercises, check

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
    assert len(exercise.mistakes | exercise.conventions) >= 2
    for opening, replies in [("Not yet.", exercise.mistakes), ("Nearly.", exercise.conventions)]:
        for reply, slip in replies.items():
            assert exercise.feedback(slip).startswith(f"{opening} {reply}\n  With ")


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

    for style in (lambda part: np.asarray(part).tolist(), in_pandas, rounded):
        assert exercise.feedback(styled(style)).startswith("Correct.")
    constant = exercise(*exercise.cases[0])
    assert exercise.feedback(lambda *_: constant).startswith("Not yet.")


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
        ("cutoff_for", lambda e, t: np.searchsorted(e, t, side="right") / len(e), "Not yet.\n"),
        ("scale_like", lambda X, rows: (rows - X.mean(0)) / np.maximum(X.std(0), 1), "Not yet."),
        ("m2", lambda f, fitted: 7 / 3, "Not yet.\n"),
        ("m6", lambda y: ((y - y.mean()) ** 2).sum() / (K - 1), "reads `K` from the notebook"),
        ("share_caught", lambda v, b: np.mean((v > 0) == (b > 0)), "Not yet.\n"),
        ("mse_of_safest", lambda errors, risk, n: np.mean(errors[:n] ** 2), "Not yet."),
        ("standardise", lambda X, q: (q - X.mean(0)) / pd.DataFrame(X).std(), "ddof"),
        ("standardise", lambda X, q: StandardScaler().fit(X).transform([q]), "only the shape"),
        ("share_of_wins", lambda a, b: np.mean(a[:, 1] > b[:, 1]), "the Warned MSE only"),
    ],
)
def test_other_attempts_get_a_true_reply_and_never_raise(name, attempt, reply):
    assert reply in EXERCISES[name].feedback(attempt)


def test_the_smallest_failing_case_is_shown_and_the_cases_cannot_be_spoilt(capsys):
    def wrong_from_five(prediction, fitted):
        answer, fitted[:] = np.abs(prediction - fitted).mean(), 0
        print("debugging")
        return answer + (len(fitted) >= 5)

    reply = EXERCISES["m2"].feedback(wrong_from_five)
    assert reply.splitlines()[1].count(",") == 5
    assert EXERCISES["m2"].feedback(wrong_from_five) == reply
    assert capsys.readouterr().out == ""
