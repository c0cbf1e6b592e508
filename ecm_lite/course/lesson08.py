"""Pictures for lesson 08: Airfoil live, and the stored grid."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ecm_lite import LEVELS
from ecm_lite.course import held_out
from ecm_lite.course.machinery import controls
from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.machinery.explorer import Explorer
from ecm_lite.datasets import DATASETS
from ecm_lite.evaluation.measures import COVERAGES, by_level
from ecm_lite.evaluation.regressors import REGRESSORS
from ecm_lite.evaluation.summaries import paired_difference, pooled_levels
from ecm_lite.evaluation.tasks import TASKS

Runs = dict[tuple[str, str], tuple[Any, Any, Any]]


def plot_live(runs: Runs) -> None:
    """Show the MSE and the count of each level, for each regressor and task."""
    figure, axes = d.new_figure(*[("", "")] * len(runs), rows=len(REGRESSORS), height=5)
    panels = [(regressor, task) for regressor in REGRESSORS for task in TASKS]
    for ax, (regressor, task) in zip(axes, panels, strict=True):
        ecm, X_test, y_test = runs[regressor, task]
        table = by_level(ecm.assess(X_test), y_test)
        d.level_bars(ax, table["mse"], "{:.0f}")
        ax.set_xticks(
            range(3), [f"{key}\n{n}" for key, n in zip("TCN", table["rows"], strict=True)]
        )
        ax.set(yticks=[], title=task * (regressor == REGRESSORS[0]))
        ax.set_ylabel(f"{regressor}\nMSE (dB²)" * (task == TASKS[0]))
        ax.margins(y=0.25)
    figure.supxlabel("Level (Trusted, Cautioned, Not trusted) and its number of rows", size=10)
    d.show(figure, "Live: bars of MSE by level on Airfoil. Each panel has its own scale.")


def explore_live(runs: Runs) -> Explorer:
    """Move k and the cut-offs on any of the live runs."""
    targets = np.concatenate([y_test for _, _, y_test in runs.values()])
    predictions = np.concatenate([ecm.predict(X_test) for ecm, X_test, _ in runs.values()])
    figure, axes = held_out.frame(targets, [predictions], "dB")

    def draw(regressor: str, task: str, k: int, cutoffs: tuple[int, int]) -> str:
        ecm, X_test, y_test = runs[regressor, task]
        retuned = held_out.moved(ecm, k, cutoffs)
        assessed = retuned.assess(X_test)
        held_out.paint(axes, assessed, y_test)
        return f"Live. {held_out.summary(retuned, assessed, 'dB')}"

    settings = {
        "regressor": controls.menu("Regressor", REGRESSORS),
        "task": controls.menu("Task", TASKS),
        "k": controls.k_slider(),
        "cutoffs": controls.cutoffs_slider(),
    }
    return Explorer(figure, draw, settings, held_out.ALT)


def _interval(results: pd.DataFrame, first: str, second: str) -> str:
    difference, low, high = paired_difference(results, first, second)
    return f"{difference:+.2f} (95% interval {low:+.2f} to {high:+.2f})"


def explore_stored(results: pd.DataFrame) -> Explorer:
    """Set the ECM beside its baseline, for one data set, regressor and task."""
    figure, axes = d.new_figure(*[("", "")] * 3, height=3.4)
    names = {"ecm": "ECM", "baseline": "Baseline", "residual_forest": "Residual forest"}
    d.legend(
        figure, *[d.line(n, *style) for n, style in zip(names.values(), d.SERIES, strict=False)]
    )

    def draw(**chosen: str) -> str:
        rows = results[(results[list(chosen)] == pd.Series(chosen)).all(axis=1)]
        tables = [pooled_levels(rows[rows["method"] == method])[:3] for method in list(names)[:2]]
        for ax, name, table in zip(axes, names.values(), tables, strict=False):
            d.level_bars(ax, table["mse"], "{:.3g}")
            ticks = [
                f"{n[0]}\n{share:.0%}" for n, share in zip(LEVELS, table["share"], strict=True)
            ]
            ax.set_xticks(range(3), ticks)
            ax.set(title=name, xlabel="Level and its share", ylabel="MSE (target units²)")
            ax.set_ylim(0, 1.15 * pd.concat(tables)["mse"].max())
        _paint_curves(axes[2], rows, list(names))
        return f"Stored. Skill, ECM less baseline: {_interval(rows, 'ecm', 'baseline')}."

    settings = {
        "dataset": controls.menu("Data set", DATASETS),
        "regressor": controls.menu("Regressor", REGRESSORS),
        "task": controls.menu("Task", TASKS),
    }
    alt = "Stored: MSE by level for the ECM and the baseline, and their risk-coverage curves."
    return Explorer(figure, draw, settings, alt, slow=True, fixed_axes=False)


def _paint_curves(ax: Axes, rows: pd.DataFrame, methods: list[str]) -> None:
    for method, (colour, style) in zip(methods, d.SERIES, strict=False):
        curves = rows.loc[rows["method"] == method, [*(f"mse_at_{n}" for n in COVERAGES), "mse"]]
        ax.plot([*COVERAGES, 100], curves.mean(), color=colour, linestyle=style)
    ax.set(title="Equal coverage", xlabel="Rows kept (%)", ylabel="MSE of those kept", ylim=0)
