"""When does a student's answer say the same as ours, whatever its style?"""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Raised:
    """The outcome of a call that failed."""

    error: BaseException


def same(answer: Any, expected: Any, decimals: int | None = None, any_shape: bool = False) -> bool:
    """Compare values, held in lists, arrays or pandas objects. A tuple has several parts.

    Examples
    --------
    >>> same([1, 2], np.array([1.0, 2])), same(2.33, 7 / 3), same(2.33, 7 / 3, decimals=2)
    (True, False, True)
    """
    if isinstance(answer, Raised) or isinstance(expected, Raised):
        return isinstance(answer, Raised) and isinstance(expected, Raised)
    try:
        if isinstance(expected, tuple):
            parts = zip(answer, expected, strict=True)
            return all(same(given, wanted, decimals, any_shape) for given, wanted in parts)
        given, wanted = np.asarray(answer), np.asarray(expected)
        if any_shape:
            given, wanted = given.squeeze(), wanted.squeeze()
        if given.shape != wanted.shape or answer is None:
            return False
        if "U" in (given.dtype.kind, wanted.dtype.kind):
            return bool(np.array_equal(given, wanted))
        given, wanted = given.astype(float), wanted.astype(float)
    except (TypeError, ValueError):
        return False
    close = np.isclose(given, wanted, rtol=1e-6, atol=1e-8, equal_nan=True)
    if decimals is not None:
        is_rounded = np.isclose(given, given.round(decimals), rtol=0, atol=1e-9)
        close |= is_rounded & np.isclose(given, wanted, rtol=0, atol=0.5001 * 10.0**-decimals)
    return bool(close.all())


def is_unchanged(before: Any, after: Any) -> bool:
    """Say whether an argument is as it was before a call."""
    if isinstance(before, list | tuple):
        return len(before) == len(after) and all(map(is_unchanged, before, after))
    if isinstance(before, np.ndarray):
        return before.shape == after.shape and before.tobytes() == after.tobytes()
    return True


def unfit_for_later(answer: Any, expected: Any) -> str:
    """Say why later steps could not use an answer that has about the right values."""
    parts = (
        zip(answer, expected, strict=True) if isinstance(expected, tuple) else [(answer, expected)]
    )
    for given, wanted in parts:
        if np.asarray(given).dtype.kind not in "iuf":
            return "they do not come back as numbers. Return an array or a list of numbers."
        if not np.allclose(given, wanted, rtol=1e-9, atol=1e-9):
            return "they are rounded, and lesson 07 needs every digit. Round only to print."
    return ""


def written(value: Any, digits: int = 6) -> str:
    """Write a value as a student would type it.

    Examples
    --------
    >>> written((np.array([1.0, 2.5]), np.float64(7 / 3)))
    '([1, 2.5], 2.33333)'
    """
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        parts = ", ".join(written(each, digits) for each in value)
        return f"[{parts}]" if isinstance(value, list) else f"({parts})"
    if callable(value):
        return f"<{(value.__doc__ or 'a function').strip().rstrip('.')}>"
    if not isinstance(value, float):
        return repr(value)
    return f"{value if abs(value) > 1e-14 else value * 0 + 0.0:.{digits}g}"
