"""Check a student's function against the solution, and recognise the likely mistakes."""

import inspect
import pkgutil
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

Function = Callable[..., Any]


@dataclass(frozen=True)
class Exercise:
    """A solution, the arguments to try it on, and a hint for each likely wrong answer."""

    solution: Function
    cases: Sequence[tuple[Any, ...]]
    mistakes: dict[str, Function]

    @property
    def source(self) -> str:
        """The solution as a student would write it."""
        source = inspect.getsource(self.solution)
        return source[source.index(f"def {self.solution.__name__}(") :].strip()

    @property
    def stub(self) -> str:
        """The signature and the docstring, with the body left to the student."""
        head = self.source[: self.source.rindex('"""') + 3]
        return f"{head}\n    return ...  # your code here\n\n\ncheck({self.solution.__name__})"

    def feedback(self, attempt: Function) -> str:
        """Say whether an attempt is right and, if not, what to look at."""
        answers = []
        for case in self.cases:
            try:
                answers.append(attempt(*deepcopy(case)))
            except Exception as error:  # any slip in the student's code deserves a reply
                return f"Not yet. With {self._show(case)} it raised {error!r}."
        if all(answer is ... for answer in answers):
            return "Not solved yet. Replace the ... and run this cell again, or read on."
        if all(answer is None for answer in answers):
            return "Not yet. Your function gives back nothing: it needs a `return`."
        if self._matches(answers, self.solution):
            return "Correct."
        for hint, mistake in self.mistakes.items():
            if self._matches(answers, mistake):
                return f"Not yet. {hint}"
        case, answer = next(
            (case, answer)
            for case, answer in zip(self.cases, answers, strict=True)
            if not _same(answer, self.solution(*case))
        )
        return f"Not yet. With {self._show(case)} it gave {answer}, not {self.solution(*case)}."

    def _matches(self, answers: list[Any], function: Function) -> bool:
        return all(map(_same, answers, [function(*case) for case in self.cases]))

    def _show(self, case: tuple[Any, ...]) -> str:
        names = inspect.signature(self.solution).parameters
        return ", ".join(f"{name}={value}" for name, value in zip(names, case, strict=True))


def _same(answer: Any, expected: Any) -> bool:
    try:
        if np.shape(answer) != np.shape(expected):
            return False
        if np.asarray(expected).dtype.kind in "UO":
            return bool(np.array_equal(answer, expected))
        return bool(np.allclose(answer, expected, equal_nan=True))
    except (TypeError, ValueError):
        return False


def exercise(
    cases: Sequence[tuple[Any, ...]], mistakes: dict[str, Function]
) -> Callable[[Function], Exercise]:
    """Turn a solution into an exercise. `mistakes` maps each hint to the wrong code it is for."""
    return lambda solution: Exercise(solution, cases, mistakes)


def all_exercises() -> dict[str, Exercise]:
    """Collect the exercises of every lesson, by name."""
    package = import_module("ecm_lite.course.exercises")
    modules = [f"{package.__name__}.{each.name}" for each in pkgutil.iter_modules(package.__path__)]
    return {
        name: value
        for module in modules
        for name, value in vars(import_module(module)).items()
        if isinstance(value, Exercise)
    }


def check(attempt: Function) -> None:
    """Print feedback on an exercise. It never raises, so later cells still run.

    Parameters
    ----------
    attempt : function
        Your answer, under the name that the lesson gave it.

    Examples
    --------
    >>> def share_warned(levels):
    ...     return np.mean(levels != "Trusted")
    >>> check(share_warned)
    Correct.
    """
    found = all_exercises().get(getattr(attempt, "__name__", ""))
    if found is None:
        print("Pass check the function itself, under the name that the lesson gave it.")
    else:
        print(found.feedback(attempt))
