"""Pictures of an ECM's levels against the true errors of held-out rows."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ecm_lite import LEVELS, EmpiricalConfidenceRegressor, plots
from ecm_lite.course.machinery.drawing import (
    GREY,
    PURPLE,
    codes_of,
    counts,
    dot,
    legend,
    level_points,
    line,
    new_figure,
    show,
)
from ecm_lite.course.machinery.explorer import Explorer
from ecm_lite.course.machinery.tuning import Tuner

ALT = "Predicted against true values of held-out rows, and their errors, marked by level."


def frame(y: Any, predictions: Sequence[Any], unit: str) -> tuple[Figure, list[Axes]]:
    """Lay out the two panels, wide enough for each set of predictions."""
    figure, (left, right) = new_figure(
        (f"True value ({unit})", f"Prediction ({unit})"), ("Level", f"Absolute error ({unit})")
    )
    span = [min(np.min(y), np.min(predictions)), max(np.max(y), np.max(predictions))]
    for axis in (left.xaxis, left.yaxis, right.yaxis):
        axis.set_major_formatter(plots.tick)
    left.locator_params(axis="x", nbins=4)
    left.plot(span, span, color=GREY, linewidth=1)
    largest = np.abs(np.asarray(predictions) - np.asarray(y)).max()
    right.set(xlim=(-0.5, 2.5), ylim=(0, 1.35 * largest or 1))
    right.set_xticks(range(len(LEVELS)), LEVELS)
    legend(figure, levels=True)
    return figure, [left, right]


def paint(axes: list[Axes], assessed: pd.DataFrame, y: Any) -> None:
    """Fill the panels of `frame`."""
    level_points(axes[0], y, assessed["prediction"], codes_of(assessed), size=4)
    label = axes[1].get_ylabel()
    plots.plot_errors_by_level(assessed, np.asarray(y), ax=axes[1]).set_ylabel(label)


def plot_levels(assessed: pd.DataFrame, y: Any, unit: str) -> None:
    """Show held-out predictions and their errors, by level."""
    figure, axes = frame(y, [assessed["prediction"]], unit)
    paint(axes, assessed, y)
    show(figure, ALT)


def plot_calibration(assessed: pd.DataFrame, y: Any, unit: str) -> None:
    """Show whether the risk is as large as the real error, in bins of rows with a similar risk."""
    figure, [ax] = new_figure(("", ""), height=3.8)
    plots.plot_calibration(assessed, y, unit=unit, ax=ax).set_box_aspect(0.75)
    legend(figure, dot("one bin, with its 95% interval", PURPLE), line("risk = error", GREY, "--"))
    show(figure, "A calibration plot: mean real error against mean risk, with the diagonal.")


def summary(ecm: EmpiricalConfidenceRegressor, assessed: pd.DataFrame, unit: str) -> str:
    """Give the counts and the thresholds in a line."""
    lower, upper = ecm.thresholds_
    thresholds = f"{lower:.1f} and {upper:.1f} {unit}"
    if ecm.method_.tolerance and ecm.method_.tolerance.is_relative:
        thresholds = f"{lower:.0%} and {upper:.0%} of the prediction"
    return f"{counts(codes_of(assessed))}. Thresholds: {thresholds}."


def explore_levels(ecm: EmpiricalConfidenceRegressor, X: Any, y: Any, unit: str) -> Explorer:
    """Move k and the cut-offs of a fitted ECM, and watch the levels of held-out rows."""
    ecm = copy(ecm)  # the student may fit the original again
    figure, axes = frame(y, [ecm.predict(X)], unit)
    tuner = Tuner([ecm])

    def draw(k: int, cutoffs: tuple[int, int]) -> str:
        retuned = tuner.retune(ecm, k, cutoffs)
        assessed = retuned.assess(X)
        paint(axes, assessed, y)
        return summary(retuned, assessed, unit)

    return Explorer(figure, draw, tuner.sliders, ALT, remember=True)
