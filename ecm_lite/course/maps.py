"""Maps of the levels across a 2-D plane, for lessons 06 and 07."""

from copy import copy
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ecm_lite import EmpiricalConfidenceRegressor
from ecm_lite.course.machinery import controls
from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.machinery.explorer import Explorer
from ecm_lite.course.machinery.tuning import Tuner

MAP = ("Feature x1", "Feature x2")
PLANE = np.reshape(np.meshgrid(np.linspace(-5, 5, 33), np.linspace(-4, 4, 21)), (2, -1)).T
OWN = "own"  # the menu's value for an assessor that the student made
KEY = (d.dot("training rows", d.INK, "."), d.line("noisy strip", d.INK, "--"))


def _paint(ax: Axes, ecm: EmpiricalConfidenceRegressor, X: np.ndarray, size: float) -> str:
    codes = d.codes_of(ecm.assess(PLANE))
    d.level_points(ax, PLANE[:, 0], PLANE[:, 1], codes, size, alpha=0.55)
    d.points(ax, X[:, 0], X[:, 1], d.INK, markersize=2.5)
    ax.vlines([0.5, 1.5], -4.3, 4.3, color=d.INK, linestyle="--", linewidth=1)
    return d.counts(codes)


def plot_maps(ecms: dict[str, Any], X: np.ndarray) -> None:
    """Show the levels that each ECM gives across the plane."""
    figure, axes = d.new_figure(*[MAP] * len(ecms))
    for ax, (name, ecm) in zip(axes, ecms.items(), strict=True):
        _paint(ax, ecm, X, size=4.5)
        ax.set_title(name)
    d.legend(figure, *KEY, levels=True)
    d.show(figure, "Maps of the level given to each point of the plane, over the training rows.")


def explore_map(ecm: EmpiricalConfidenceRegressor, X: np.ndarray) -> Explorer:
    """Move k and the cut-offs, and switch the assessor and the guard."""
    ecm = copy(ecm)  # the student may fit the original again
    figure, [ax] = d.new_figure(MAP, height=3.4)
    ax.set(xlim=(-5.3, 5.3), ylim=(-4.3, 4.3))
    d.legend(figure, *KEY, levels=True)
    tuner = Tuner([ecm])
    assessors = {"forest": "Default trees", "svm": "SVM"}
    if not isinstance(ecm.assessor, str):
        assessors[OWN] = type(ecm.assessor).__name__

    def draw(k: int, cutoffs: tuple[int, int], assessor: str, guard: bool) -> str:
        chosen = ecm.assessor if assessor == OWN else assessor
        retuned = tuner.retune(ecm, k, cutoffs, assessor=chosen, guard=guard)
        return f"Grid points: {_paint(ax, retuned, X, size=6)}."

    options = [(label, value) for value, label in assessors.items()]
    settings = {
        **tuner.sliders,
        "assessor": controls.menu("Assessor", options, OWN if OWN in assessors else ecm.assessor),
        "guard": controls.menu("Guard", [("On", True), ("Off", False)], bool(ecm.guard)),
    }
    return Explorer(
        figure,
        draw,
        settings,
        "A map of the level given to each point of the plane.",
        remember=True,
    )
