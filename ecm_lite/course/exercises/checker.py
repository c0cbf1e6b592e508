"""Tell a student whether an answer is right and, if it is not, what to look at."""

import dis
import inspect
from traceback import walk_tb
from types import CodeType
from typing import Any

from ecm_lite.course.exercises.answers import kept
from ecm_lite.course.exercises.boundary import EndlessLoop
from ecm_lite.course.exercises.comparing import Raised, same, written
from ecm_lite.course.exercises.exercise import PIECES, Case, Exercise, Function, all_exercises
from ecm_lite.course.exercises.pieces import keep_from_notebook
from ecm_lite.course.outdated import ADVICE


def check(attempt: Function, against: Exercise | None = None) -> None:
    """Print feedback on an exercise. It never raises, so later cells still run.

    In a notebook, an answer that passes is kept in the course folder, with all that it uses.

    Parameters
    ----------
    attempt : function
        Your answer, under the name that the lesson gave it.
    against : Exercise, optional
        An instructor's own exercise, from `exercise`. Its answer is not kept for later lessons.

    Examples
    --------
    >>> def share_warned(levels):
    ...     return (levels != "Trusted").mean()
    >>> check(share_warned)
    Correct.
    """
    if against:
        print(feedback(against, attempt))
        return
    found = all_exercises().get(getattr(attempt, "__name__", ""))
    if found is None:
        print(
            "Write your answer with `def` and the lesson's name for it, and pass check that name."
        )
        print(ADVICE)
        return
    reply = feedback(found, attempt)
    print(reply)
    if reply.startswith("Correct") and (trouble := keep_from_notebook(attempt)):
        print(trouble)
    if reply.startswith(("Not yet", "Nearly")) and (earlier := kept(found.name)):
        print(f"Your earlier answer is still kept. It is from {earlier}.")


def feedback(exercise: Exercise, attempt: Function) -> str:
    """Write the reply to an attempt."""
    answers = []
    for case in exercise.cases:
        answer = exercise.outcome(attempt, case)
        if isinstance(answer, Raised) and isinstance(answer.error, EndlessLoop):
            return (
                f"Not yet. A loop{_inside(exercise, answer)} {answer.error}, so we stopped it. "
                f"Does each round bring it closer to its end?\n  With {_given(exercise, case)}"
            )
        answers.append(answer)
    if all(answer is ... for answer in answers):
        return "Not solved yet. Replace the ... and run this cell again, or read on."
    if all(answer is None for answer in answers):
        return "Not yet. Your function gives back nothing: it needs a `return`."
    if not exercise.has_right_values(attempt):
        return f"{_hint(exercise, attempt, answers)}\n{_example(exercise, attempt, answers)}"
    if flaw := exercise.flaw(attempt):
        return f"Nearly. The values are right, but {flaw}"
    if all(map(same, answers, exercise.expected)):
        return "Correct."
    return "Correct. Round only to print, so later steps are exact."


def _given(exercise: Exercise, case: Case) -> str:
    names = inspect.signature(exercise.solution).parameters
    return ", ".join(f"{name}={written(each, 12)}" for name, each in zip(names, case, strict=True))


def _example(exercise: Exercise, attempt: Function, answers: list[Any]) -> str:
    trials = list(zip(exercise.cases, answers, exercise.expected, strict=True))
    # A case that rounding could not explain is the more useful one to show.
    clearly_wrong = [each for each in trials if not same(*each[1:], exercise.decimals)]
    wrong = [each for each in trials if not same(*each[1:])]
    case, answer, expected = (clearly_wrong or wrong or trials)[0]
    if exercise.tidy is not Exercise.tidy:  # show it as it came back
        answer = exercise.trial(attempt, case).answer
    if isinstance(answer, Raised):
        got = f"raised {answer.error!r}{_inside(exercise, answer)}"
    else:
        got = f"gave {written(answer)}"
    return f"  With {_given(exercise, case)}\n  we expected {written(expected)}\n  and yours {got}"


def _inside(exercise: Exercise, raised: Raised) -> str:
    """Name the other piece in which a call failed, if there is one."""
    functions = [frame.f_code.co_name for frame, _ in walk_tb(raised.error.__traceback__)]
    others = [name for name in functions if name in PIECES and name != exercise.name]
    return f" inside `{others[-1]}`" if others else ""


def _hint(exercise: Exercise, attempt: Function, answers: list[Any]) -> str:
    used = _taken_from_notebook(attempt)
    for name in PIECES:
        is_used = name != exercise.name and callable(used.get(name))
        if is_used and not all_exercises()[name].accepts(used[name]):
            return f"Not yet. It uses `{name}`, which does not pass its own check. Mend that first."
    if _agree(exercise, answers, exercise.solution):
        return "Nearly. The values are right, and only the shape differs: count the brackets."
    for opening, replies in [("Nearly.", exercise.conventions), ("Not yet.", exercise.mistakes)]:
        for reply, function in replies.items():
            if _agree(exercise, answers, function):
                return f"{opening} {reply}"
    if own := [f"`{name}`" for name, value in used.items() if not _is_imported(value)]:
        return f"Not yet. It reads {' and '.join(own)} from the notebook. Check there too."
    return "Not yet."


def _is_imported(value: Any) -> bool:
    is_library_code = callable(value) and getattr(value, "__module__", "") != "__main__"
    return is_library_code or inspect.ismodule(value)


def _agree(exercise: Exercise, answers: list[Any], function: Function) -> bool:
    theirs = [exercise.outcome(function, case) for case in exercise.cases]
    return any(
        all(same(*pair, decimals, any_shape=True) for pair in zip(answers, theirs, strict=True))
        for decimals in range(exercise.decimals, 7)
    )


def _taken_from_notebook(attempt: Function) -> dict[str, Any]:
    """Give the values that a function takes from outside itself, by name."""
    attempt = inspect.unwrap(attempt)
    codes, known = [getattr(attempt, "__code__", None)], getattr(attempt, "__globals__", {})
    names = set()
    for code in filter(None, codes):
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        names |= {
            each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"
        }
    return {name: known[name] for name in sorted(names & set(known))}
