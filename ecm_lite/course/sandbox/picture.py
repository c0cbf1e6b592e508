"""The sandbox's picture: the beam on the left, and the query's meta-features on the right."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ecm_lite import LEVELS, EmpiricalConfidenceRegressor
from ecm_lite.course.lesson01 import BEAM, LIMITS, QUERIES
from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.sandbox.curves import CURVES
from ecm_lite.guard import apply_guard
from ecm_lite.inputs.table import Table
from ecm_lite.method import Description

FINE = np.linspace(*LIMITS["xlim"], 400)
# Rings, so that the rows that can be edited never look like the dots of Trusted predictions.
ROW: dict[str, Any] = {"color": "#555555", "marker": "o", "fillstyle": "none", "linestyle": ""}
NAMES = [
    "M1 distance",
    "M2 gap to predictions",
    "M3 gap to targets",
    "M4 training error",
    "M5 error variance",
    "M6 target variance",
]


Survey = tuple[Description, np.ndarray]  # with each query's excess, from the guard


def survey(ecm: EmpiricalConfidenceRegressor, query: float) -> Survey:
    """Find all that the cut-offs do not change: along the curve, and last at the query."""
    queries = Table.of(np.vstack([QUERIES, [query]]), ecm.layout_.standardiser)
    described = ecm.method_.describe(queries)
    excess = ecm.guard_.inspect(queries.encoded, described.near).excess
    return described, excess


@dataclass
class Scene:
    """The rows, the ECM that was fitted to them, the true curve and the query's load."""

    X: np.ndarray
    y: np.ndarray
    ecm: EmpiricalConfidenceRegressor
    curve: str
    query: float
    survey: Survey

    def __post_init__(self) -> None:
        self.described, excess = self.survey
        self.levels, _ = apply_guard(*self.ecm.method_.assess(self.described), excess)
        self.prediction, self.level = self.described.near.prediction[-1], LEVELS[self.levels[-1]]
        self.truth = float(CURVES[self.curve](np.array(self.query)))
        self.error = abs(self.prediction - self.truth)


def frame() -> tuple[Figure, list[Axes]]:
    """Lay out the two panels."""
    panels = BEAM, ("Rehearsed values that are lower (%)", "")
    figure, (beam, bars) = d.new_figure(*panels, height=2.85, width_ratios=[5, 2])
    beam.set(**LIMITS)
    bars.set(xlim=(0, 100), ylim=(5.5, -0.8), yticks=[])
    bars.set_title("Meta-features")
    bars.xaxis.label.set_fontsize(9)
    rows = Line2D([], [], label="rows", **ROW)
    key = rows, d.dot("neighbours", d.PURPLE, "s"), d.dot("query", d.INK, "*")
    d.legend(figure, *key, d.line("true curve", d.GREEN, "--"), levels=True, columns=7)
    return figure, [beam, bars]


def paint_rows(beam: Axes, X: np.ndarray, y: np.ndarray, curve: str, query: float) -> None:
    """Draw all that needs no ECM."""
    beam.plot(FINE, CURVES[curve](FINE), color=d.GREEN, linestyle="--", linewidth=1)
    beam.axvline(query, color=d.INK, linestyle=":", linewidth=1)
    beam.plot(X[:, 0], y, **ROW)


def paint_levels(beam: Axes, bars: Axes, scene: Scene) -> str:
    """Draw the levels along the curve, and the query's details. Return the query's reason."""
    predictions = scene.described.near.prediction
    d.level_points(beam, QUERIES[:, 0], predictions[:-1], scene.levels[:-1], size=4)

    why = scene.ecm.explain([[scene.query]])
    rows = why.neighbours["row"].to_numpy()
    d.points(beam, scene.X[rows, 0], scene.y[rows], d.PURPLE, "s", markersize=6)
    colour = d.COLOURS[LEVELS.index(scene.level)]
    outline = {"markeredgecolor": d.INK, "markeredgewidth": 1}
    d.points(beam, scene.query, scene.prediction, colour, "*", markersize=15, **outline)
    prediction, truth = round(scene.prediction, 1), round(scene.truth, 1)
    sums = f"prediction {prediction}, truth {truth}, error {abs(prediction - truth):.1f} mm"
    d.headline(beam, f"{scene.level}: {sums}")

    _paint_meta_features(bars, scene)
    return why.sentence


def paint_solved(beam: Axes) -> None:
    """Say on the picture that the challenge is solved."""
    box = {"facecolor": d.GREEN, "edgecolor": "none", "pad": 4}
    beam.text(0.02, 0.9, "Challenge solved", transform=beam.transAxes, color="white", bbox=box)


def _paint_meta_features(bars: Axes, scene: Scene) -> None:
    values = scene.described.meta_features.to_numpy()[-1]
    rehearsed = scene.ecm.method_.meta_features.to_numpy()
    bars.barh(np.arange(6) + 0.2, 100 * (rehearsed < values).mean(axis=0), 0.3, color=d.PURPLE)
    for place, (name, value) in enumerate(zip(NAMES, values, strict=True)):
        bars.text(2, place - 0.1, f"{name}: {value:.2f}", fontsize=9)
