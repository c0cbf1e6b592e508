"""Pictures for lesson 08b: the stated risk, intervals, and the cheapest tolerance."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ecm_lite.course.machinery import controls
from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.machinery.explorer import Explorer
from ecm_lite.plots import plot_calibration


def plot_risks(assessed: pd.DataFrame, y: Any, unit: str) -> None:
    """Show the real error against the risk, in five groups of rows."""
    figure, [ax] = d.new_figure(("", ""))
    plot_calibration(assessed, y, unit=unit, ax=ax)
    d.show(figure, "The mean real error against the mean risk, in five groups of rows.")


def plot_intervals(assessed: pd.DataFrame, intervals: pd.DataFrame, y: Any, unit: str) -> None:
    """Show each interval and its true target, measured from the prediction."""
    figure, [ax] = d.new_figure(("Queries, sorted by risk", f"Target minus prediction ({unit})"))
    rows = intervals.assign(truth=np.asarray(y)).sub(assessed["prediction"], axis=0)
    place = assessed["risk"].rank(method="first")
    is_inside = rows["truth"].between(rows["lower"], rows["upper"])
    ax.vlines(place, rows["lower"], rows["upper"], color=d.GREY, linewidth=4)
    d.points(ax, place[is_inside], rows["truth"][is_inside], d.INK)
    d.points(ax, place[~is_inside], rows["truth"][~is_inside], d.PURPLE, "D", markersize=6)
    targets = d.dot("target inside", d.INK), d.dot("target outside", d.PURPLE, "D")
    d.legend(figure, d.line("interval", d.GREY), *targets)
    d.show(figure, "The intervals of some queries, with their true targets.")


def explore_costs(
    cost: Callable[..., float], errors: Any, warned: dict[float, Any], error_cost: float, unit: str
) -> Explorer:
    """Move the cost of a check, and show `cost` for the warnings of each tolerance."""
    figure, [ax] = d.new_figure((f"Tolerance ({unit})", "Mean cost of a row (euros)"))
    no_checks = error_cost * np.mean(errors)
    ax.set(xlim=(0, 1.05 * max(warned)), ylim=(0, 2.2 * no_checks))
    ax.axhline(no_checks, color=d.INK, linestyle=":")
    plans = d.line("check the warned rows", d.PURPLE), d.line("check no row", d.INK, ":")
    d.legend(figure, *plans, d.line("check every row", d.GREEN, "--"))

    def draw(check_cost: int) -> str:
        costs = {
            limit: cost(errors, each, check_cost, error_cost) for limit, each in warned.items()
        }
        best = min(costs, key=costs.__getitem__)
        ax.plot(list(costs), list(costs.values()), "o-", color=d.PURPLE)
        ax.axhline(check_cost, color=d.GREEN, linestyle="--")
        d.points(ax, best, costs[best], d.INK, "*", markersize=16)
        return (
            f"The cheapest tolerance is {best:g} {unit}. It warns {np.mean(warned[best]):.0%} of "
            f"the rows, and a row costs {costs[best]:.0f} euros."
        )

    slider = controls.slider("A check (euros)", 150, 50, 275, 25)
    alt = "The mean cost of a row against the tolerance. A star marks the cheapest."
    return Explorer(figure, draw, {"check_cost": slider}, alt, remember=True)
