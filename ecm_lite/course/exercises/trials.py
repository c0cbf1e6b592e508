"""Try a student's function on one case. The lessons' checks and the marking both use this."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, NamedTuple

from ecm_lite.course.exercises.boundary import EndlessLoop
from ecm_lite.course.exercises.comparing import Raised


class Trial(NamedTuple):
    """What a call gave or `Raised`, and its arguments as it left them."""

    answer: Any
    arguments: tuple[Any, ...]


def run_case(function: Callable[..., Any], case: tuple[Any, ...]) -> Trial:
    """Call a function on a copy of a case, so that it cannot spoil the case for later calls."""
    arguments = deepcopy(case)
    try:
        return Trial(function(*arguments), arguments)
    except (Exception, SystemExit, EndlessLoop) as error:  # any slip deserves a reply
        return Trial(Raised(error), arguments)
