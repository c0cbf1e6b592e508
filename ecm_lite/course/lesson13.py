"""Pictures for lesson 13: what reviews and errors cost."""

from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from ecm_lite.assessor import TRUSTED_SHARE
from ecm_lite.course import held_out
from ecm_lite.course.capstone import with_costs
from ecm_lite.course.job import Job, Rule
from ecm_lite.course.machinery import controls
from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.machinery.explorer import Explorer
from ecm_lite.labels import LEVELS, TRUSTED
from ecm_lite.tables.numbers import number_in
from ecm_lite.wording import plain


def cost_curve(errors: Any, risk: Any, review_cost: float, error_cost: float) -> np.ndarray:
    """Give the mean cost of accepting the i least risky rows and reviewing the rest, from i = 0."""
    accepted = np.r_[0, np.cumsum(np.asarray(errors)[np.argsort(np.asarray(risk), kind="stable")])]
    return (error_cost * accepted + review_cost * np.arange(len(errors), -1, -1)) / len(errors)


def explore_costs(ecm: Any, errors: Any, risk: Any, X: Any) -> Explorer:
    """Move both costs, and see what Chow's rule and the tolerance cost on the held-out rows X."""
    ecm = copy(ecm)  # the student may fit the original again
    errors, risk = np.asarray(errors), np.asarray(risk)
    figure, [ax] = d.new_figure(("Rows accepted (%)", "Cost per row (1 = one review)"))
    ax.set(xlim=(-2, 102), ylim=(0, 2))
    ax.axhline(1, color=d.GREY)
    looks = {"Chow's rule": (d.INK, "o"), "the tolerance": (d.GREEN, "D")}
    lines = d.line("least risky rows first", d.PURPLE), d.line("review everything", d.GREY)
    d.legend(figure, *lines, *[d.dot(name, *look) for name, look in looks.items()])

    def draw(review_cost: float, error_cost: float) -> str:
        costs = cost_curve(errors, risk, review_cost, error_cost)
        ax.plot(np.linspace(0, 100, len(costs)), costs / review_cost, color=d.PURPLE)
        assessed = with_costs(ecm, review_cost, error_cost).assess(X)
        rules = {"Chow's rule": error_cost * risk <= review_cost}
        rules["the tolerance"] = d.codes_of(assessed) == TRUSTED
        text = "Cost per row: "
        for name, is_accepted in rules.items():
            bill = np.where(is_accepted, error_cost * errors, review_cost).mean()
            d.points(ax, 100 * is_accepted.mean(), bill / review_cost, *looks[name], markersize=8)
            text += f"{plain(bill, 3)} with {name}, "
        return text + _all_or_nothing(review_cost, error_cost * errors)

    alt = "The cost of each share accepted, on held-out rows."
    return Explorer(figure, draw, _cost_sliders(errors), alt, remember=True)


def _all_or_nothing(review_cost: float, losses: Any) -> str:
    everything, nothing = plain(review_cost, 3), plain(losses.mean(), 3)
    return f"{everything} to review everything, {nothing} to review nothing."


def plot_within(assessed: pd.DataFrame, is_within: pd.Series) -> None:
    """Show the share of each level's rows whose error is within the first threshold."""
    figure, [ax] = d.new_figure(("Level", "Rows within the threshold (%)"), height=2.8)
    levels = is_within.groupby(assessed["level"], observed=False)
    d.level_bars(ax, (100 * levels.mean()).tolist(), "{:.0f}%")
    ax.axhline(100 * TRUSTED_SHARE, color=d.INK, linestyle="--")
    ax.set_xticks(range(len(LEVELS)), [f"{level} ({n} rows)" for level, n in levels.size().items()])
    ax.set_ylim(0, 110)
    d.legend(figure, d.line("what Trusted promises", d.INK, "--"))
    d.show(figure, "The share of each level's held-out rows that are within the first threshold.")


def _cost_sliders(errors: Any) -> dict[str, Any]:
    # A round step near a tenth of the mean error suits a target in any units.
    step = float(10 ** np.round(np.log10((np.mean(errors) or 1) / 10)))
    start = step * max(1, round(np.mean(errors) / step))
    sliders = {
        "review_cost": controls.slider("Cost of a review", start, step, 5 * start, step),
        "error_cost": controls.slider("Cost per unit of error", 1, 0.1, 5, 0.1),
    }
    sliders["review_cost"].readout_format = ".3g" if step < 1 else ".0f"
    return sliders


def _cost(typed: str) -> float:
    """Read a cost with either decimal mark."""
    number = number_in(typed)
    if number is None or number.value(".") <= 0:
        raise ValueError(f"Each cost must be a number above 0, and {typed!r} is not.")
    if number.value(".") != number.value(","):
        raise ValueError(f"{typed} has two readings. Leave out a thousands mark, or add a last 0.")
    return number.value(".")


def _written(cost: float) -> str:
    """Write a cost so that `_cost` finds one reading."""
    text = np.format_float_positional(cost, trim="-")
    return text + "0" * (text[-4:-3] == ".")


def explore_rule(job: Job, then: Callable[[], None]) -> Explorer:
    """Set a fitted job's rule, show its held-out rows under that rule, and call `then`."""
    start = job.trial()
    figure, axes = held_out.frame(start["truth"], [start["prediction"]], "target's units")

    def draw(by: str, cutoffs: tuple[int, int], review_cost: str, error_cost: str) -> str:
        for name in ("cutoffs", "review_cost", "error_cost"):
            is_used = (name == "cutoffs") == (by == "cutoffs")
            settings[name].layout.display = None if is_used else "none"
        try:
            costs = (_cost(review_cost), _cost(error_cost)) if by == "costs" else None
        except ValueError as error:
            return f"{error} Until then, the last rule stays in use."
        job.rule = Rule(controls.as_shares(cutoffs), costs)
        trial = job.trial()
        held_out.paint(axes, trial, trial["truth"])
        then()
        text = f"Held-out rows: {d.counts(d.codes_of(trial))}. {job.model('trial').summary()}"
        if costs:
            losses = costs[1] * trial["error"]
            bill = losses.where(trial["level"] == "Trusted", costs[0]).mean()
            text += f"\nCost per row: {plain(bill, 3)} to review the warned rows, "
            text += _all_or_nothing(costs[0], losses)
        return text

    first_costs = job.rule.costs or (float(f"{start['error'].mean() or 1:.2g}"), 1)
    sources = [("From cut-offs", "cutoffs"), ("From costs", "costs")]
    settings = {
        "by": controls.menu("Set the thresholds", sources),
        "cutoffs": controls.cutoffs_slider(job.rule.cutoffs),
        "review_cost": controls.text_box("Cost of a review", _written(first_costs[0])),
        "error_cost": controls.text_box("Cost per unit of error", _written(first_costs[1])),
    }
    if job.rule.costs:
        settings["by"].value = "costs"
    # Nothing is remembered, because each move must also change the job.
    return Explorer(figure, draw, settings, held_out.ALT, slow=True)
