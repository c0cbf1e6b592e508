"""An exercise: a solution, the cases to try an attempt on, and what it takes to pass."""

import inspect
import pkgutil
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from ecm_lite.course.exercises.boundary import loop_limit, quietly, with_arrays
from ecm_lite.course.exercises.comparing import Raised, is_unchanged, same, unfit_for_later, written
from ecm_lite.course.exercises.trials import Trial, run_case

Function = Callable[..., Any]
Case = tuple[Any, ...]
SIZES = (*[3, 4, 5, 6, 7, 8, 10, 13] * 5, 20, 40, 75)
# The exercises that lesson 07 joins into an ECM. Each may use those before it.
PIECES: tuple[str, ...] = ("label_by_rank", "scale_like", "nearest", "neighbour_weights", "m2_m3")
PIECES += ("m4_m5_m6", "projection_cut", "rehearse", "six_clues", "my_ecm", "level_by_vote")


@dataclass(frozen=True)
class Exercise:
    """A solution, the cases to try an attempt on, and what to say about each likely slip.

    Attributes
    ----------
    solution : function
        Its docstring is the task, and must settle everything that the cases test.
    draw : function
        From a random generator and a size to the arguments of one case.
    edges : sequence of tuples
        Cases that chance would seldom draw.
    mistakes, conventions : dict of str to function
        Each reply, and the code that it is for. It is given only if every answer agrees with that.
        Other code can give the same answers, so a reply describes answers, and not code.
    decimals : int
        An answer may be rounded to this many decimals, or more, unless it is one of the `PIECES`.
    tidy : function
        Applied to both answers before they are compared, for an order that is left free.
    """

    solution: Function
    draw: Callable[[np.random.Generator, int], Case]
    edges: Sequence[Case] = ()
    mistakes: dict[str, Function] = field(default_factory=dict)
    conventions: dict[str, Function] = field(default_factory=dict)
    decimals: int = 2
    tidy: Function = lambda answer: answer

    def __call__(self, *arguments: Any) -> Any:
        return self.solution(*arguments)

    @property
    def source(self) -> str:
        """The solution as a student would write it."""
        source = inspect.getsource(self.solution)
        return source[source.index(f"def {self.name}(") :].strip()

    @property
    def stub(self) -> str:
        """The signature and the docstring, with the body left to the student."""
        head = self.source[: self.source.rindex('"""') + 3]
        return f"{head}\n    return ...  # your code here\n\n\ncheck({self.name})"

    @cached_property
    def cases(self) -> list[Case]:
        """The edge cases and the seeded random ones, shortest first."""
        random = np.random.default_rng(0)
        cases = [*self.edges, *(self.draw(random, size) for size in SIZES)]
        return sorted(cases, key=lambda case: written(case).count(","))

    @cached_property
    def expected(self) -> list[Any]:
        """The solution's answer to each case."""
        return [self.outcome(self.solution, case) for case in self.cases]

    @property
    def name(self) -> str:
        """The name of the function to write."""
        return self.solution.__name__

    @cached_property
    def kinds(self) -> str:
        """NumPy's letter for the type of each part of an answer."""
        answer = self.solution(*deepcopy(self.cases[-1]))
        parts = answer if isinstance(answer, tuple) else [answer]
        return "".join(np.asarray(part).dtype.kind for part in parts)

    def called(self, function: Function) -> Function:
        """Give a function as the course calls it, in the check and in later lessons."""
        return with_arrays(function, self.kinds)

    def outcome(self, function: Function, case: Case) -> Any:
        """Call a function on a copy of a case."""
        answer = self.trial(function, case).answer
        try:
            return self.tidy(answer)
        except (TypeError, ValueError):
            return answer

    def trial(self, function: Function, case: Case) -> Trial:
        """Run one case without its prints, and stop a loop that does not end."""

        def guarded(*arguments: Any) -> Any:
            with quietly(), loop_limit():
                return self.called(function)(*arguments)

        return run_case(guarded, case)

    def accepts(self, attempt: Function) -> bool:
        """Say whether an attempt will work wherever the course uses it."""
        return self.has_right_values(attempt) and not self.flaw(attempt)

    def has_right_values(self, attempt: Function) -> bool:
        """Say whether an attempt is right on every case, at most rounded."""
        decimals = list(range(self.decimals, 7))
        for case, expected in zip(self.cases, self.expected, strict=True):
            answer = self.outcome(attempt, case)
            if not same(answer, expected):
                decimals = [each for each in decimals if same(answer, expected, each)]
            if not decimals:
                return False
        return True

    def flaw(self, attempt: Function) -> str:
        """Say why an attempt with the right values would still do harm, if it would."""
        names = inspect.signature(self.solution).parameters
        for case, expected in zip(self.cases, self.expected, strict=True):
            answer, arguments = self.trial(attempt, case)
            for name, before, after in zip(names, case, arguments, strict=True):
                if not is_unchanged(before, after):
                    return f"it changes its argument `{name}`. Work on a copy."
            if isinstance(answer, Raised):
                return f"it raised {answer.error!r} when it was called again."
            if self.name in PIECES and (fault := unfit_for_later(self.tidy(answer), expected)):
                return fault
        return ""


def exercise(**parts: Any) -> Callable[[Function], Exercise]:
    """Turn a solution into an `Exercise`, given the other parts.

    Examples
    --------
    >>> from ecm_lite.course import check
    >>> @exercise(draw=lambda random, n: (random.normal(size=n),))
    ... def largest(values):
    ...     return values.max()
    >>> check(max, against=largest)
    Correct.
    """
    return lambda solution: Exercise(solution, **parts)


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
