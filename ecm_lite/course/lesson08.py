"""Pictures for lesson 08: Airfoil live, and the stored results."""

from copy import copy
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ecm_lite.course import held_out
from ecm_lite.course.machinery import controls
from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.machinery.explorer import Explorer
from ecm_lite.course.machinery.tuning import Tuner
from ecm_lite.datasets import DATASETS
from ecm_lite.evaluation.regressors import REGRESSORS
from ecm_lite.evaluation.summaries import pooled_levels
from ecm_lite.evaluation.tasks import TASKS

Runs = dict[tuple[str, str], tuple[Any, Any, Any]]


def explore_live(runs: Runs) -> Explorer:
    """Move k and the cut-offs on any of the live runs."""
    # Copies, because the student may fit the originals again.
    runs = {key: (copy(ecm), X_test, y_test) for key, (ecm, X_test, y_test) in runs.items()}
    targets = np.concatenate([y_test for _, _, y_test in runs.values()])
    predictions = np.concatenate([ecm.predict(X_test) for ecm, X_test, _ in runs.values()])
    figure, axes = held_out.frame(targets, [predictions], "dB")
    tuner = Tuner(ecm for ecm, _, _ in runs.values())

    def draw(regressor: str, task: str, k: int, cutoffs: tuple[int, int]) -> str:
        ecm, X_test, y_test = runs[regressor, task]
        retuned = tuner.retune(ecm, k, cutoffs)
        assessed = retuned.assess(X_test)
        held_out.paint(axes, assessed, y_test)
        return f"Live. {held_out.summary(retuned, assessed, 'dB')}{tuner.own_settings(retuned)}"

    settings = {
        "regressor": controls.menu("Regressor", REGRESSORS),
        "task": controls.menu("Task", TASKS),
        **tuner.sliders,
    }
    return Explorer(figure, draw, settings, held_out.ALT, remember=True)


def explore_stored(results: pd.DataFrame) -> Explorer:
    """Set the ECM beside its baseline, for one data set, regressor and task."""
    figure, axes = d.new_figure(("", ""), ("", ""), height=3.4)

    def draw(**chosen: str) -> str:
        rows = results[(results[list(chosen)] == pd.Series(chosen)).all(axis=1)]
        ours, base = (rows[rows["method"] == method] for method in ("ecm", "baseline"))
        tables = [pooled_levels(ours), pooled_levels(base)]
        for ax, name, table in zip(axes, ["ECM", "Baseline"], tables, strict=True):
            _paint_levels(ax, table)
            ax.set(title=name, ylim=(0, 1.15 * pd.concat(tables)["mse"].max()))
        mse = np.average(ours["mse"], weights=ours["n_test"])
        return (
            f"Stored: the test rows of {len(ours)} splits together. "
            f"MSE of all these rows: {_short(mse)}.\n"
            "T is Trusted, C Cautioned, N Not trusted, and W (Warned) is C and N together."
        )

    settings = {
        "dataset": controls.menu("Data set", DATASETS),
        "regressor": controls.menu("Regressor", REGRESSORS),
        "task": controls.menu("Task", TASKS),
    }
    alt = "Stored: MSE by level for the ECM and the baseline."
    return Explorer(figure, draw, settings, alt, slow=True, fixed_axes=False, remember=True)


def _short(mse: float) -> str:
    return "empty" if np.isnan(mse) else f"{mse:.0f}" if mse >= 100 else f"{mse:.3g}"


def _whole_percents(shares: np.ndarray) -> np.ndarray:
    """Round shares so that they still add up to 100: the largest remainders go up."""
    percents = np.floor(100 * shares).astype(int)
    percents[np.argsort(percents - 100 * shares)[: 100 - percents.sum()]] += 1
    return percents


def _paint_levels(ax: Axes, table: pd.DataFrame) -> None:
    bars = ax.bar(range(4), table["mse"].fillna(0), color=[*d.COLOURS, d.GREY])
    ax.bar_label(bars, [_short(mse) for mse in table["mse"]], size=9)
    percents = _whole_percents(table["share"].to_numpy()[:3])
    ticks = zip("TCNW", [*percents, 100 - percents[0]], strict=True)
    ax.set_xticks(range(4), [f"{key}\n{percent}%" for key, percent in ticks])
    ax.set(xlabel="Level and its share of the rows", ylabel="MSE (target units²)")


def plot_by_task(table: pd.DataFrame, label: str) -> None:
    """Show the mean of each method's column in each task, and a dot for each data set's mean."""
    figure, [ax] = d.new_figure((label, ""), height=3.5)
    names = {"ecm": "ECM", "talk": "The talk's method", "baseline": "Baseline"}
    colours = {"ecm": "#C9A0DC", "talk": "#7FCEB9", "baseline": d.GREY}
    by_dataset, step = table.groupby(["task", "dataset"]).mean(), 0.28
    for i, method in enumerate(names):
        for row, task in enumerate(TASKS):
            values, y = by_dataset.loc[task, method], row + (i - 1) * step
            ax.barh(y, values.mean(), step, color=colours[method])
            d.points(ax, values, [y] * len(values), d.INK, markersize=3.5, clip_on=False)
    ax.set(xlim=(0, 1), ylim=(len(TASKS) - 0.5, -0.5))
    ax.set_yticks(range(len(TASKS)), TASKS)
    entries = [d.dot(name, colours[method], "s") for method, name in names.items()]
    d.legend(figure, *entries, d.dot("one data set", d.INK))
    d.show(figure, f"Stored: {label}, by task, with a dot for each data set.")


def plot_paired(skills: pd.DataFrame, names: tuple[str, str]) -> None:
    """Show two methods' skills on each data set, and beside them the first one's lead."""
    labels = ("Skill", ""), (f"Lead: {names[0]} minus {names[1]}", "")
    figure, (left, right) = d.new_figure(*labels, height=1.8 + len(skills) / 6, sharey=True)
    rows, looks = range(len(skills)), [(d.PURPLE, "o"), (d.GREEN, "s")]
    left.hlines(rows, *skills.to_numpy().T, color=d.GREY)
    for column, look in zip(skills, looks, strict=True):
        d.points(left, skills[column], rows, *look, markersize=7)
    d.points(right, skills.iloc[:, 0] - skills.iloc[:, 1], rows, d.INK, markersize=7)
    right.axvline(0, color=d.INK, linewidth=0.8)
    # Both panels span the same amount of skill, so that their spreads can be compared by eye.
    left.set(xlim=(-0.2, 1), ylim=(len(skills) - 0.5, -0.5))
    left.set_yticks(rows, skills.index)
    right.set_xlim(-0.6, 0.6)
    d.legend(figure, *[d.dot(name, *look) for name, look in zip(names, looks, strict=True)])
    d.show(figure, "Stored: two methods' skill on each data set, and the difference between them.")
