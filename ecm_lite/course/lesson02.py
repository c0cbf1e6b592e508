"""Pictures for lesson 02: from errors to labels."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ecm_lite.course.machinery import controls
from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.machinery.explorer import Explorer
from ecm_lite.labels import LEVELS, error_thresholds, label_errors


def _axes(unit: str) -> tuple[str, str]:
    return "Rows, from best to worst (%)", f"Absolute error ({unit})"


def _percent(errors: Any) -> np.ndarray:
    return np.linspace(0, 100, len(errors))


def _paint(ax: Axes, errors: Any, cutoffs: tuple[float, float], unit: str) -> str:
    errors = np.sort(errors)
    thresholds = error_thresholds(errors, cutoffs)
    labels = label_errors(errors, thresholds)
    d.level_points(ax, _percent(errors), errors, labels, size=4)
    for cutoff, threshold, x in zip(cutoffs, thresholds, (2, 26), strict=True):
        corner = ([0, 100 * cutoff, 100 * cutoff], [threshold, threshold, 0])
        ax.plot(*corner, color=d.INK, linewidth=0.8, linestyle=":")
        ax.text(x, threshold, f"{threshold:.1f} {unit}", va="bottom", parse_math=False)
    lower, upper = thresholds
    return f"Labels: {d.counts(labels)}. Thresholds: {lower:.1f} and {upper:.1f} {unit}."


def plot_sorted(errors: Any, unit: str) -> None:
    """Show the errors in rising order."""
    figure, [ax] = d.new_figure(_axes(unit), height=2.6)
    d.points(ax, _percent(errors), np.sort(errors))
    d.show(figure, "All held-out errors, sorted from smallest to largest.")


def explore_cutoffs(errors: Any, unit: str) -> Explorer:
    """Recolour the sorted errors as the cut-offs are dragged."""
    figure, [ax] = d.new_figure(_axes(unit))
    ax.set(xlim=(0, 102), ylim=(0, 1.05 * np.max(errors)))
    d.legend(figure, levels=True)

    def draw(cutoffs: tuple[int, int]) -> str:
        return _paint(ax, errors, controls.as_shares(cutoffs), unit)

    alt = "The sorted errors, marked by label, with the two thresholds."
    return Explorer(figure, draw, {"cutoffs": controls.cutoffs_slider()}, alt, remember=True)


def plot_models(errors: dict[str, Any], unit: str) -> None:
    """Label several models' errors, on one scale."""
    figure, axes = d.new_figure(*[_axes(unit)] * len(errors), sharey=True)
    for ax, (name, each) in zip(axes, errors.items(), strict=True):
        _paint(ax, each, (0.80, 0.95), unit)
        ax.set_title(name)
    d.legend(figure, levels=True)
    d.show(figure, "Each model's sorted errors, marked by label, on a shared scale.")


def plot_labels_and_levels(labels: Any, levels: pd.Series) -> None:
    """Count the rows for each pair of label and level."""
    figure, [ax] = d.new_figure(("Label (from the true error)", "Level (forecast)"), height=2.6)
    table = np.zeros((len(LEVELS), len(LEVELS)), dtype=int)
    np.add.at(table, (levels.cat.codes, labels), 1)
    ax.imshow(np.sqrt(table), cmap="Greys", vmax=2.5 * np.sqrt(table.max()), aspect="auto")
    for (row, column), count in np.ndenumerate(table):
        ax.text(column, row, str(count), ha="center", va="center", fontsize=13)
    ax.set_xticks(range(len(LEVELS)), LEVELS)
    ax.set_yticks(range(len(LEVELS)), LEVELS)
    d.show(figure, "A three-by-three table that counts the held-out rows by label and by level.")
