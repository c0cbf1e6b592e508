"""Collect the functions that a student wrote in earlier lessons."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat

from ecm_lite.course.exercises.checker import Function, all_exercises


def yours_or_ours(*wanted: str | Function) -> Any:
    """Give your function for each exercise if it passes its check, or else ours, and say which.

    Parameters
    ----------
    *wanted : str or function
        A function from this notebook, or the name of one in a saved notebook in this folder.

    Returns
    -------
    function, or a list if several are wanted

    Examples
    --------
    >>> def m6(targets):
    ...     return ...
    >>> m6 = yours_or_ours(m6)
    m6: ours stands in, as yours is not solved yet.
    """
    saved = list(_saved_functions()) if any(isinstance(each, str) for each in wanted) else []
    chosen = []
    for each in wanted:
        name = each if isinstance(each, str) else each.__name__
        attempts = [(place, found[name]) for place, found in saved if name in found]
        chosen.append(_choose(name, attempts if each is name else [("this notebook", each)]))
    return chosen if len(chosen) > 1 else chosen[0]


def _choose(name: str, attempts: list[tuple[str, Any]]) -> Function:
    exercise, reason = all_exercises()[name], "is not solved yet"
    for place, attempt in attempts:
        reply = exercise.feedback(attempt)
        if reply.startswith("Correct") and attempt is not exercise.solution:
            print(f"{name}: yours, from {place}.")
            return attempt
        if reply.startswith(("Not yet", "Nearly")):
            reason = f"in {place} fails its check when run alone"
    print(f"{name}: ours stands in, as yours {reason}.")
    return exercise.solution


def _saved_functions() -> Iterator[tuple[str, dict[str, Any]]]:
    """Run only the imports, the functions and the constants of each lesson in this folder."""
    for path in sorted(Path().glob("0[2-7]_*.ipynb")):
        found: dict[str, Any] = {}
        for statement in _statements(path):
            if isinstance(statement, ast.Import | ast.ImportFrom | ast.FunctionDef) or _is_constant(
                statement
            ):
                with suppress(Exception):  # a half-finished cell must not hide the finished ones
                    exec(compile(ast.Module([statement], []), path.name, "exec"), found)
        yield path.name, found


def _is_constant(statement: ast.stmt) -> bool:
    calls = any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, ast.Assign | ast.AnnAssign) and not calls


def _statements(path: Path) -> Iterator[ast.stmt]:
    try:
        cells = nbformat.read(path, as_version=4).cells
    except (OSError, ValueError, nbformat.ValidationError):
        print(f"Cannot read {path.name}, so its functions are left out.")
        return
    for cell in cells:
        if cell.cell_type == "code":
            with suppress(SyntaxError):
                yield from ast.parse(cell.source).body
