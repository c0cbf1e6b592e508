"""Open the models that earlier releases stored, so that they give the same answers.

Format 1 is release d8fbd9e, format 2 is d23c9a5, and format 3 is 8b14f0e.
Two models in one pickle can share parts, so an upgrade makes new parts and changes no old one.
"""

import sys
from copy import copy
from importlib import import_module
from types import ModuleType, SimpleNamespace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from ecm_lite._stored.old_parts import (
    AsArray,
    FiveViewGuard,
    OneViewGuard,
    StoredClassifier,
    StoredRegressor,
)
from ecm_lite.challengers import ChallengedModel, Challengers
from ecm_lite.guard import Guard, GuardScale, Remoteness
from ecm_lite.inputs.encoding import Encoder
from ecm_lite.inputs.layout import Layout
from ecm_lite.inputs.noise import rounding_noise
from ecm_lite.inputs.table import Standardiser
from ecm_lite.meta_features import Neighbourhood, meta_feature_table
from ecm_lite.method import Method
from ecm_lite.neighbours import NeighbourSearch
from ecm_lite.rehearsal import Rehearsal, TrainedModel
from ecm_lite.splitters import ProjectionSplitter, RandomSplitter

State = dict[str, Any]
Part = TypeVar("Part")

# The names that old pickles look for. A namespace holds a part's attributes until the upgrade.
ALIASES: dict[str, dict[str, Any]] = {
    "_compat": {},
    "_compat.format2": {
        "OneViewGuard": OneViewGuard,
        "PooledRiskAssessor": SimpleNamespace,
        "train_assessor": None,
    },
    "_compat.pickles": {"AsArray": AsArray},
    "_released": {"AsArray": AsArray},
    "distances": {"_AsArray": AsArray, "Standardiser": Standardiser},
    "encoding": {"Standardiser": SimpleNamespace},
    "estimator": {"_train_assessor": None},
    "guard": {"ColumnView": SimpleNamespace},
    "inputs.checks": {"Layout": SimpleNamespace},
    "inputs.cuts": {"ProjectionSplitter": ProjectionSplitter, "RandomSplitter": RandomSplitter},
    "inputs.encoding": {"Standardiser": SimpleNamespace},
    "inputs.regressors": {"CheckedRegressor": SimpleNamespace},
    "recommendation.assessor": {"RiskAssessor": SimpleNamespace},
    "recommendation.challengers": {"Challengers": Challengers},
    "rehearsal": {"FittedBase": SimpleNamespace},
}


def add_aliases() -> None:
    """Make the old names importable."""
    for place, names in ALIASES.items():
        path = f"ecm_lite.{place}"
        try:
            module = import_module(path)
        except ModuleNotFoundError:
            module = sys.modules[path] = ModuleType(path)
        vars(module).update(names)


def upgrade(state: State, stored: int | None) -> None:
    """Bring an estimator's state up to today's format. Formats 1 and 2 carry no number."""
    state.setdefault("prefit", False)
    state.setdefault("tolerance", None)
    if "rehearsal_" not in state:  # an unfitted model has only its parameters
        return
    stored = stored or (1 if "_base" in state else 2)
    for step in [_from_1_to_2, _from_2_to_3, _from_3_to_4][stored - 1 :]:
        step(state)


def _made(kind: type[Part], **attributes: Any) -> Part:
    """Make an object from its attributes, without fitting anything."""
    part = object.__new__(kind)
    vars(part).update(attributes)
    return part


def _from_1_to_2(state: State) -> None:
    old, records = state.pop("_base"), state["rehearsal_"]
    search = NeighbourSearch(old.search.points, old.search.k, old.search.pairwise)
    search.rows = old.search.rows
    challengers = vars(old.challengers)
    state["_model"] = SimpleNamespace(
        regressor=SimpleNamespace(regressor_=old.regressor),
        targets=old.targets,
        predictions=old.fitted,
        distance=old.distance,
        search=search,
        plain_search=NeighbourSearch(vars(old.plain_search)["_fit_X"], 1),
        challengers=Challengers(challengers["fitted"], challengers["centre"], challengers["scale"]),
    )
    doubts = np.full_like(records.near.challengers, np.nan)
    near = Neighbourhood(**vars(records.near) | {"doubts": doubts})
    noise = rounding_noise(old.targets, old.fitted.dtype)
    state["rehearsal_"] = SimpleNamespace(**vars(records) | {"near": near, "noise": noise})
    scale = copy(state.pop("_standardiser"))  # this guard measured standardised features
    scale.centres_ = getattr(scale.scaler_, "mean_", np.empty(0))
    scale.spreads_ = getattr(scale.scaler_, "scale_", np.empty(0))
    columns, index = state.pop("_columns"), state.pop("_index")
    state["_layout"] = SimpleNamespace(columns=columns, index=index, standardiser=scale)
    state["_table"] = meta_feature_table(near.nearest(state["_k"]), state["_functions"])


