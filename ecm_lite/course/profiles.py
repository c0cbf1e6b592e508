"""The explorers of lessons 04 and 05: a 1-D fit above, meta-features along x below."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ecm_lite import meta_features as m
from ecm_lite.course.machinery import controls
from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.machinery.explorer import Explorer
from ecm_lite.course.toys import look_around

GRID = np.linspace(0, 10, 201)


def _frame(y_span: tuple[int, int], top: int, names: list[str]) -> tuple[Figure, list[Axes]]:
    panels = [("", "Target y"), ("Feature x", "Units of y")]
    figure, axes = d.new_figure(*panels, rows=2, height=3.5, sharex=True)
    axes[0].set(xlim=(0, 10), ylim=y_span)
    axes[1].set_ylim(-0.1, top)
    curves = [d.line(name, *style) for name, style in zip(names, d.SERIES, strict=False)]
    d.legend(figure, d.line("prediction", d.INK), d.dot("neighbours", d.PURPLE, "s"), *curves)
    return figure, axes


def _paint(axes: list[Axes], fit: Any, query: float, k: int, curves: Any) -> m.Neighbourhood:
    """Draw the fit, the query's neighbours and the curves. Return the query's neighbourhood."""
    model, X, y = fit
    everywhere, _ = look_around(model, X, y, GRID, k)
    near, found = look_around(model, X, y, query, k)
    d.points(axes[0], X, y)
    axes[0].plot(GRID, everywhere.prediction, color=d.INK, linewidth=1)
    d.points(axes[0], X[found[0]], y[found[0]], d.PURPLE, "s", markersize=6)
    for curve, (colour, style) in zip(curves(everywhere), d.SERIES, strict=False):
        axes[1].plot(GRID, curve, color=colour, linestyle=style)
    for ax in axes:
        ax.axvline(query, color=d.INK, linestyle=":", linewidth=1)
    return near


def _clicks(axes: list[Axes]) -> dict[Axes, list[str]]:
    return {ax: ["query"] for ax in axes}


def _sum(form: str, *columns: Iterable[float]) -> str:
    return " + ".join(form.format(*each) for each in zip(*columns, strict=True))


def agreement_sums(near: m.Neighbourhood) -> str:
    """Write out M2 and M3. Terms are rounded first, so that each line adds up as printed."""
    f, weights, targets = (
        near.prediction[0].round(2),
        near.weights[0].round(3),
        near.targets[0].round(2),
    )
    gaps = np.abs(near.prediction[0] - near.fitted[0]).round(2)
    return (
        f"M2 = ({_sum('{:.2f}', gaps)}) / {len(gaps)} = {gaps.mean():.2f}\n"
        f"M3 = |{f:.2f} − ({_sum('{:.3f}×{:.2f}', weights, targets)})|"
        f" = {abs(f - weights @ targets):.2f}"
    )


def history_sums(near: m.Neighbourhood) -> str:
    """Write out M4 to M6, in the same way."""
    weights, errors, targets = (
        near.weights[0].round(3),
        near.errors[0].round(2),
        near.targets[0].round(2),
    )
    m4, mean = (weights @ errors).round(2), targets.mean().round(2)

    def variance(gaps: np.ndarray) -> str:
        divisor = len(gaps) - 1
        return f"({_sum('{:.2f}²', np.abs(gaps))}) / {divisor} = {(gaps**2).sum() / divisor:.2f}"

    return (
        f"M4 = {_sum('{:.3f}×{:.2f}', weights, errors)} = {m4:.2f}\n"
        f"M5 = {variance(errors - m4)}\n"
        f"Targets: {', '.join(f'{each:.2f}' for each in targets)}. Their mean: {mean:.2f}\n"
        f"M6 = {variance(targets - mean)}"
    )


def explore_agreement(fit: Any, truth: Callable[..., np.ndarray]) -> Explorer:
    """Move the query and k, with the arithmetic of M2 and M3 shown. `fit` is (model, X, y)."""
    figure, axes = _frame((-1, 6), 4, ["M2", "M3", "true error"])

    def curves(near: m.Neighbourhood) -> list[np.ndarray]:
        error = np.abs(near.prediction - truth(GRID))
        return [m.average_prediction_distance(near), m.deviation_from_targets(near), error]

    def draw(query: float, k: int) -> str:
        return agreement_sums(_paint(axes, fit, query, k, curves))

    sliders = {"query": controls.slider("Query, x", 2.5, 0, 10, 0.1), "k": controls.k_slider(10)}
    alt = "A smooth fit to a bump and a cliff, above curves of M2, M3 and the true error."
    return Explorer(figure, draw, sliders, alt, remember=True, clicks=_clicks(axes))


def explore_history(fit: Callable[[int, float], Any]) -> Explorer:
    """Move the query, k, the tree's depth and the noise, with the arithmetic of M4 to M6 shown."""
    figure, axes = _frame((-7, 7), 6, ["M4", "√M5", "√M6"])

    def curves(near: m.Neighbourhood) -> list[np.ndarray]:
        m5, m6 = m.training_error_variance(near), m.target_variability(near)
        return [m.average_training_error(near), np.sqrt(m5), np.sqrt(m6)]

    def draw(query: float, k: int, depth: int, noise: float) -> str:
        return history_sums(_paint(axes, fit(depth, noise), query, k, curves))

    sliders = {
        "query": controls.slider("Query, x", 7.5, 0, 10, 0.1),
        "k": controls.k_slider(10),
        "depth": controls.slider("Tree depth", 3, 1, 20),
        "noise": controls.slider("Noise on the right", 1.5, 0.1, 2, 0.1),
    }
    alt = "A tree's fit to a wave with a noisy right half, above curves of M4, M5 and M6."
    return Explorer(figure, draw, sliders, alt, remember=True, clicks=_clicks(axes))
