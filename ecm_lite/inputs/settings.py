"""Refuse bad parameters, and show the right form."""

import re
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np


class Tolerance(NamedTuple):
    """The largest errors that are Trusted and Cautioned."""

    limits: tuple[float, float]
    is_relative: bool  # they are shares of the prediction, and not in the target's units


def read_tolerance(given: Any) -> Tolerance | None:
    """Read the estimator's `tolerance`.

    Examples
    --------
    >>> read_tolerance(("15%", "30%"))
    Tolerance(limits=(0.15, 0.3), is_relative=True)
    """
    if given is None:
        return None
    refusal = ValueError(
        "tolerance must be two limits above 0, the smaller first: (2.0, 5.0) in the target's "
        f'units, or ("15%", "30%") as shares of the prediction. Got {given!r}.'
    )
    if np.shape(given) != (2,):
        raise refusal
    is_relative = all(re.fullmatch(r"\d+(\.\d+)? ?%", str(limit)) for limit in given)
    if is_relative:
        given = [float(limit.removesuffix("%")) / 100 for limit in given]
    lower, upper = given
    if not all(isinstance(limit, Real) for limit in given) or not 0 < lower <= upper:
        raise refusal
    return Tolerance((float(lower), float(upper)), is_relative)


def check_settings(settings: dict[str, Any]) -> None:
    """Check the estimator's parameters, given by name."""

    def require(name: str, valid: bool, form: str) -> None:
        if not valid:
            raise ValueError(f"{name} must be {form}. Got {settings[name]!r}.")

    for name in ("n_neighbors", "max_neighbors"):  # M5 and M6 divide by k - 1
        valid = isinstance(settings[name], Integral) and settings[name] > 1
        require(name, valid, "a whole number of at least 2, like 5")
    form = "two shares above 0 and at most 1, the smaller first, such as (0.80, 0.95)"
    require("cutoffs", _are_rising_shares(settings["cutoffs"]), form)
    read_tolerance(settings["tolerance"])
    valid = callable(settings["distance"]) or settings["distance"] in ("auto", "euclidean")
    require("distance", valid, "'auto', 'euclidean' or a function of two arrays of rows")
    valid = settings["assessor"] in ("forest", "svm") or _all_have([settings["assessor"]], "fit")
    form = "'forest', 'svm' or a scikit-learn estimator such as LogisticRegression()"
    require("assessor", valid, form)
    splitter = settings["splitter"]
    valid = _all_have([splitter], "get_n_splits") or _all_have(splitter, "get_n_splits")
    form = "a cross-validator such as KFold(5), or a list of them"
    require("splitter", splitter is None or valid, form)
    for name in ("guard", "prefit"):
        require(name, settings[name] in (True, False), "True or False")
    functions = settings["meta_feature_functions"]
    valid = functions is None or (_all_have(functions, "__call__") and len(functions) > 0)
    require("meta_feature_functions", valid, "a list of functions, such as [*SIX, my_function]")
    require("challengers", _all_have(settings["challengers"], "predict"), "a list of regressors")


def check_counts(counts: Any, least: int, message: str) -> None:
    """Refuse anything but a list of whole numbers, each `least` or more."""
    is_list = np.ndim(counts) == 1 and len(counts) > 0
    if not is_list or not all(isinstance(n, Integral) and int(n) >= least for n in counts):
        raise ValueError(message)


def _all_have(objects: Any, method: str) -> bool:
    if not isinstance(objects, list | tuple):
        return False
    return all(hasattr(each, method) and not isinstance(each, type) for each in objects)


def _are_rising_shares(cutoffs: Any) -> bool:
    try:
        lower, upper = cutoffs
        return bool(0 < lower <= upper <= 1)
    except (TypeError, ValueError):
        return False
