"""Check the estimator's parameters, and turn them into what the stages take."""

import warnings
from collections.abc import Callable
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_regressor
from sklearn.utils.validation import check_random_state

from ecm_lite.assessor import fit_assessor
from ecm_lite.inputs.regressors import CheckedDistance, CheckedRegressor
from ecm_lite.recommendation.assessor import RiskAssessor
from ecm_lite.recommendation.challengers import Challengers
from ecm_lite.rehearsal import TrainedModel
from ecm_lite.rows import Rows
from ecm_lite.seeding import seeded
from ecm_lite.splitters import Cut

RETUNABLE = ("n_neighbors", "cutoffs", "assessor", "guard", "meta_feature_functions")
THIN_CLASS = 10


def check(model: Any) -> int:
    """Refuse bad parameters, and settle on one seed so that `retune` repeats what `fit` drew."""
    _check_parameters(model)
    if isinstance(model.random_state, Integral):
        return int(model.random_state)
    return int(check_random_state(model.random_state).randint(2**31 - 1))


def changed(model: Any, changes: dict[str, Any]) -> Any:
    """Set parameters of a fitted model, if they need no new regressor fits."""
    if others := sorted(set(changes) - set(RETUNABLE)):
        raise ValueError(
            f"retune can change only {', '.join(RETUNABLE)}. For {others}, fit a new model."
        )
    _check_parameters(model.set_params(**changes))
    if model.n_neighbors > (kept := model.rehearsal_.near.distances.shape[1]):
        raise ValueError(
            f"This model kept {kept} neighbours. For n_neighbors={model.n_neighbors}, fit "
            "again with a larger max_neighbors, and enough rows for every base to hold them."
        )
    return model


def trainer(model: Any, rows: Rows, cuts: list[list[Cut]]) -> Callable[[Rows], TrainedModel]:
    """Give `TrainedModel` the arguments that every cut shares."""
    distance, encoding = model.distance, model._layout.standardiser
    if callable(distance):
        distance = CheckedDistance(distance, len(encoding.measured_), encoding.has_blanks_.sum())
    elif encoding.text_:
        distance = "euclidean"
    smallest_base = min(len(base) for each in cuts for base, _ in each)
    return partial(
        TrainedModel,
        regressor=CheckedRegressor(seeded(model.estimator, model._seed), len(model._layout.index)),
        k=min(max(model.n_neighbors, model.max_neighbors), smallest_base),
        distance=distance,
        challengers=Challengers([seeded(each, model._seed) for each in model.challengers]).tuned_to(
            rows
        ),
    )


def train_assessor(model: Any, table: pd.DataFrame, labels: np.ndarray) -> Any:
    """Train the kind of assessor that was asked for."""
    _warn_if_thin(labels)
    if model.assessor in ("forest", "svm") or not is_regressor(model.assessor):
        return fit_assessor(table, labels, model.assessor, model._seed)
    return RiskAssessor(model.assessor, table, model.rehearsal_, model.cutoffs, model._seed)


def _check_parameters(model: Any) -> None:
    def require(name: str, valid: bool, form: str) -> None:
        if not valid:
            raise ValueError(f"{name} must be {form}. Got {getattr(model, name)!r}.")

    def is_list_of(values: Any, method: str) -> bool:
        return isinstance(values, list | tuple) and all(hasattr(each, method) for each in values)

    for name in ("n_neighbors", "max_neighbors"):  # M5 and M6 divide by k - 1
        k = getattr(model, name)
        require(
            name, isinstance(k, Integral) and int(k) > 1, "a whole number of at least 2, like 5"
        )
    _check_cutoffs(model.cutoffs)
    require(
        "distance",
        callable(model.distance) or model.distance in ("auto", "euclidean"),
        "'auto', 'euclidean' or a function of two arrays of rows",
    )
    require(
        "assessor",
        model.assessor in ("forest", "svm")
        or (hasattr(model.assessor, "predict") and not isinstance(model.assessor, type)),
        "'forest', 'svm' or a scikit-learn estimator such as LogisticRegression()",
    )
    require("guard", model.guard in (True, False), "True or False")
    functions = model.meta_feature_functions
    require(
        "meta_feature_functions",
        functions is None or (is_list_of(functions, "__call__") and len(functions) > 0),
        "a list of functions, such as [*SIX, my_function]",
    )
    require("challengers", is_list_of(model.challengers, "predict"), "a list of regressors")


def _check_cutoffs(cutoffs: Any) -> None:
    """Refuse anything but two shares in rising order."""
    try:
        lower, upper = cutoffs
        valid = 0 < lower <= upper <= 1
    except (TypeError, ValueError):
        valid = False
    if not valid:
        raise ValueError(
            "cutoffs must be two shares above 0 and at most 1, the smaller first, "
            f"such as (0.80, 0.95). Got {cutoffs!r}."
        )


def _warn_if_thin(labels: np.ndarray) -> None:
    """Warn when the assessor has too few examples of the worst label to learn from."""
    worst = np.count_nonzero(labels == labels.max())
    if worst < THIN_CLASS:
        warnings.warn(
            f"Only {worst} rehearsed errors have the worst label, too few to learn it well. "
            "Bring more rows, or lower the upper cut-off.",
            stacklevel=5,
        )
