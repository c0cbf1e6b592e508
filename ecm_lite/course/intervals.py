"""Lesson 11's beam, and its pictures of conformal intervals."""

import warnings
from collections.abc import Callable, Sequence
from copy import copy
from functools import lru_cache
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ecm_lite import LEVELS, EmpiricalConfidenceRegressor
from ecm_lite.course.machinery import controls
from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.machinery.explorer import Explorer
from ecm_lite.course.toys import true_line

# A kind of interval takes (calibration, y_calibration, assessed, confidence), and gives the bounds.
Kinds = dict[str, Callable[[pd.DataFrame, np.ndarray, pd.DataFrame, float], pd.DataFrame]]
GROUPS = ["All rows", *LEVELS]
STYLES = ((d.GREEN, "D"), (d.PURPLE, "s"), (d.INK, "v"))
LARGEST_SHIFT = 8


def noisy_beam(seed: int, n_rows: int, shift: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """Draw loads from 0 to 10 tonnes, plus the shift. Sags are noisy from 6 to 8 tonnes."""
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, n_rows) + shift
    noise = np.where((x > 6) & (x < 8), 4, 1)  # its standard deviation, in mm
    return x.reshape(-1, 1), true_line(x) + random.normal(0, noise)


def is_inside(y: np.ndarray, bounds: pd.DataFrame) -> pd.Series:
    """Mark the rows whose true target is inside the interval."""
    return (bounds["lower"] <= y) & (y <= bounds["upper"])


def _beam_frame(heaviest: float) -> tuple[Figure, Axes]:
    figure, [ax] = d.new_figure(("Load, x (tonnes)", "Sag, y (mm)"))
    ax.set(xlim=(-0.2, heaviest + 0.2), ylim=(-8, 2 * heaviest + 13))
    missed = d.dot("missed", d.INK)
    missed.set_markerfacecolor("none")
    d.legend(figure, d.dot("true target", d.INK, "."), missed, levels=True)
    return figure, ax


def _paint(
    ax: Axes, name: str, X: np.ndarray, y: np.ndarray, assessed: pd.DataFrame, bounds: pd.DataFrame
) -> None:
    x, codes = X[:, 0], d.codes_of(assessed)
    # An infinite interval runs to the edges of the panel.
    lower, upper = np.clip(bounds[["lower", "upper"]].to_numpy().T, *ax.get_ylim())
    ax.vlines(
        x, lower, upper, colors=[d.COLOURS[code] for code in codes], alpha=0.45, linewidth=1.5
    )
    d.level_points(ax, x, assessed["prediction"], codes, size=2.5)
    missed = ~is_inside(y, bounds).to_numpy()
    d.points(ax, x, y, d.INK, markersize=2.5)
    d.points(ax, x[missed], y[missed], d.INK, markersize=8, fillstyle="none", markeredgewidth=1)
    count = f"{name}: {missed.sum()} of {len(y)} missed"
    ax.text(0.01, 0.98, count, transform=ax.transAxes, va="top")


def plot_intervals(
    X: np.ndarray, y: np.ndarray, assessed: pd.DataFrame, bounds: pd.DataFrame, name: str
) -> None:
    """Draw each query's interval on the beam, and a ring around each target that is missed."""
    figure, ax = _beam_frame(heaviest=10)
    _paint(ax, name, X, y, assessed, bounds)
    d.show(figure, f"{name}. Each vertical line is one query's interval. A ring marks a miss.")


def explore_intervals(
    ecm: EmpiricalConfidenceRegressor, kinds: Kinds, calibration: pd.DataFrame, y_cal: np.ndarray
) -> Explorer:
    """Choose a kind of interval, move the confidence, and shift the queries to heavier loads."""
    ecm, kinds = copy(ecm), dict(kinds)  # the student may change the originals
    figure, ax = _beam_frame(heaviest=10 + LARGEST_SHIFT)

    @lru_cache
    def queries(shift: float) -> tuple[np.ndarray, np.ndarray, pd.DataFrame]:
        X, y = noisy_beam(seed=2, n_rows=200, shift=shift)
        return X, y, ecm.assess(X)

    def draw(kind: str, percent: int, shift: float) -> str:
        X, y, assessed = queries(shift)
        bounds = kinds[kind](calibration, y_cal, assessed, percent / 100)
        _paint(ax, kind, X, y, assessed, bounds)
        levels = ", ".join(assessed.loc[np.isinf(bounds["upper"]), "level"].unique())
        note = f" Infinite intervals, from too few calibration rows: {levels}." if levels else ""
        return f"Queries: {d.counts(d.codes_of(assessed))}.{note}"

    settings = {
        "kind": controls.menu("Interval", list(kinds)),
        "percent": controls.slider("Confidence (%)", 90, 50, 99),
        "shift": controls.slider("Shift (tonnes)", 0, 0, LARGEST_SHIFT, 0.5),
    }
    alt = "One kind of interval on the beam, with a ring around each missed target."
    return Explorer(figure, draw, settings, alt, remember=True)