def _from_2_to_3(state: State) -> None:
    layout, old = state.pop("_layout"), state["_model"]
    state["_columns"], state["_index"] = layout.columns, layout.index
    standardiser, guard_scale = _scales(layout.standardiser)
    state["_model"] = SimpleNamespace(
        regressor=old.regressor.regressor_,
        targets=old.targets,
        predictions=old.predictions,
        standardiser=standardiser,
        distance=old.distance,
        search=old.search,
        challengers=old.challengers if old.challengers.regressors else None,
    )
    remoteness = _made(Remoteness, search=old.plain_search)
    state["_guard"] = OneViewGuard(scale=guard_scale, remoteness=remoteness, reach=state["reach_"])
    state["_rows"] = None  # these formats did not keep the user's own cells


def _scales(old: Any) -> tuple[Standardiser, GuardScale]:
    encoder = _made(
        Encoder,
        measured=old.measured_,
        text=old.text_,
        categories={column: pd.Series(1, known) for column, known in old.categories_.items()},
        n_blanks=old.has_blanks_.astype(int),
        all_blank=np.zeros_like(old.has_blanks_),
    )
    shared = {"encoder": encoder, "far": old.far_}
    means = getattr(old.scaler_, "mean_", np.empty(0))
    deviations = getattr(old.scaler_, "scale_", np.empty(0))
    spreads = np.where(old.spreads_ == 0, np.inf, old.spreads_)
    return (
        _made(Standardiser, centres=means, spreads=deviations, **shared),
        _made(GuardScale, centres=old.centres_, spreads=spreads, **shared),
    )


def _from_3_to_4(state: State) -> None:
    model = dict(vars(state.pop("_model")))
    names, index, cells = state.pop("_columns"), state.pop("_index"), state.pop("_rows")
    state["layout_"] = Layout(names, index, cells, _with_no_roles(model.pop("standardiser")))
    guard = state.pop("_guard")
    kind = FiveViewGuard if isinstance(guard, Guard) else OneViewGuard
    state["guard_"] = kind(**vars(guard) | {"scale": _with_no_roles(guard.scale)})
    state["_jitter"], state["_notes"] = 0 if state["prefit"] else None, []
    challengers = model.pop("challengers")
    trained = TrainedModel(**model)
    if challengers:
        trained = ChallengedModel(**model, challengers=challengers)
    old = dict(vars(state["rehearsal_"]))
    del old["remoteness"]  # the guard's reach was found from it
    records = Rehearsal(**old, is_ordinary=old["splitter"] == old["splitter"][0], cuts=())
    table = state.pop("_table")
    state["rehearsal_"] = records
    state["assessor_"] = _assessor(state["assessor_"], table, records)
    state["method_"] = _made(
        Method,
        learner=None,
        splitters=(),
        k=state.pop("_k"),
        functions=state.pop("_functions"),
        cutoffs=tuple(state["cutoffs"]),
        assessor=state["assessor_"],
        model=trained,
        records=records,
        thresholds=state["thresholds_"],
        meta_features=table,
    )
    state["_trained_as"] = state["assessor"]
    state.pop("_train_assessor", None)


def _with_no_roles(scale: Any) -> Any:
    """These formats measured ids, dates and codes for missing like any other value."""
    scale = copy(scale)
    known = scale.encoder.categories
    flag_of = {each: np.r_[np.arange(len(known[each])).clip(max=29), -1] for each in known}
    roles: State = {"ids": [], "horizons": {}, "missing": {}, "flag_of": flag_of}
    scale.encoder = _made(Encoder, **vars(scale.encoder), **roles)
    return scale


def _assessor(old: Any, table: pd.DataFrame, records: Rehearsal) -> Any:
    if hasattr(old, "steps"):
        return StoredClassifier(Pipeline(old.steps)).price_votes(table, records.real_errors)
    # Formats 1 and 2 had no scale of their own, and found the forecast by its name.
    earlier = {"scale": old.unit, "forecast": table.columns.get_indexer_for(["expected_error"])[0]}
    return _made(StoredRegressor, **earlier | vars(old))
