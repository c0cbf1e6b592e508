"""For each meta-feature, a built case that it catches and another misses."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.toys import look_around
from ecm_lite.meta_features import meta_feature_table

CODES = ["M1", "M2", "M3", "M4", "M5", "M6"]
EVEN = np.arange(0.1, 10, 0.2)
CALM = 2.0


@dataclass
class Case:
    """A way to measure the target, a regressor, a query in trouble, and two meta-features."""

    measure: Callable[[np.ndarray, np.random.Generator], np.ndarray]
    regressor: Any
    trouble: float
    caught_by: str
    missed_by: str
    x: np.ndarray = field(default_factory=EVEN.copy)


def run_case(case: Case, seed: int = 0) -> tuple[pd.DataFrame, Any, np.ndarray, np.ndarray]:
    """Return the meta-features and error at both queries, the model, y and the neighbours."""
    random = np.random.default_rng(seed)
    X, y = case.x.reshape(-1, 1), case.measure(case.x, random)
    model = clone(case.regressor).fit(X, y)
    queries = [CALM, case.trouble]
    near, found = look_around(model, X, y, queries)
    table = meta_feature_table(near).set_axis(CODES, axis=1).set_axis(["calm", "trouble"])
    fresh_targets = np.array([case.measure(np.full(200, query), random) for query in queries])
    table["error"] = np.abs(fresh_targets - near.prediction[:, None]).mean(axis=1)
    return table, model, y, found


def plot_case(case: Case) -> None:
    """Show a calm query and one in trouble, and what two meta-features say about each."""
    code = case.caught_by
    table, model, y, found = run_case(case)
    figure, (left, right) = d.new_figure(
        ("Feature x", "Target y"), ("", "Value (each in its own units)"), width_ratios=[3, 2]
    )
    grid = np.linspace(0, 10, 400).reshape(-1, 1)
    d.points(left, case.x, y)
    left.plot(grid, model.predict(grid), color=d.INK, linewidth=1)
    if code == "M1":  # elsewhere the rows themselves show the truth
        left.plot(grid, grid, color=d.GREY, linestyle="--", linewidth=1)
        left.text(4.9, 5.3, "truth", ha="right", color="#666666")
    shown = table[["error", code, case.missed_by]]
    for side, (query, colour) in enumerate([(CALM, d.GREEN), (case.trouble, d.PURPLE)]):
        left.axvline(query, color=colour, linestyle=":")
        d.points(left, case.x[found[side]], y[found[side]], colour, "Ds"[side], markersize=6)
        bars = right.bar(np.arange(3) + 0.44 * side - 0.22, shown.iloc[side], 0.44, color=colour)
        right.bar_label(bars, fmt="%.2f", fontsize=9)
    right.set_xticks(range(3), ["Mean error\non new rows", code, case.missed_by])
    right.margins(y=0.12)
    d.legend(
        figure,
        d.line("prediction", d.INK),
        d.dot("calm query's neighbours", d.GREEN, "D"),
        d.dot("troubled query's neighbours", d.PURPLE, "s"),
    )
    d.show(figure, f"Two queries (dotted lines), with their errors, {code} and {case.missed_by}.")
