"""Carry a student's functions from the check that they pass to lesson 07."""

import linecache
import re
from collections.abc import Iterator
from functools import partial, wraps
from types import FunctionType
from typing import Any

from IPython import get_ipython

from ecm_lite.course.exercises.answers import Answer, course_folder, keep, kept
from ecm_lite.course.exercises.boundary import EndlessLoop, loop_limit, quietly
from ecm_lite.course.exercises.excerpts import excerpt
from ecm_lite.course.exercises.exercise import PIECES, Function, all_exercises
from ecm_lite.course.handout.record import may_have_unkept_answers
from ecm_lite.course.outdated import ADVICE

# The answer behind each function that `yours_or_ours` gave in this kernel. None stands for ours.
IN_USE: dict[str, Answer | None] = {}


def keep_from_notebook(attempt: Function) -> str:
    """Keep the function that has just passed, with all that it uses. Return what went wrong."""
    name, shell = attempt.__name__, get_ipython()
    if shell is None or _is_from_course(attempt):
        return ""
    source = excerpt(name, shell.history_manager.input_hist_parsed, partial(_if_correct, name))
    if not source:  # it was not typed into a cell
        return ""
    if not _if_correct(name, source):
        return (
            "But it could not be kept for later lessons, because it fails when it runs alone. Put "
            "all that it uses in this cell, and run the cell again."
        )
    try:
        keep(name, source)
    except OSError as error:
        return f"But it could not be kept in this folder: {error.strerror}."
    return ""


def _if_correct(name: str, source: str) -> Function | None:
    """Run an answer's program, and give its function if that passes the check."""
    file = f"<your {name}>"
    try:
        names = {"__name__": "__main__", **_pieces_used(name, source)}
        with quietly(), loop_limit():
            exec(compile(source, file, "exec"), names)
    except (Exception, SystemExit, EndlessLoop):
        return None
    function = names.get(name)
    if not callable(function) or not all_exercises()[name].accepts(function):
        return None
    linecache.cache[file] = (0, None, source.splitlines(True), file)  # for tracebacks
    return function


def _pieces_used(name: str, source: str) -> dict[str, Any]:
    """Give the earlier pieces that a program names: the student's where there are any."""
    earlier = PIECES[: PIECES.index(name)] if name in PIECES else PIECES
    used = {}
    for each in earlier:
        if re.search(rf"\b{each}\b", source):
            found = latest_pass(each)
            used[each] = _in_use(each, found[1] if found else _ours(each))
    return used


def _ours(name: str) -> Function:
    """Give our solution. Where it calls other pieces, it calls the student's."""
    exercise = all_exercises()[name]
    names = exercise.solution.__globals__ | _pieces_used(name, exercise.source)
    return FunctionType(exercise.solution.__code__, names)


def _candidates(name: str) -> Iterator[Answer]:
    if answer := kept(name):
        yield answer
    folder = course_folder()
    if may_have_unkept_answers(folder):
        from ecm_lite._stored.answers import notebooks_with

        for notebook, cells in notebooks_with(name, folder):
            if source := excerpt(name, cells, partial(_if_correct, name)):
                yield Answer(source, notebook)


def latest_pass(name: str) -> tuple[Answer, Function] | None:
    """Find the student's answer to an exercise, and make sure that it still passes."""
    for answer in _candidates(name):
        if function := _if_correct(name, answer.source):
            return answer, function
    return None


def yours_or_ours(*wanted: str | Function) -> Any:
    """Give your function for each exercise if it passes its check, or else ours, and say which.

    What you get takes and gives arrays, and does not print.

    Parameters
    ----------
    *wanted : str or function
        A function from this notebook, or the name of one that has passed its check in this folder.

    Returns
    -------
    function, or a list if several are wanted

    Examples
    --------
    >>> def widest_gap(x):
    ...     return ...
    >>> widest_gap = yours_or_ours(widest_gap)
    widest_gap: ours stands in, as yours is not solved yet.
    """
    chosen = [_choose(each) for each in wanted]
    return chosen if len(chosen) > 1 else chosen[0]


def _choose(wanted: str | Function) -> Function:
    name = wanted if isinstance(wanted, str) else getattr(wanted, "__name__", "")
    if name not in all_exercises():
        raise ValueError(
            f"No exercise is called {name!r}. Use the name that the lesson gave it. {ADVICE}"
        )
    exercise, reply = all_exercises()[name], ""
    typed = wanted if callable(wanted) and not _is_from_course(wanted) else None
    if typed and exercise.accepts(typed):
        reply = keep_from_notebook(typed)
        owner, function, answer = "yours, from this notebook", typed, kept(name)
    else:
        if typed and exercise.outcome(typed, exercise.cases[0]) is not ...:
            reply = f"The {name} in this notebook is not used, as it fails `check({name})`."
        answer, function = latest_pass(name) or (None, _ours(name))
        owner = f"yours, from {answer}" if answer else _why_ours(name)
    IN_USE[name] = answer
    print(f"{name}: {owner}. {reply}".strip())
    return _in_use(name, function)


def _why_ours(name: str) -> str:
    if tried := next(_candidates(name), None):
        return f"ours stands in, as yours in {tried.where} fails its check when run alone"
    return "ours stands in, as yours is not solved yet"


def _in_use(name: str, function: Function) -> Function:
    called = all_exercises()[name].called(function)

    @wraps(all_exercises()[name].solution)
    def piece(*values: Any, **named: Any) -> Any:
        with quietly():
            return called(*values, **named)

    return piece


def _is_from_course(function: Function) -> bool:
    """Say whether `yours_or_ours` gave it, as happens when a cell is run twice."""
    return getattr(function, "__globals__", None) is globals()
