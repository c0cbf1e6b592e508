"""Pictures for lesson 09: six ways for Trusted to be wrong."""

from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from ecm_lite import EmpiricalConfidenceRegressor
from ecm_lite.course.lesson01 import BEAM
from ecm_lite.course.machinery import controls
from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.machinery.explorer import Explorer
from ecm_lite.course.maps import MAP, PLANE
from ecm_lite.course.toys import true_line


def shifted_beam(hidden: float, visible: float, seed: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Draw new beam tests, with extra sag (a hidden shift) or heavier loads (a visible one)."""
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, 150) + visible
    return x.reshape(-1, 1), true_line(x) + random.normal(hidden, 1, len(x))


def explore_shift(ecm: EmpiricalConfidenceRegressor) -> Explorer:
    """Shift the new rows in a way that the features hide, or in one that they show."""
    ecm = copy(ecm)  # the student may fit the original again
    figure, [ax] = d.new_figure(BEAM)
    grid = np.linspace(0, 16, 200).reshape(-1, 1)
    ax.plot(grid, ecm.predict(grid), color=d.INK, linewidth=1)
    ax.set(xlim=(0, 16), ylim=(-3, 43))
    d.legend(figure, d.line("prediction", d.INK), levels=True)

    def draw(hidden: float, visible: float) -> str:
        X, y = shifted_beam(hidden, visible)
        assessed = ecm.assess(X)
        codes = d.codes_of(assessed)
        d.level_points(ax, X[:, 0], y, codes)
        mse = np.mean((assessed["prediction"] - y)[codes == 0] ** 2)
        d.headline(ax, f"{d.counts(codes)}. MSE of the Trusted rows: {mse:.1f} mm²")
        return "Each mark is a new row, drawn at its true sag."

    sliders = {
        "hidden": controls.slider("Rust: extra sag (mm)", 0, 0, 8, 0.5),
        "visible": controls.slider("Extra load (tonnes)", 0, 0, 6, 0.5),
    }
    return Explorer(
        figure,
        draw,
        sliders,
        "New beam tests, marked by level, around the prediction.",
        remember=True,
    )


def plot_far(ecms: dict[str, Any], x: np.ndarray, truth: np.ndarray) -> None:
    """Show levels far beyond the training rows, beside the truth."""
    figure, axes = d.new_figure(*[BEAM] * len(ecms), sharey=True)
    for ax, (name, ecm) in zip(axes, ecms.items(), strict=True):
        assessed = ecm.assess(x.reshape(-1, 1))
        ax.axvspan(0, 10, color=d.GREY, alpha=0.3)
        ax.plot(x, truth, color=d.GREEN, linestyle="--")
        d.level_points(ax, x, assessed["prediction"], d.codes_of(assessed), size=4)
        ax.set_title(name)
    key = d.line("truth", d.GREEN, "--"), d.dot("training range", d.GREY, "s")
    d.legend(figure, *key, levels=True)
    d.show(figure, "Predictions far beyond the training range, marked by level, and the truth.")


def explore_bad_cell(
    ecm: EmpiricalConfidenceRegressor, X: np.ndarray, y: np.ndarray, naive_guard: Callable[..., Any]
) -> Explorer:
    """Spoil one training cell, and map the levels under a naive guard and under ours."""
    ecm = clone(ecm)  # the student may change the original
    figure, axes = d.new_figure(MAP, MAP, sharey=True)
    queries = PLANE * [1, 4]
    for ax, title in zip(axes, ("The naive guard", "The ECM's guard"), strict=True):
        ax.set(xlim=(-5.3, 5.3), ylim=(-17, 17), title=title)
    d.legend(figure, d.dot("training rows", d.INK, "."), levels=True)
    far = np.abs(queries[:, 1]) > 10

    def draw(mistake: int) -> str:
        spoilt = X.copy()
        spoilt[0, 1] += mistake
        fitted = clone(ecm).fit(spoilt, y)
        unguarded = d.codes_of(fitted.retune(guard=False).assess(queries))
        naive = np.where(naive_guard(spoilt, queries), 2, unguarded)
        trusted = []
        for ax, codes in zip(axes, (naive, d.codes_of(fitted.assess(queries))), strict=True):
            d.level_points(ax, queries[:, 0], queries[:, 1], codes, 4, alpha=0.55)
            d.points(ax, spoilt[:, 0], spoilt[:, 1], d.INK, markersize=2.5)
            if mistake:
                ax.plot(*spoilt[0], "o", color=d.INK, fillstyle="none", markersize=10)
            trusted.append(f"{np.mean(codes[far] == 0):.0%}")
        return (
            f"Trusted where x2 is beyond ±10: {trusted[0]} with the naive guard, "
            f"{trusted[1]} with the ECM's."
        )

    slider = controls.slider("Added to one x2 value", 0, 0, 50, 5)
    alt = "Maps of the levels far above and below the data, under a naive guard and under ours."
    return Explorer(figure, draw, {"mistake": slider}, alt, slow=True, remember=True)


def linked_data(seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Draw 200 beams with a load on each end, x1 and x2. The two are always nearly equal."""
    random = np.random.default_rng(seed)
    x1 = random.uniform(2, 8, 200)
    X = np.column_stack([x1, x1 + random.normal(0, 0.1, 200)])
    return X, linked_sag(X) + random.normal(0, 0.3, 200)


def linked_sag(X: np.ndarray) -> np.ndarray:
    """Give the true sag. Unequal loads twist the beam, and that adds to it."""
    return X[:, 0] + X[:, 1] + 2 * (X[:, 0] - X[:, 1]) ** 2


def plot_combination(
    ecm: EmpiricalConfidenceRegressor, X: np.ndarray, naive_guard: Callable[..., Any], query: Any
) -> None:
    """Map the levels around two linked columns, under a guard of distance alone and under ours."""
    names = ("Left load, x1 (tonnes)", "Right load, x2 (tonnes)")
    figure, axes = d.new_figure(names, names, height=3.8, sharey=True)
    steps = np.linspace(1, 9, 25)
    plane = np.reshape(np.meshgrid(steps, steps), (2, -1)).T
    unguarded = d.codes_of(ecm.retune(guard=False).assess(plane))
    maps = {
        "The naive guard: distance alone": np.where(naive_guard(X, plane), 2, unguarded),
        "The ECM's guard": d.codes_of(ecm.assess(plane)),
    }
    for ax, (title, codes) in zip(axes, maps.items(), strict=True):
        d.level_points(ax, plane[:, 0], plane[:, 1], codes, 4, alpha=0.55)
        d.points(ax, X[:, 0], X[:, 1], d.INK, markersize=2.5)
        ax.plot(*np.ravel(query), "*", color=d.PURPLE, markeredgecolor="white", markersize=17)
        ax.set_title(title)
    key = d.dot("training rows", d.INK, "."), d.dot("the query", d.PURPLE, "*")
    d.legend(figure, *key, levels=True)
    d.show(figure, "Maps of the levels around rows on a diagonal, under a naive guard and ours.")


def plot_twins(trusted_mse: pd.Series, margin: pd.Series) -> None:
    """Show the MSE of Trusted rows, with and without a twin in training, ± a margin."""
    figure, [ax] = d.new_figure(("MSE of the Trusted test rows (points²)", ""), height=1.8)
    names = trusted_mse.index.map({True: "Has a twin in training", False: "Really new"})
    bars = ax.barh(names, trusted_mse, xerr=margin, color=d.COLOURS[0], capsize=4)
    ax.bar_label(bars, [f" {each:.2f}" for each in trusted_mse])
    ax.margins(x=0.1)
    d.show(figure, "Bars of the Trusted MSE on Wine, for repeated and for new test rows.")
