"""For each meta-feature, a built case that it catches and another misses."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.base import clone

from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.toys import look_around
from ecm_lite.meta_features import SIX, meta_feature_table

CODES = ["M1", "M2", "M3", "M4", "M5", "M6"]
TITLES = {f.__name__: f"M{i}, {f.__name__.replace('_', ' ')}" for i, f in enumerate(SIX, 1)}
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


def plot_against_error(meta_features: pd.DataFrame, errors: Any, unit: str) -> None:
    """Show the mean error in fifths by each meta-feature, and how the two end fifths differ."""
    above = [("", "")] * meta_features.shape[1]
    below = [(f"Highest \N{MINUS SIGN} lowest fifth ({unit})", "")] * meta_features.shape[1]
    figure, axes = d.new_figure(
        *above, *below, rows=2, height=3.3, height_ratios=[3, 1], sharex="row", sharey="row"
    )
    tops, bottoms = axes[: len(above)], axes[len(above) :]
    tops[0].set_ylabel(f"Mean error ({unit})")
    for name, top, bottom in zip(meta_features, tops, bottoms, strict=True):
        top.set_title(TITLES[name], fontsize=10)
        _draw_fifths(top, error_by_fifth(meta_features[name], errors))
        _draw_interval(bottom, *rise_interval(meta_features[name], errors))
    d.show(
        figure,
        "Mean error of held-out rows, in fifths by each meta-feature. "
        "Below: the 95% interval of the highest fifth minus the lowest fifth.",
    )


def _draw_fifths(ax: Axes, means: pd.Series) -> None:
    is_end = means.index.isin([means.index.min(), means.index.max()])
    bars = ax.bar(means.index, means, color=[d.PURPLE if end else d.GREY for end in is_end])
    ax.bar_label(bars, fmt="%.1f")
    ax.set_xticks([0, 2, 4], ["lowest\nfifth", "middle", "highest\nfifth"])
    ax.margins(y=0.15)


def _draw_interval(ax: Axes, low: float, high: float) -> None:
    ax.set(yticks=[], ylim=(-1, 2.2))
    ax.spines["left"].set_visible(False)
    ax.axvline(0, color=d.INK, linestyle="--", linewidth=1)
    if np.isnan(low):
        ax.text(0.5, 0.5, "too few different values", ha="center", transform=ax.transAxes)
        return
    middle = (low + high) / 2
    ax.errorbar(middle, 0, xerr=high - middle, fmt="o", color=d.PURPLE, capsize=4)
    ends = f"{low:.1f} to {high:.1f}".replace("-", "\N{MINUS SIGN}")
    ax.text(middle, 0.8, ends, ha="center")
    ax.margins(x=0.15)


def rise_interval(values: pd.Series, errors: Any) -> tuple[float, float]:
    """Give the 95% interval of the highest fifth's mean error minus the lowest fifth's.

    The two fifths share no row, so they count as independent groups. Both ends are NaN if ties
    leave fewer than two groups.
    """
    means = error_by_fifth(values, errors)
    if len(means) < 2:
        return np.nan, np.nan
    standard_errors = error_by_fifth(values, errors, "sem")
    rise = means.iloc[-1] - means.iloc[0]
    margin = 2 * np.hypot(standard_errors.iloc[-1], standard_errors.iloc[0])
    return rise - margin, rise + margin


def error_by_fifth(values: pd.Series, errors: Any, summary: str = "mean") -> pd.Series:
    """Average the errors within each fifth of the values, lowest first."""
    fifth = pd.qcut(values, 5, labels=False, duplicates="drop").to_numpy()
    return pd.Series(np.asarray(errors)).groupby(fifth).agg(summary)
