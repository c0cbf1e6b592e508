"""The scoreboard of lessons 03 to 07: each new piece of the ECM against the rival of lesson 02."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor

from ecm_lite import EmpiricalConfidenceRegressor
from ecm_lite.course.machinery import drawing as d
from ecm_lite.evaluation.grid import RESULTS
from ecm_lite.evaluation.measures import skill
from ecm_lite.evaluation.tasks import task_splits
from ecm_lite.meta_features import meta_feature_table

STORED = RESULTS.with_stem("scoreboard")
ENTRANTS = ["The rival", "M1", "M1 to M3", "M1 to M6", "With projection cuts", "Your ECM"]
FIVE_FOLDS = range(3, 8)  # among the default's cuts


def measure(X: Any, y: Any, regressor: Any) -> pd.DataFrame:
    """Give each entrant's skill on 5 ordinary and 15 shifted splits. This takes some minutes.

    Examples
    --------
    >>> plot_up_to("M1", measure(X, y, forest))  # doctest: +SKIP
    """
    X, y, rows = np.asarray(X), np.asarray(y), []
    for task, _, _, train, test in task_splits(X):
        skills = on_one_split(regressor, X[train], y[train], X[test], y[test])
        rows.append({"rows": "ordinary" if task == "standard" else "shifted", **skills})
    return pd.DataFrame(rows)


def on_one_split(regressor: Any, X: Any, y: Any, X_test: Any, y_test: Any) -> dict[str, float]:
    """Give the rival's forest other inputs, then more records, and then use the whole ECM."""
    ecm = EmpiricalConfidenceRegressor(regressor, distance="euclidean", guard=False).fit(X, y)
    records, asked = ecm.rehearsal_, ecm.meta_features(X_test).to_numpy()
    table = meta_feature_table(records.near.nearest(5)).to_numpy()
    is_fold = np.isin(records.cut, FIVE_FOLDS)

    def forest(inputs: np.ndarray, chosen: np.ndarray, queries: np.ndarray) -> np.ndarray:
        model = RandomForestRegressor(min_samples_leaf=3, random_state=0)
        return model.fit(inputs[chosen], records.errors[chosen]).predict(queries)

    risks = [forest(X[records.row], is_fold, X_test)]
    risks += [forest(table[:, :n], is_fold, asked[:, :n]) for n in (1, 3, 6)]
    risks += [forest(table, is_fold | (records.splitter == 1), asked), ecm.assess(X_test)["risk"]]
    errors = ecm.predict(X_test) - y_test
    return {name: skill(errors, risk) for name, risk in zip(ENTRANTS, risks, strict=True)}


def plot_up_to(newest: str, skills: pd.DataFrame | None = None) -> None:
    """Show the entrants up to the newest. Without `skills`, show the stored ones for Airfoil."""
    skills = pd.read_csv(STORED) if skills is None else skills
    names = ENTRANTS[: ENTRANTS.index(newest) + 1]
    panel = "Skill (0 is chance, 1 is perfect)", ""
    figure, axes = d.new_figure(panel, panel, height=1.5 + 0.33 * len(names), sharey=True)
    colours = ["#7FCEB9", *[d.GREY] * (len(names) - 2), "#C9A0DC"]
    for ax, (kind, table) in zip(axes, skills.groupby("rows")[names], strict=True):
        ax.barh(names, table.mean(), color=colours)
        ax.axvline(table["The rival"].mean(), color=d.GREEN, linestyle="--")
        for place, name in enumerate(names):
            d.points(ax, table[name], [place] * len(table), d.INK, markersize=3)
            ax.text(1.02, place, f"{table[name].mean():.2f}", va="center")
        lowest = min(skills[ENTRANTS].min().min(), 0) - 0.03
        ax.set(title=f"{str(kind).title()} rows", xlim=(lowest, 1.2), ylim=(len(names) - 0.5, -0.5))
        ax.set_xticks([0, 0.5, 1])
    d.legend(figure, d.dot("one split", d.INK), d.line("the rival's mean", d.GREEN, "--"))
    d.show(figure, f"The scoreboard, up to {newest}: mean skill on ordinary and on shifted rows.")
