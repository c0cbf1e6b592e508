"""Keep earlier releases' import paths and pickles working. The method does not need this file."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

MOVED_MODULES = {
    "challengers": "recommendation.challengers",
    "encoding": "inputs.encoding",
    "risk_assessor": "recommendation.assessor",
    "tables": "inputs.tables",
    **{f"tables.{name}": f"inputs.tables.{name}" for name in ("reading", "writing")},
    "course.checker": "course.exercises.checker",
    **{f"course.{name}": f"course.handout.{name}" for name in ("launcher", "saving")},
    **{
        f"course.{name}": f"course.machinery.{name}"
        for name in ("controls", "drawing", "explorer", "outputs")
    },
}
MOVED_NAMES = {
    "distances": {"_AsArray": f"{__name__}:AsArray"},
    "rehearsal": {"FittedBase": "types:SimpleNamespace"},
    "splitters": {name: f"ecm_lite:{name}" for name in ("ProjectionSplitter", "RandomSplitter")},
}


class _OldPaths:
    """An import hook, so that nothing is loaded before it is asked for."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        short = name.removeprefix("ecm_lite.")
        if short != name and short in MOVED_MODULES:
            return ModuleSpec(name, _Alias(f"ecm_lite.{MOVED_MODULES[short]}", ""))
        if short != name and short in MOVED_NAMES and (spec := PathFinder.find_spec(name, path)):
            spec.loader = _WithOldNames(name, str(spec.origin))
            return spec
        return None


class _Alias(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(self.name)


class _WithOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        moved = MOVED_NAMES[self.name.removeprefix("ecm_lite.")]

        def old_name(name: str) -> Any:
            if name not in moved:
                raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
            return resolve_name(moved[name])

        vars(module)["__getattr__"] = old_name
        super().exec_module(module)


def install() -> None:
    """Start answering to the old import paths."""
    sys.meta_path.insert(0, _OldPaths())


class AsArray:
    """A step inside the pickled distances of d8fbd9e."""

    def transform(self, X: Any) -> Any:
        return import_module("numpy").asarray(X, dtype=float)


def upgrade(state: dict[str, Any]) -> dict[str, Any]:
    """Bring an estimator's pickled attributes up to date, so that its answers stay the same."""
    if "_base" not in state:
        return state
    import numpy as np

    from ecm_lite.assessor import LabelAssessor
    from ecm_lite.inputs.checks import Layout
    from ecm_lite.inputs.regressors import CheckedRegressor
    from ecm_lite.labels import rounding_noise
    from ecm_lite.meta_features import meta_feature_table
    from ecm_lite.neighbours import NeighbourSearch
    from ecm_lite.rehearsal import TrainedModel

    old, records = state.pop("_base"), state["rehearsal_"]
    model = state["_model"] = object.__new__(TrainedModel)
    model.regressor, model.distance = (
        CheckedRegressor(old.regressor, len(old.targets)),
        old.distance,
    )
    model.targets, model.predictions = old.targets, old.fitted
    model.search = NeighbourSearch(old.search.points, old.search.k, old.search.pairwise)
    model.search.rows = old.search.rows
    model.plain_search = NeighbourSearch(old.plain_search._fit_X, 1)
    model.challengers = old.challengers
    model.challengers.regressors = vars(old.challengers).pop("fitted")
    vars(records.near)["doubts"] = np.full_like(records.near.challengers, np.nan)
    vars(records)["noise"] = rounding_noise(old.targets, old.fitted.dtype)
    scale = state["_standardiser"]  # the guard of d8fbd9e measured standardised features
    scale.centres_ = getattr(scale.scaler_, "mean_", np.empty(0))
    scale.spreads_ = getattr(scale.scaler_, "scale_", np.empty(0))
    state["_layout"] = Layout(*map(state.pop, ("_columns", "_index", "_standardiser")))
    state["_table"] = meta_feature_table(records.near.nearest(state["_k"]), state["_functions"])
    if hasattr(state["assessor_"], "steps"):
        state["assessor_"] = LabelAssessor(state["assessor_"].steps)
    return state
