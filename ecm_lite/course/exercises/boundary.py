"""The one way to call a student's function. The check, lesson 07 and my_ecm.py all use it."""

import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import wraps
from io import StringIO
from types import FrameType
from typing import Any

import numpy as np

MOST_ROUNDS = 1_000_000  # in one call. No right answer to our small cases comes near it
MOST_SECONDS = 60  # only for a loop whose rounds are too slow to reach that count
LIBRARIES = (sys.prefix, sys.base_prefix, "<frozen")


def as_array(value: Any) -> Any:
    """Turn a list, a set or a pandas object into an array, and leave anything else as it is."""
    value = sorted(value) if isinstance(value, set) else value
    is_list = isinstance(value, list | tuple | range)
    if is_list or hasattr(value, "__array__"):
        with suppress(ValueError, TypeError):  # rows of unequal length, or not numbers
            array = np.asarray(value)
            return (array.astype(float) if array.dtype == object else array)[()]
    return value


def with_arrays(function: Callable, kinds: str = "f") -> Callable:
    """Let a function take and give arrays, and hide its prints.

    `kinds` has a letter for each part of the answer. It is "i" for integers, such as labels.
    """

    def result(value: Any, kind: str) -> Any:
        value = as_array(value)
        is_float = isinstance(value, float | np.ndarray) and np.asarray(value).dtype == float
        if kind == "i" and is_float and np.all(np.isfinite(value) & (value == np.round(value))):
            return np.asarray(value).astype(int)[()]
        return value

    def argument(value: Any) -> Any:
        is_cuts = isinstance(value, list) and all(isinstance(each, tuple) for each in value)
        return value if is_cuts or isinstance(value, tuple) else as_array(value)

    @wraps(function)
    def called(*values: Any, **named: Any) -> Any:
        named = {name: argument(value) for name, value in named.items()}
        with redirect_stdout(None):  # `print` then does nothing
            answer = function(*map(argument, values), **named)
        if len(kinds) > 1 and np.iterable(answer):
            return tuple(map(result, answer, kinds + "f"))  # one more, so that an extra part shows
        return result(answer, kinds[0])

    return called


class _Nowhere(StringIO):
    def write(self, text: str) -> int:
        return len(text)


@contextmanager
def quietly() -> Iterator[None]:
    """Drop prints and warnings, for the course calls a function thousands of times."""
    nowhere = _Nowhere()
    with (
        redirect_stdout(nowhere),
        redirect_stderr(nowhere),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


class EndlessLoop(BaseException):
    """Not an `Exception`, so that the student's own `except Exception` cannot catch it."""


@contextmanager
def loop_limit() -> Iterator[None]:
    """Raise `EndlessLoop` in a loop that runs too long. Unlike a signal, this works on Windows."""
    rounds, deadline = 0, 0.0

    def on_call(frame: FrameType, event: str, value: Any) -> Any:
        last_line = 0

        def on_line(frame: FrameType, event: str, value: Any) -> Any:
            nonlocal rounds, deadline, last_line
            # Only at the top of a loop, which is outside any `try` in the loop's body.
            if event == "line" and frame.f_lineno <= last_line:
                rounds += 1
                deadline = deadline or time.monotonic() + MOST_SECONDS
                if rounds > MOST_ROUNDS:
                    raise EndlessLoop("went round a million times")
                if time.monotonic() > deadline:
                    raise EndlessLoop("ran for a minute")
            last_line = frame.f_lineno
            return on_line

        return None if frame.f_code.co_filename.startswith(LIBRARIES) else on_line

    debugger = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(debugger)
