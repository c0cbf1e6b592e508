import numpy as np
import pytest

from ecm_lite.course.exercises.checker import all_exercises, check

EXERCISES = all_exercises()


def run_as_student(source):
    namespace = {"np": np, "check": check}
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
    assert len(EXERCISES[name].mistakes) >= 2
    for hint, mistake in EXERCISES[name].mistakes.items():
        assert EXERCISES[name].feedback(mistake) == f"Not yet. {hint}"


@pytest.mark.parametrize(
    ("attempt", "reply"),
    [
        (lambda levels: 1 / 0, "raised ZeroDivisionError"),
        (lambda levels: None, "needs a `return`"),
        (lambda levels: 7, "gave 7, not 0.4"),
        (lambda levels: "many", "gave many, not 0.4"),
        (lambda levels: [1, [2]], "not 0.4"),
    ],
)
def test_other_attempts_get_a_reply_and_never_raise(attempt, reply):
    assert reply in EXERCISES["share_warned"].feedback(attempt)
