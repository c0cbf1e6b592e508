"""Three pictures for a report. Each draws on an Axes, or on a new one, and returns it."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ecm_lite.evaluation.measures import risk_coverage
from ecm_lite.inputs.outcomes import compare
from ecm_lite.labels import LEVELS
from ecm_lite.wording import short

# From the colour-blind-safe palette of Okabe and Ito. The shapes repeat the message.
COLOURS = ("#0072B2", "#E69F00", "#B3261E")
MARKERS = ("o", "^", "X")
GREY, PURPLE = "#A8A8A8", "#9B59B6"


def plot_errors_by_level(
    assessed: pd.DataFrame, y: Any, *, unit: str = "", ax: Axes | None = None
) -> Axes:
    """Draw each row's absolute error above its level, with each level's rows and MSE.

    Parameters
    ----------
    assessed : DataFrame
        What `assess` returned for held-out rows.
    y : array-like
        Their true targets, in the same order. Rows with a blank are not drawn.
    unit : str, optional
        The target's unit, for the labels.
    ax : Axes, optional
        Where to draw. The default is a new pyplot figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> assessed = pd.DataFrame({"prediction": [1, 5], "level": "Trusted", "risk": [1, 2]})
    >>> plot_errors_by_level(assessed, [2, 2], unit="dB").get_ylabel()
    'Absolute error (dB)'
    """
    rows = _known(assessed, y)
    ax = _labelled(ax, "Level", _with_unit("Absolute error", unit))
    places = rows["level"] + np.random.default_rng(0).uniform(-0.3, 0.3, len(rows))
    for code, (colour, marker) in enumerate(zip(COLOURS, MARKERS, strict=True)):
        errors = rows.loc[rows["level"] == code, "error"]
        points = places[errors.index].to_numpy(), errors.to_numpy()
        ax.plot(*points, marker, color=colour, markersize=4 + 1.2 * code, markeredgewidth=0)
        count = f"{len(errors)} row" if len(errors) == 1 else f"{len(errors)} rows"
        mse = short((errors**2).mean())
        gap = "\n" if len(mse) > 6 else " "  # or the three texts would run into each other
        text = f"{count}\nMSE{gap}{mse}" if len(errors) else "empty"
        ax.text(code, 0.98, text, ha="center", va="top", transform=ax.get_xaxis_transform())
    ax.set_xticks(range(len(LEVELS)), LEVELS)
    ax.set_xlim(-0.5, len(LEVELS) - 0.5)
    if ax.get_autoscaley_on():
        ax.set_ylim(0, 1.5 * rows["error"].max() or 1)  # leaves room for the text
    return ax


def plot_risk_coverage(
    assessed: pd.DataFrame, y: Any, *, unit: str = "", ax: Axes | None = None, **style: Any
) -> Axes:
    """Draw the MSE of the least risky rows against the share kept. Lower is better.

    Parameters
    ----------
    assessed, y, unit, ax
        As in `plot_errors_by_level`. Pass the same `ax` again to compare methods.
    **style
        For the line, such as `label` or `color`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> assessed = pd.DataFrame({"prediction": [1, 5], "level": "Trusted", "risk": [1, 2]})
    >>> plot_risk_coverage(assessed, [2, 2], label="ours").lines[0].get_ydata()
    array([1., 5.])
    """
    rows = _known(assessed, y)
    ax = _labelled(ax, "Share kept (%)", _with_unit("MSE of the kept rows", unit and f"{unit}²"))
    kept = np.linspace(0, 100, len(rows) + 1)[1:]
    ax.plot(kept, risk_coverage(rows["error"], rows["risk"]), **style)
    ax.update_datalim([(0, 0)])
    return ax


def plot_calibration(
    assessed: pd.DataFrame, y: Any, *, n_bins: int = 5, unit: str = "", ax: Axes | None = None
) -> Axes:
    """Draw the real error against the risk, in bins of rows with a similar risk.

    The bars reach two standard errors to each side. On the diagonal, the risk is right.

    Parameters
    ----------
    assessed, y, unit, ax
        As in `plot_errors_by_level`.
    n_bins : int, default=5
        How many bins of equal size to make.

    Returns
    -------
    Axes

    Examples
    --------
    >>> assessed = pd.DataFrame({"prediction": 0, "level": "Trusted", "risk": range(20)})
    >>> plot_calibration(assessed, range(20), unit="MPa").get_xlabel()
    'Mean risk (MPa)'
    """
    rows = _known(assessed, y)
    ax = _labelled(ax, _with_unit("Mean risk", unit), _with_unit("Mean real error", unit))
    ax.xaxis.set_major_formatter(tick)
    ax.locator_params(axis="x", nbins=4)
    bins = rows.groupby(np.ceil(n_bins * rows["risk"].rank() / len(rows)))
    risks, errors, margins = bins["risk"].mean(), bins["error"].mean(), 2 * bins["error"].sem()
    ax.errorbar(risks, errors, margins.fillna(0), fmt="o", color=PURPLE, markersize=4)
    ax.update_datalim([(0, 0)])
    top = 1.15 * max(risks.max(), (errors + margins.fillna(0)).max())
    ax.plot([0, top], [0, top], color=GREY, linestyle="--")
    ax.text(0.04, 0.96, "risk too low", transform=ax.transAxes, va="top")
    ax.text(0.96, 0.04, "risk too high", transform=ax.transAxes, ha="right")
    return ax


def _known(assessed: pd.DataFrame, y: Any) -> pd.DataFrame:
    return compare(assessed, y, LEVELS).dropna()


def tick(value: float, position: float) -> str:
    """Label one tick of an axis, with no exponent."""
    return short(round(value, 12))


def _with_unit(label: str, unit: str) -> str:
    return f"{label} ({unit})" if unit else label


def _labelled(ax: Axes | None, x_label: str, y_label: str) -> Axes:
    if ax is None:
        from matplotlib import pyplot  # only now, because it chooses a way to show windows

        ax = pyplot.subplots(layout="constrained")[1]
    ax.set_xlabel(x_label, parse_math=False)
    ax.set_ylabel(y_label, parse_math=False)
    ax.yaxis.set_major_formatter(tick)
    return ax
