"""Pictures for lesson 15: a classifier of digits."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ecm_lite.course.machinery import controls
from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.machinery.explorer import Explorer
from ecm_lite.evaluation.measures import risk_coverage

PLACES = [0, 0.4, 0.7, 0.85, 0.92, 0.96, 0.98, 1]  # of the images shown, from the surest
RELIABILITY = "Stated probability", "Share of right answers"
ABSTAINING = "Share kept (%)", "Wrong among the kept (%)"


def _examples(stated: np.ndarray) -> np.ndarray:
    return np.argsort(-stated, kind="stable")[(np.array(PLACES) * (len(stated) - 1)).astype(int)]


def _gallery() -> tuple[Figure, list[Axes]]:
    figure, axes = d.new_figure(*[("", "")] * len(PLACES), height=1.7)
    for ax in axes:
        ax.set(xlim=(-0.5, 7.5), ylim=(13.5, -0.5), aspect=1)
        ax.set_axis_off()
    return figure, axes


def _paint(axes: list[Axes], images: np.ndarray, captions: Sequence[str]) -> None:
    for ax, image, caption in zip(axes, images, captions, strict=False):
        ax.pcolormesh(range(8), range(8), image.reshape(8, 8), cmap="Greys", vmin=0, vmax=16)
        ax.text(3.5, 8.2, caption, ha="center", va="top", size=9)


def plot_answers(images: np.ndarray, truth: Any, probabilities: np.ndarray) -> None:
    """Show some images, each with its true digit and the classifier's answer."""
    figure, axes = _gallery()
    rows = _examples(probabilities.max(axis=1))
    pairs = zip(truth[rows], probabilities[rows], strict=True)
    _paint(axes, images[rows], [f"True: {y}\nSays {p.argmax()}: {p.max():.0%}" for y, p in pairs])
    d.show(figure, "Images of digits, each with its true digit and the classifier's answer.")


def _paint_reliability(ax: Axes, answers: dict[str, tuple[Any, Any]]) -> None:
    for (stated, is_right), (colour, style) in zip(answers.values(), d.SERIES, strict=False):
        rows = pd.DataFrame({"stated": stated, "right": is_right})
        groups = pd.qcut(rows["stated"].round(6), 8, labels=False, duplicates="drop").fillna(0)
        means = rows.groupby(groups).mean()
        ax.plot(means["stated"], means["right"], color=colour, linestyle=style, marker="o")


def _frame_reliability(ax: Axes) -> None:
    ax.plot([0, 1], [0, 1], color=d.GREY)
    ax.set(xlim=(0, 1.03), ylim=(0, 1.03))


def _legend(figure: Figure, names: Any) -> None:
    d.legend(figure, *[d.line(name, *look) for name, look in zip(names, d.SERIES, strict=False)])


def plot_reliability(answers: dict[str, tuple[Any, Any]]) -> None:
    """Show how often each classifier is right, in up to eight groups by its stated probability."""
    figure, [ax] = d.new_figure(RELIABILITY, height=3.6)
    _frame_reliability(ax)
    _paint_reliability(ax, answers)
    ax.set_box_aspect(0.8)
    _legend(figure, answers)
    d.show(figure, "A reliability diagram: the share right against the stated probability.")


def _paint_abstaining(ax: Axes, is_right: np.ndarray, scores: Any) -> None:
    kept = 100 * np.arange(1, len(is_right) + 1) / len(is_right)
    for score, (colour, style) in zip(scores, d.SERIES, strict=False):
        ax.plot(kept, 100 * risk_coverage(1 - is_right, -score), color=colour, linestyle=style)
    ax.axhline(100 * np.mean(~is_right), color=d.GREY)


def plot_abstaining(is_right: np.ndarray, scores: dict[str, np.ndarray]) -> None:
    """Show the share of wrong answers among the images with the highest scores."""
    figure, [ax] = d.new_figure(ABSTAINING, height=3)
    _paint_abstaining(ax, is_right, scores.values())
    ax.text(1, 100 * np.mean(~is_right), "chance", va="top")
    _legend(figure, scores)
    d.show(figure, "The share of wrong answers against the share kept, for each score.")


def explore_sets(
    images: np.ndarray, truth: np.ndarray, stated: np.ndarray, turned: Callable, sets_of: Callable
) -> Explorer:
    """Move the confidence and turn the images, and show some images' prediction sets."""
    figure, axes = _gallery()
    rows = _examples(stated)

    def draw(percent: int, degrees: int) -> str:
        shown = turned(images, degrees)
        sets = sets_of(shown, percent / 100)
        members = [",".join(map(str, np.flatnonzero(each))) for each in sets[rows]]
        lines = [f"{{{each[:10]}\n{each[10:]}".strip() + "}" for each in members]
        captions = [f"True: {y}\n{line}" for y, line in zip(truth[rows], lines, strict=True)]
        _paint(axes, shown[rows], captions)
        coverage, sizes = sets[np.arange(len(truth)), truth].mean(), sets.sum(axis=1)
        return (
            f"Over all {len(truth)} images, the coverage is {coverage:.0%}. A set has "
            f"{sizes.mean():.1f} digits on average, and {np.mean(sizes == 0):.0%} are empty."
        )

    sliders = {
        "percent": controls.slider("Confidence (%)", 90, 80, 99),
        "degrees": controls.slider("Turn (degrees)", 0, 0, 40, 10),
    }
    alt = "Images of digits, each with its true digit and its prediction set."
    return Explorer(figure, draw, sliders, alt, remember=True)


def explore_shift(answers_at: Callable) -> Explorer:
    """Turn the images. `answers_at(degrees)` gives is_right, the probabilities and the scores."""
    figure, (left, right) = d.new_figure(RELIABILITY, ABSTAINING)
    _frame_reliability(left)
    right.set(xlim=(0, 101), ylim=(0, 100))
    _legend(figure, ["recalibrated probability", "neighbours' score"])

    def draw(degrees: int) -> str:
        is_right, stated, scores = answers_at(degrees)
        _paint_reliability(left, {"": (stated, is_right)})
        _paint_abstaining(right, is_right, [stated, scores])
        says = f"At {degrees} degrees, it states {stated.mean():.0%} on average"
        return f"{says}, and {is_right.mean():.0%} are right."

    slider = {"degrees": controls.slider("Turn (degrees)", 30, 0, 40, 5)}
    alt = "For turned images: a reliability diagram, and the wrong answers against the share kept."
    return Explorer(figure, draw, slider, alt, remember=True)
