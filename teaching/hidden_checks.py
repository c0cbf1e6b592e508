"""What the hidden tests share. The references stay in the notebooks."""

from collections.abc import Callable
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np
from marking.remote import Failed, Remote

from ecm_lite.course.exercises.comparing import Raised, same, written
from ecm_lite.course.exercises.trials import run_case

# Small cases come first, so that the one in the feedback can be worked by hand.
SIZES = [n for n in (1, 2, 3, 4, 5, 6, 7, 9, 12, 20) for _ in range(20)] + [37, 60]
ORDINARY, UNCHANGED, EDGES = 8, 1, 3  # a function's marks


def score(
    function: Callable,
    reference: Callable,
    ordinary: Callable,
    edges: dict[str, Callable],
    seed: int,
) -> float:
    """Give a function its marks, and say which named cases it failed.

    `ordinary` and each edge case draw arguments from (random, size). Ordinary cases must have no
    ties or borders, so that rounding and the order of ties cannot matter there.
    """
    fault, is_changed = _try(function, reference, ordinary, seed, SIZES)
    if fault:
        raise AssertionError(f"Ordinary cases failed. {fault}")
    marks, lines = float(ORDINARY), [f"Ordinary cases: {ORDINARY} of {ORDINARY}."]
    for name, draw in edges.items():
        fault, changes = _try(function, reference, draw, seed, SIZES[::3])
        worth, is_changed = EDGES / len(edges), is_changed or changes
        marks += 0 if fault else worth
        lines.append(f"Edge case, {name}: {0 if fault else worth:g} of {worth:g}. {fault}")
    kept = 0 if is_changed else UNCHANGED
    print(*lines, f"The arguments are not changed: {kept} of {UNCHANGED}.", sep="\n")
    return marks + kept


def score_numbers(namespace: dict, expected: dict[str, float], each: float) -> float:
    """Give marks for each of some named numbers, without giving them away."""
    marks = 0.0
    for name, value in expected.items():
        verdict = "not set"
        with suppress(KeyError, Failed):
            given = namespace[name]
            is_right = isinstance(given, Real) and abs(float(given) - value) <= 0.0001
            marks += each * is_right
            verdict = "right" if is_right else "not the number asked for"
        print(f"`{name}` is {verdict}.")
    return float(marks)  # nbgrader gives full marks for "np.float64(0.0)", which it cannot read


def such_that(condition: Callable, draw: Callable) -> Callable:
    """Make a draw that is repeated, with more rows if need be, until its arguments suit."""

    def suitable(random: np.random.Generator, n: int) -> tuple:
        cases = (draw(random, n + attempt // 20) for attempt in range(10_000))
        return next(case for case in cases if condition(*case))

    return suitable


def check(function: Callable, reference: Callable, draw: Callable, seed: int) -> None:
    """Give all the marks or none. Assignments that earlier releases handed out call this."""
    fault, is_changed = _try(function, reference, draw, seed, SIZES)
    if fault or is_changed:
        raise AssertionError(fault or "Your function changed its arguments.")


def _try(
    function: Callable, reference: Callable, draw: Callable, seed: int, sizes: list[int]
) -> tuple[str, bool]:
    """Describe the first wrong answer, if any, and say whether an argument was changed."""
    random, is_changed = np.random.default_rng(seed), False
    for size in sizes:
        case = draw(random, size)
        answer, arguments = _trial(function, case)
        expected = reference(*case)
        if isinstance(answer, Raised):
            fault = f"failed with {answer.error!r}"
        else:
            is_changed = is_changed or not same(arguments, case)
            if same(answer, expected):
                continue
            fault = f"gave {written(answer)[:300]}, not {written(expected)[:300]}"
        return f"On {written(case)[:600]}, your function {fault}.", is_changed
    return "", is_changed


def _trial(function: Any, case: tuple) -> Any:
    if not isinstance(function, Remote):  # in `nbgrader validate`
        return run_case(function, case)
    try:
        return function.on_case(case)
    except Failed as error:
        return Raised(error), case


def check_number(answer: Any, expected: float) -> None:
    """Check an investigation's number, without giving it away."""
    if not isinstance(answer, Real):
        raise AssertionError("`answer` must be a single number.")
    if not abs(float(answer) - expected) <= 0.0001:
        raise AssertionError(f"{answer} is not the number asked for.")