def plot_spread(coverages: dict[int, np.ndarray], confidence: float) -> None:
    """Show how the coverage varies between calibration sets, with a panel for each size of set."""
    panels = [("Coverage of one set", "Calibration sets")] * len(coverages)
    figure, axes = d.new_figure(*panels, height=2.7)
    for ax, (n_rows, shares) in zip(axes, coverages.items(), strict=True):
        low, high = np.percentile(shares, [5, 95])
        ax.hist(shares, bins=100, range=(0, 1), color=d.PURPLE)
        ax.axvline(confidence, color=d.INK, linestyle=":")
        ax.set_xlim(0.3, 1)
        summary = f"mean {np.mean(shares):.2f}\nmiddle 90%: {low:.2f} to {high:.2f}"
        ax.set_title(f"{n_rows} rows: {summary}", fontsize="medium")
    d.legend(figure, d.line("confidence", d.INK, ":"))
    d.show(figure, "Histograms of the coverage that one calibration set gives, by the set's size.")


def _by_group(y: np.ndarray, assessed: pd.DataFrame, bounds: pd.DataFrame) -> pd.DataFrame:
    rows = pd.DataFrame(
        {"coverage": 100 * is_inside(y, bounds), "width": bounds["upper"] - bounds["lower"]}
    )
    levels = [rows[assessed["level"] == level].mean() for level in LEVELS]
    return pd.DataFrame([rows.mean(), *levels], GROUPS)


def over_draws(
    ecms: Sequence[EmpiricalConfidenceRegressor], kinds: Kinds, shift: float = 0
) -> pd.DataFrame:
    """Measure each kind's coverage and mean width at 90% confidence, over all rows and by level.

    Each entry of `ecms` gets its own draw of 1,000 calibration rows and 1,000 queries. Only the
    queries are shifted.
    """
    tables = {}
    for draw, ecm in enumerate(ecms):
        X_cal, y_cal = noisy_beam(1000 + draw, 1000)
        X, y = noisy_beam(2000 + draw, 1000, shift)
        calibration, assessed = ecm.assess(X_cal), ecm.assess(X)
        for name, kind in kinds.items():
            with warnings.catch_warnings():  # the table shows this, as an infinite width
                warnings.filterwarnings("ignore", ".* calibration rows are too few")
                bounds = kind(calibration, y_cal, assessed, 0.9)
            tables[name, draw] = _by_group(y, assessed, bounds)
    return pd.concat(tables, names=["kind", "draw", "group"])


def plot_draws(table: pd.DataFrame) -> None:
    """Show the coverages and widths from `over_draws`, with a mark for each draw."""
    figure, axes = d.new_figure(("Level", "Coverage (%)"), ("Level", "Mean width (mm)"))
    names = table.index.unique("kind")
    offsets = 0.24 * (np.arange(len(names)) - (len(names) - 1) / 2)
    n_draws = len(table.index.unique("draw"))
    nudges = np.linspace(-0.06, 0.06, n_draws)  # so that equal values do not hide each other
    entries = []
    for name, offset, (colour, marker) in zip(names, offsets, cycle(STYLES)):
        rows = table.xs(name, level="kind")
        x = pd.Index(GROUPS).get_indexer(rows.index.get_level_values("group")) + offset
        x += nudges[rows.index.get_level_values("draw")]
        for ax, column in zip(axes, ("coverage", "width"), strict=True):
            d.points(ax, x, rows[column], colour, marker, markersize=5, alpha=0.5)
        entries.append(d.dot(name, colour, marker))
    for ax in axes:
        ax.set_xticks(range(len(GROUPS)), [name.replace(" ", "\n") for name in GROUPS])
        ax.set_ylim(0)
    axes[0].set_ylim(0, 104)
    axes[0].axhline(90, color=d.INK, linestyle=":")
    d.legend(figure, *entries, d.line("confidence", d.INK, ":"))
    d.show(figure, "Coverage and width of each kind of interval by level, a mark for each draw.")
