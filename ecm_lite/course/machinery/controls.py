"""Sliders and menus, with labels that are never cut off."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as widgets


def look(label: str) -> dict[str, Any]:
    """Give the label and the width that every control shares."""
    return {
        "description": label,
        "tooltip": label,
        "style": {"description_width": "150px"},
        "layout": widgets.Layout(width="425px"),
    }


def _visible(control: widgets.Widget) -> widgets.Widget:
    control.style.handle_color = "#808080"  # the default, white, is lost on a projector
    return control


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> widgets.Widget:
    """Make a slider of whole numbers if the step is an int, else of fractions."""
    kind = widgets.IntSlider if isinstance(step, int) else widgets.FloatSlider
    return _visible(kind(value=value, min=low, max=high, step=step, **look(label)))


def text_box(label: str, value: str = "", placeholder: str = "") -> widgets.Text:
    """Make a box whose text counts once it is entered."""
    return widgets.Text(value, placeholder=placeholder, continuous_update=False, **look(label))


def nearest_step(control: widgets.Widget, value: float) -> float:
    """Round a value to one that dragging the slider could give."""
    steps = round((value - control.min) / control.step)
    return round(control.min + steps * control.step, 9)


def menu(label: str, options: Sequence[Any], value: Any = None) -> widgets.Dropdown:
    """Make a menu that starts at `value`, or at its first option."""
    start = {} if value is None else {"value": value}
    return widgets.Dropdown(options=list(options), **start, **look(label))


def k_slider(high: int = 20, start: int = 5) -> widgets.IntSlider:
    """Make the slider for the number of neighbours."""
    return slider("Neighbours, k", start, 2, high)


def cutoffs_slider(start: Sequence[float] = (0.80, 0.95)) -> widgets.Widget:
    """Make one slider with two handles, so that the cut-offs cannot cross."""
    lower, upper = (round(100 * float(share), 10) for share in start)
    span = {"min": min(50, lower), "max": max(99, upper), **look("Cut-offs (%)")}
    if lower.is_integer() and upper.is_integer():
        return _visible(widgets.IntRangeSlider(value=(lower, upper), **span))
    fine = {"step": 0.1, "readout_format": ".1f"}
    return _visible(widgets.FloatRangeSlider(value=(lower, upper), **fine, **span))


def as_shares(percents: Sequence[float]) -> tuple[float, float]:
    """Turn the cut-offs slider's value into the estimator's `cutoffs`."""
    return percents[0] / 100, percents[1] / 100
