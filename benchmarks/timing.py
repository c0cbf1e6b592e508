"""The stopwatch that the benchmarks share."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import median
from time import perf_counter

from threadpoolctl import threadpool_limits

Action = Callable[[], object]


def _once(action: Action) -> float:
    started = perf_counter()
    action()
    return perf_counter() - started


def seconds(action: Action, repeats: int = 3) -> float:
    """Return the median time that an action takes."""
    return median(_once(action) for _ in range(repeats))


@dataclass
class Comparison:
    """The times of an action and of its reference, round by round."""

    times: list[float]
    reference: list[float]

    def __str__(self) -> str:
        ratios = [a / b for a, b in zip(self.times, self.reference, strict=True)]
        return (
            f"{median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f}); "
            f"{median(self.times):.3g} s against {median(self.reference):.3g} s"
        )


def compare(action: Action, reference: Action, rounds: int = 5) -> Comparison:
    """Time two actions on one thread, after a warm-up.

    A machine's speed drifts by more than many of our differences. So the two take turns, swap
    places every round, and are compared within each round.
    """
    times: tuple[list[float], list[float]] = ([], [])
    with threadpool_limits(1):
        reference()
        for turn in range(rounds):
            for side in (turn % 2, 1 - turn % 2):
                times[side].append(_once((action, reference)[side]))
    return Comparison(*times)
