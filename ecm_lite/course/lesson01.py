"""Pictures for lesson 01: a line with a gap in it."""

from copy import copy
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ecm_lite import EmpiricalConfidenceRegressor
from ecm_lite.course.machinery import controls
from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.machinery.explorer import Explorer
from ecm_lite.course.machinery.tuning import Tuner
from ecm_lite.course.toys import gap_data, true_line

BEAM = ("Load, x (tonnes)", "Sag, y (mm)")
LIMITS = {"xlim": (-3.3, 13.3), "ylim": (-7, 29)}
QUERIES = np.linspace(-3, 13, 81).reshape(-1, 1)
TRUTH = d.line("true line", d.GREEN, "--")
DATA = d.dot("training rows", d.GREY)


def _frame(n_panels: int) -> tuple[Figure, list[Axes]]:
    figure, axes = d.new_figure(*[BEAM] * n_panels)
    for ax in axes:
        ax.set(**LIMITS)
        ax.plot(QUERIES, true_line(QUERIES), color=d.GREEN, linestyle="--", linewidth=1)
    return figure, axes


def _paint_levels(ax: Axes, ecm: EmpiricalConfidenceRegressor) -> str:
    assessed = ecm.assess(QUERIES)
    codes = d.codes_of(assessed)
    d.level_points(ax, QUERIES[:, 0], assessed["prediction"], codes, size=4.5)
    ax.text(0.02, 0.98, d.counts(codes).replace(", ", "\n"), transform=ax.transAxes, va="top")
    lower, upper = ecm.thresholds_
    return f"{d.counts(codes)}. Thresholds: {lower:.1f} and {upper:.1f} mm."


def plot_data(X: np.ndarray, y: np.ndarray) -> None:
    """Show the training rows."""
    figure, [ax] = d.new_figure(BEAM, height=2.6)
    d.points(ax, X, y)
    d.show(figure, "Sag against load for the training rows, with no rows in the middle.")


def plot_fits(models: dict[str, Any], X: np.ndarray, y: np.ndarray) -> None:
    """Show each fitted regressor against the true line."""
    figure, axes = _frame(len(models))
    for ax, (name, model) in zip(axes, models.items(), strict=True):
        d.points(ax, X, y, markersize=3)
        ax.plot(QUERIES, model.predict(QUERIES), color=d.INK)
        ax.set_title(name)
    d.legend(figure, DATA, TRUTH, d.line("prediction", d.INK))
    d.show(figure, "The predictions of each regressor, beside the true line and the training rows.")


def explore_settings(ecms: dict[str, Any], X: np.ndarray, y: np.ndarray) -> Explorer:
    """Move k and the cut-offs for fitted ECMs, side by side."""
    ecms = {name: copy(ecm) for name, ecm in ecms.items()}  # the originals may be fitted again
    figure, axes = _frame(len(ecms))
    for ax, name in zip(axes, ecms, strict=True):
        d.points(ax, X, y, markersize=3)
        ax.set_title(name)
    d.legend(figure, DATA, TRUTH, levels=True)
    tuner = Tuner(ecms.values())

    def draw(k: int, cutoffs: tuple[int, int]) -> str:
        lines = []
        for ax, (name, ecm) in zip(axes, ecms.items(), strict=True):
            retuned = tuner.retune(ecm, k, cutoffs)
            lines.append(f"{name}: {_paint_levels(ax, retuned)}{tuner.own_settings(retuned)}")
        return "\n".join(lines)

    return Explorer(
        figure, draw, tuner.sliders, "Each regressor's predictions, marked by level.", remember=True
    )


def explore_data(regressors: dict[str, Any]) -> Explorer:
    """Change the gap, the noise, the regressor and the seed. Each move refits."""
    figure, [ax] = _frame(1)
    d.legend(figure, DATA, TRUTH, levels=True)

    def draw(gap: float, noise: float, regressor: str, seed: int) -> str:
        X, y = gap_data(gap, noise, seed)
        d.points(ax, X, y, markersize=3)
        return _paint_levels(ax, EmpiricalConfidenceRegressor(regressors[regressor]).fit(X, y))

    settings = {
        "gap": controls.slider("Gap (tonnes)", 3, 0, 6, 0.5),
        "noise": controls.slider("Noise (mm)", 1, 0.25, 3, 0.25),
        "regressor": controls.menu("Regressor", list(regressors)),
        "seed": controls.slider("Random seed", 0, 0, 9),
    }
    alt = "One regressor's predictions on freshly drawn data, marked by level."
    return Explorer(figure, draw, settings, alt, slow=True, remember=True)
