"""Check a student's function against the solution, and recognise the likely mistakes."""

import dis
import inspect
import pkgutil
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from io import StringIO
from types import CodeType
from typing import Any

import numpy as np

from ecm_lite.course.exercises.comparing import Raised, same, written

Function = Callable[..., Any]
Case = tuple[Any, ...]
SIZES = (*[3, 4, 5, 6, 7, 8, 10, 13] * 5, 20, 40, 75)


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
    decimals : int
        An answer may be rounded to this many decimals, or more.
    tidy : function
        Applied to both answers before they are compared, for an order that is left free.
    retired : bool
        Whether only the lessons of an earlier release set it.
    """

    solution: Function
    draw: Callable[[np.random.Generator, int], Case]
    edges: Sequence[Case] = ()
    mistakes: dict[str, Function] = field(default_factory=dict)
    conventions: dict[str, Function] = field(default_factory=dict)
    decimals: int = 2
    tidy: Function = lambda answer: answer
    retired: bool = False

    def __call__(self, *arguments: Any) -> Any:
        return self.solution(*arguments)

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

    @cached_property
    def cases(self) -> list[Case]:
        """The edge cases and the seeded random ones, shortest first."""
        random = np.random.default_rng(0)
        cases = [*self.edges, *(self.draw(random, size) for size in SIZES)]
        return sorted(cases, key=lambda case: written(case).count(","))

    def outcome(self, function: Function, case: Case) -> Any:
        """Call a function on a copy of a case. Dozens of cases must not print dozens of times."""
        with redirect_stdout(StringIO()), warnings.catch_warnings(action="ignore"):
            try:
                answer = function(*deepcopy(case))
            except (Exception, SystemExit) as error:  # any slip deserves a reply
                return Raised(error)
        try:
            return self.tidy(answer)
        except (TypeError, ValueError):
            return answer

    def accepts(self, attempt: Function) -> bool:
        """Say whether an attempt is right on every case, at most rounded."""
        decimals = list(range(self.decimals, 7))
        for case, expected in zip(self.cases, self._expected, strict=True):
            answer = self.outcome(attempt, case)
            if not same(answer, expected):
                decimals = [each for each in decimals if same(answer, expected, each)]
            if not decimals:
                return False
        return True

    @cached_property
    def _expected(self) -> list[Any]:
        return [self.outcome(self.solution, case) for case in self.cases]

    def feedback(self, attempt: Function) -> str:
        """Say whether an attempt is right and, if not, what to look at."""
        answers = [self.outcome(attempt, case) for case in self.cases]
        if all(answer is ... for answer in answers):
            return "Not solved yet. Replace the ... and run this cell again, or read on."
        if all(answer is None for answer in answers):
            return "Not yet. Your function gives back nothing: it needs a `return`."
        if self.accepts(attempt):
            is_exact = all(map(same, answers, self._expected))
            return (
                "Correct."
                if is_exact
                else "Correct. Round only to print, so later steps are exact."
            )
        # A case that rounding could not explain is the more useful one to show.
        trials = list(zip(self.cases, answers, self._expected, strict=True))
        failing = [each for each in trials if not same(*each[1:], self.decimals)]
        case, answer, expected = (failing or [e for e in trials if not same(*e[1:])] or trials)[0]
        names = inspect.signature(self.solution).parameters
        given = ", ".join(
            f"{name}={written(each, 12)}" for name, each in zip(names, case, strict=True)
        )
        if self.tidy is not Exercise.tidy:  # show it as it came back
            answer = replace(self, tidy=Exercise.tidy).outcome(attempt, case)
        got = (
            f"raised {answer.error!r}" if isinstance(answer, Raised) else f"gave {written(answer)}"
        )
        return (
            f"{self._verdict(attempt, answers)}\n  With {given}\n"
            f"  we expected {written(expected)}\n  and yours {got}"
        )

    def _verdict(self, attempt: Function, answers: list[Any]) -> str:
        if self._agree(answers, self.solution, any_shape=True):
            return "Nearly. The values are right, and only the shape differs: count the brackets."
        for opening, replies in [("Nearly.", self.conventions), ("Not yet.", self.mistakes)]:
            for reply, function in replies.items():
                if self._agree(answers, function, any_shape=True):
                    return f"{opening} {reply}"
        if borrowed := _notebook_variables(attempt):
            return f"Not yet. It reads {borrowed} from the notebook, rather than an argument."
        return "Not yet."

    def _agree(self, answers: list[Any], function: Function, any_shape: bool = False) -> bool:
        theirs = [self.outcome(function, case) for case in self.cases]
        return any(
            all(same(*pair, decimals, any_shape) for pair in zip(answers, theirs, strict=True))
            for decimals in range(self.decimals, 7)
        )


def _notebook_variables(attempt: Function) -> str:
    """Name the data that a function takes from outside itself."""
    codes, known = [getattr(attempt, "__code__", None)], getattr(attempt, "__globals__", {})
    names = set()
    for code in filter(None, codes):
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        names |= {
            each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"
        }
    data = [n for n in names & set(known) if not (callable(known[n]) or inspect.ismodule(known[n]))]
    return " and ".join(f"`{name}`" for name in sorted(data))


def exercise(**parts: Any) -> Callable[[Function], Exercise]:
    """Turn a solution into an `Exercise`, given the other parts."""
    return lambda solution: Exercise(solution, **parts)


def all_exercises() -> dict[str, Exercise]:
    """Collect the exercises of every lesson and release, by name."""
    package = import_module("ecm_lite.course.exercises")
    modules = [f"{package.__name__}.{each.name}" for each in pkgutil.iter_modules(package.__path__)]
    modules.append("ecm_lite._compat.exercises")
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
