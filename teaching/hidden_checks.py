"""What the hidden tests share. The references stay in the notebooks."""

import sys
from collections.abc import Callable
from copy import deepcopy
from numbers import Real
from types import FrameType
from typing import Any

import numpy as np

from ecm_lite.course.exercises.comparing import same, written

# Small cases come first, so that the one in the feedback can be worked by hand.
SIZES = [n for n in (1, 2, 3, 4, 5, 6, 7, 9, 12, 20) for _ in range(20)] + [37, 60]


def check(function: Callable, reference: Callable, draw: Callable, seed: int) -> None:
    """Compare a student's function with the reference, on cases from `draw(random, size)`."""
    random = np.random.default_rng(seed)
    for size in SIZES:
        case = draw(random, size)
        arguments, expected = deepcopy(case), reference(*case)
        try:
            answer = _without_the_package(function, arguments)
        except Exception as error:
            fault = f"failed with {error!r}"
        else:
            if not same(arguments, case):
                fault = "changed its arguments"
            elif not same(answer, expected):
                fault = f"gave {written(answer)[:300]}, not {written(expected)[:300]}"
            else:
                continue
        raise AssertionError(f"On {written(case)[:600]}, your function {fault}.")


def check_number(answer: Any, expected: float) -> None:
    """Check an investigation's number, without giving it away."""
    if not isinstance(answer, Real):
        raise AssertionError("`answer` must be a single number.")
    if not abs(float(answer) - expected) <= 0.0001:
        raise AssertionError(f"{answer} is not the number asked for.")


def _without_the_package(function: Callable, arguments: tuple) -> Any:
    # Watching calls, unlike patching names, also catches a function imported earlier.
    modules = set()

    def watch(frame: FrameType, event: str, _: Any) -> None:
        if event == "call":
            modules.add(frame.f_globals.get("__name__"))

    before = sys.getprofile()
    sys.setprofile(watch)
    try:
        answer = function(*arguments)
    finally:
        sys.setprofile(before)
    if any(str(name).partition(".")[0] == "ecm_lite" for name in modules):
        raise RuntimeError("it calls ecm_lite, which earns no marks")
    return answer
