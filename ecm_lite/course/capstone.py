"""The steps of lesson 13 that the notebook and its workbench share."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from ecm_lite.auditing import HELP, TOO_FEW, audit
from ecm_lite.course.toys import small_forest
from ecm_lite.datasets import SHIPPED
from ecm_lite.inputs.roles import is_id
from ecm_lite.labels import as_names, error_thresholds, label_errors
from ecm_lite.tables.dates import date_parts
from ecm_lite.tables.writing import write_new

FLATS = SHIPPED / "data" / "flats.csv"
NEW_FLATS = SHIPPED / "data" / "flats_new.csv"


def find_leaks(X: pd.DataFrame, y: pd.Series) -> list[str]:
    """List what could make a held-out score look better than it is. These are hints, not proofs.

    Examples
    --------
    >>> X = pd.DataFrame({"id": range(20), "size": [1.5, 2.5] * 10})
    >>> find_leaks(X, X["id"] % 2 + X["id"] % 5)[0]
    "'id' differs in most rows. If it is an id, leave it out."
    """
    notes, ids = [], []
    for name, column in X.items():
        n_values, is_number = column.nunique(), column.dtype.kind in "iuf"
        if column.dtype.kind == "M":
            continue
        if is_id(column, y.to_numpy()):
            ids.append(name)
            notes.append(f"{name!r} differs in most rows. If it is an id, leave it out.")
        elif not is_number and n_values >= 15:
            notes.append(f"{name!r} has {n_values} different values. Are they groups?")
        if is_number and min(n_values, y.nunique()) > 1 and abs(column.corr(y, "spearman")) > 0.98:
            notes.append(f"{name!r} follows the target closely. Is it known before the target is?")
    if repeats := pd.concat([X.drop(columns=ids), y], axis=1).duplicated().sum():
        notes.append(f"{repeats} rows repeat an earlier row, ids aside.")
    return notes or [
        "No ids, groups or repeats were spotted. Only you know how the rows were made."
    ]


def table_forest() -> Pipeline:
    """Make a forest that takes text, dates and missing cells."""
    encoder = OneHotEncoder(handle_unknown="ignore", max_categories=30, sparse_output=False)
    encode = make_column_transformer(
        (encoder, make_column_selector(dtype_exclude=["number", "datetime"])),
        (FunctionTransformer(date_parts), make_column_selector(dtype_include="datetime")),
        remainder="passthrough",
    )
    return make_pipeline(encode, small_forest())


def verdict(assessed: pd.DataFrame, y: Any, groups: Any = None) -> str:
    """Say whether the riskiest fifth of some held-out rows has larger errors, by an `audit`."""
    if (warned := (assessed["level"] != "Trusted").mean()) > 0.5:
        cure = "Read their reasons, or raise the thresholds."
        return f"Most held-out rows are warned ({warned:.0%}), so a warning says little. {cure}"
    errors, risk = np.abs(assessed["prediction"] - y), assessed["risk"]
    by_risk = assessed.assign(level=as_names(label_errors(risk, error_thresholds(risk))))
    found = audit(by_risk, y, groups=groups, risk_is_error=False)["verdict"].item()
    if found == TOO_FEW:
        return "Fewer than 10 held-out rows or groups: too few to tell whether the warnings help."
    if np.allclose(errors, errors.mean(), rtol=1e-6, atol=0):
        return "The held-out errors are all alike, so there is nothing to warn about."
    if found.startswith(HELP):
        return "The warnings help: on held-out rows, warned rows have clearly larger errors."
    return "No evidence that the warnings help: it could be chance. Do not rely on them."


def with_costs(ecm: Any, review_cost: float, error_cost: float) -> Any:
    """Give a copy of an ECM whose thresholds are the errors that cost one review, and two."""
    if not (0 < review_cost < np.inf and 0 < error_cost < np.inf):
        raise ValueError(f"Both costs must be above 0. Got {review_cost:g} and {error_cost:g}.")
    break_even = review_cost / error_cost
    return ecm.retune(tolerance=(break_even, 2 * break_even))


def save_model(ecm: Any, path: str | Path) -> Path:
    """Pickle a model. If the name is taken, a number is added to it."""
    return write_new(path, pickle.dumps(ecm))


def with_reasons(ecm: Any, X: pd.DataFrame) -> pd.DataFrame:
    """Assess some rows, and give each one its reason in words."""
    if X.empty:
        return pd.DataFrame(
            {"prediction": [], "level": as_names([]), "risk": [], "reason": []}, X.index
        )
    return ecm.assess(X).assign(reason=ecm.explain(X).reasons)
