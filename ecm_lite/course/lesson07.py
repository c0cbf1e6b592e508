"""The picture for lesson 07: levels that move against their slider."""

from typing import Any

import numpy as np

from ecm_lite.course.machinery import controls
from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.machinery.explorer import Explorer

RING: dict[str, Any] = {"markersize": 13, "markerfacecolor": "none", "markeredgewidth": 2}


def explore_jumps(steps: dict[str, Any], percents: range, table: Any, unit: str) -> Explorer:
    """Lower the first cut-off. `steps` has each assessor's levels, at each of the `percents`."""
    m1, m4 = np.asarray(table)[:, 0], np.asarray(table)[:, 3]
    levels = {name: np.array(each) for name, each in steps.items()}
    figure, axes = d.new_figure(*[("M1 (standard deviations)", f"M4 ({unit})")] * len(steps))
    for ax, name in zip(axes, steps, strict=True):
        ax.set(xlim=(0, 1.05 * m1.max()), ylim=(0, 1.05 * m4.max()), title=name)
    ring = d.dot("better at the stricter cut-off", d.INK)
    ring.set(**RING)
    d.legend(figure, ring, levels=True)

    def draw(percent: int) -> str:
        step = percents.index(percent)
        lines = [f"From {percents[step - 1]}% to {percent}%:"]
        for ax, (name, each) in zip(axes, levels.items(), strict=True):
            better, worse = each[step] < each[step - 1], each[step] > each[step - 1]
            d.level_points(ax, m1, m4, each[step], 4)
            d.points(ax, m1[better], m4[better], d.INK, **RING)
            changes = f"{worse.sum()} worse, {better.sum()} better"
            lines.append(f"{name}: {changes}. Now {d.counts(each[step])}.")
        return "\n".join(lines)

    slider = controls.slider("First cut-off (%)", percents[1], percents[-1], percents[1])
    alt = "The new rows by level, for each assessor. Rings mark changes against the slider."
    return Explorer(figure, draw, {"percent": slider}, alt)
