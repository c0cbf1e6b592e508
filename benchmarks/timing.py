"""The stopwatch that the benchmarks share."""

from collections.abc import Callable
from statistics import median
from timeit import repeat


def seconds(action: Callable[[], object], repeats: int = 3) -> float:
    """Return the median time that an action takes."""
    return median(repeat(action, number=1, repeat=repeats))
