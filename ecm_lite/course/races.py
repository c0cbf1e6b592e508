"""Pictures that compare methods by skill, for lessons 02, 08b and 10."""

from itertools import cycle, product
from typing import Any

import numpy as np
import pandas as pd

from ecm_lite.course.machinery import controls
from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.machinery.explorer import Explorer
from ecm_lite.evaluation.summaries import side_by_side
from ecm_lite.plots import plot_risk_coverage

# The usual looks come first, and then every other pairing of their colours and dashes.
STYLES = list(dict.fromkeys([*d.SERIES, *product(*zip(*d.SERIES, strict=True))]))


def plot_skills(skills: pd.DataFrame, each: str = "fold") -> None:
    """Show a bar for each column's mean skill, and a dot for each of its rows."""
    height = 1.2 + 0.27 * skills.shape[1]
    figure, [ax] = d.new_figure(("Skill (0 is chance, 1 is perfect)", ""), height=height)
    means = skills.mean()
    ax.barh([f"{name}: {mean:.2f}" for name, mean in means.items()], means, color=d.GREY)
    for _, row in skills.iterrows():
        d.points(ax, row, range(len(row)), d.INK)
    ax.axvline(0, color=d.INK, linewidth=0.8)
    ax.set_ylim(len(means) - 0.4, -0.6)
    d.legend(figure, d.dot("mean", d.GREY, "s"), d.dot(f"one {each}", d.INK))
    d.show(figure, f"Bars of mean skill, with a dot for each {each}.")


def plot_stored(results: pd.DataFrame, names: dict[str, str]) -> None:
    """Show the skill of some methods in the stored grid, under readable names."""
    by_dataset = side_by_side(results, "skill").groupby("dataset").mean()
    plot_skills(by_dataset[list(names)].rename(columns=names), "data set")


def plot_leads(panels: dict[str, dict[str, pd.Series]]) -> None:
    """Show some results of `paired_difference`, in a panel for each title."""
    n_rows = max(map(len, panels.values()))
    labels = [("Lead in skill, with its 95% interval", "")] * len(panels)
    figure, axes = d.new_figure(*labels, height=1.2 + 0.3 * n_rows, sharex=True, sharey=True)
    for ax, (title, leads) in zip(axes, panels.items(), strict=True):
        for name, (lead, _, high) in leads.items():
            ax.errorbar(lead, name, xerr=high - lead, fmt="o", color=d.PURPLE, capsize=3)
        ax.axvline(0, color=d.INK, linewidth=0.8)
        ax.set(title=title, ylim=(n_rows - 0.5, -0.5))
    d.show(figure, "Stored: mean leads in skill, with their 95% intervals over the data sets.")


def explore_coverage(errors: Any, risks: pd.DataFrame, unit: str) -> Explorer:
    """Move the share of predictions kept, along the risk-coverage curves of some methods."""
    # The legend takes a line for every three entries, and the curves must keep their room.
    height = 3.2 + 0.22 * max(risks.shape[1] // 3 - 1, 0)
    figure, [ax] = d.new_figure(("", ""), height=height)
    styles = dict(zip(risks, cycle(STYLES))) | {"perfect order": (d.GREY, "-")}
    curves = {}
    for name, risk in [*risks.items(), ("perfect order", errors)]:
        # Only the errors are known here, and a prediction of 0 misses them by just that much.
        assessed = pd.DataFrame({"prediction": 0, "level": "Trusted", "risk": np.asarray(risk)})
        style: dict[str, Any] = {"color": styles[name][0], "linestyle": styles[name][1]}
        plot_risk_coverage(assessed, np.asarray(errors), unit=unit, ax=ax, **style)
        kept, curves[name] = np.asarray(ax.lines[-1].get_data())
    highest = max(curve[kept >= 5].max() for curve in curves.values())
    ax.set(xlim=(5, 101), ylim=(0, 1.1 * highest))
    d.legend(figure, *[d.line(name, *style) for name, style in styles.items()], columns=3)

    def draw(percent: int) -> str:
        ax.axvline(percent, color=d.INK, linewidth=0.8)
        at = {name: np.interp(percent, kept, curve) for name, curve in curves.items()}
        for name, mse in at.items():
            d.points(ax, percent, mse, styles[name][0], markersize=8)
        return "MSE of the kept rows: " + ", ".join(f"{name} {mse:.1f}" for name, mse in at.items())

    alt = "Risk-coverage curves: the MSE of the kept rows against the share kept, for each method."
    return Explorer(
        figure,
        draw,
        {"percent": controls.slider("Share kept (%)", 80, 10, 100, 5)},
        alt,
        remember=True,
    )
