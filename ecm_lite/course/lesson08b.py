"""The explorer of lesson 08b: which tolerance costs least?"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ecm_lite.course.machinery import controls
from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.machinery.explorer import Explorer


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
