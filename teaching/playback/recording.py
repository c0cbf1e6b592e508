"""Keep what an explorer shows over a grid of settings."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import product
from typing import Any

import ipywidgets as widgets
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from PIL import Image

from ecm_lite.course.machinery.explorer import Explorer
from playback import phone

# The only slider with two handles is that of the cut-offs.
HANDLES = ("Trusted up to (%)", "Cautioned up to (%)")
Setting = tuple[int, ...]  # a position on each dial


@dataclass
class Dial:
    """A menu, or one handle of a slider, with the values that it offers."""

    control: str
    label: str
    is_menu: bool
    values: list[Any]
    names: list[str]
    start: int


@dataclass
class Picture:
    """A WebP file and its size in pixels."""

    content: bytes
    size: tuple[int, int]


@dataclass
class Frame:
    """What one setting shows. `narrow` is the picture for a phone."""

    text: str
    wide: Picture
    narrow: Picture | None = None


@dataclass
class Recording:
    """An explorer's controls, and its frame at each setting."""

    alt: str
    dials: list[Dial]
    frames: dict[Setting, Frame]


def picture_of(png: bytes) -> Picture:
    """Make a picture smaller, and change no pixel."""
    file, image = BytesIO(), Image.open(BytesIO(png))
    image.save(file, "webp", lossless=True, method=1, quality=0)
    return Picture(file.getvalue(), image.size)


def dials_of(name: str, control: widgets.Widget, chosen: list[Any] | None) -> list[Dial]:
    """Offer the chosen values and the starting one. With none chosen, offer every value."""
    label = control.description
    if isinstance(control, widgets.Dropdown):
        pairs = [o if isinstance(o, tuple) else (str(o), o) for o in control.options]
        options = {name: value for name, value in pairs}
        names = [each for each in options if each in [*(chosen or options), control.label]]
        if unknown := set(chosen or []) - set(names):
            raise ValueError(f"{label} has no option {unknown}. Choose from: {list(options)}.")
        values = [options[each] for each in names]
        return [Dial(name, label, True, values, names, names.index(control.label))]

    def handle(label: str, start: float, chosen: list[float] | None) -> Dial:
        steps = np.arange(control.min, control.max + control.step / 2, control.step).round(9)
        values = sorted({start, *(chosen or steps.tolist())})
        names = [f"{value:g}" for value in values]
        return Dial(name, label, False, values, names, values.index(start))

    if isinstance(control.value, tuple):
        return list(map(handle, HANDLES, control.value, chosen or [None, None]))
    return [handle(label, control.value, chosen)]


def _visit(explorer: Explorer, dials: list[Dial]) -> Iterator[Setting]:
    """Move an explorer to every setting that its controls accept."""
    explorer.forget()
    for setting in product(*(range(len(dial.values)) for dial in dials)):
        wanted: dict[str, Any] = {}
        for dial, position in zip(dials, setting, strict=True):
            name, value = dial.control, dial.values[position]
            wanted[name] = (wanted[name], value) if name in wanted else value
        if any(isinstance(each, tuple) and each[0] > each[1] for each in wanted.values()):
            continue
        explorer.move_to(**wanted)
        # A menu can shorten a slider, which then stops short of the value.
        if all(explorer.controls[name].value == value for name, value in wanted.items()):
            yield setting


def _replaying(draw: Callable[..., str], axes: list[Axes]) -> Callable[..., str]:
    """Make a `draw` that reuses a setting's artists, so that a second layout fits no model."""
    kept: dict[tuple[Any, ...], tuple[str, list[tuple[Axes, Artist]]]] = {}

    def on_axes() -> list[tuple[Axes, Artist]]:
        return [(ax, artist) for ax in axes for artist in ax.get_children()]

    def replay(**values: Any) -> str:
        setting = tuple(values.values())
        if setting in kept:
            for ax, artist in kept[setting][1]:
                ax.add_artist(artist)
        else:
            lasting = set(on_axes())
            text = draw(**values)
            kept[setting] = text, [each for each in on_axes() if each not in lasting]
        return kept[setting][0]

    return replay


def _stack(explorer: Explorer) -> None:
    phone.stack(explorer.figure, phone.EXPLORER_PANEL_INCHES)
    if explorer.fixed_axes:
        explorer.freeze()
    explorer.forget()


def record(explorer: Explorer, grid: dict[str, list[Any]], for_phones: bool = False) -> Recording:
    """Record each setting of a grid. For phones, the explorer's panels are left stacked."""
    if unknown := grid.keys() - explorer.controls.keys():
        raise ValueError(f"There is no control {unknown}. Choose from: {list(explorer.controls)}.")
    dials = [d for name, c in explorer.controls.items() for d in dials_of(name, c, grid.get(name))]
    if for_phones and explorer.fixed_axes:
        explorer.draw = _replaying(explorer.draw, explorer.figure.axes)
    frames = {}
    for setting in _visit(explorer, dials):
        frames[setting] = Frame(explorer.text, picture_of(explorer.image.png))
    for i, dial in enumerate(dials):
        if lost := set(dial.names) - {dial.names[setting[i]] for setting in frames}:
            raise ValueError(f"{dial.label} never reaches {sorted(lost)}. Take it off the grid.")
    if for_phones:
        _stack(explorer)
        for setting in _visit(explorer, dials):
            frames[setting].narrow = picture_of(explorer.image.png)
    return Recording(explorer.alt, dials, frames)


def record_drawings(sandboxes: dict[str, Explorer]) -> Recording:
    """Put sandboxes on a menu, each as it stands."""
    frames: dict[Setting, Frame] = {}
    for position, sandbox in enumerate(sandboxes.values()):
        text, wide = sandbox.text, picture_of(sandbox.image.png)
        _stack(sandbox)
        sandbox.move_to()
        frames[(position,)] = Frame(text, wide, picture_of(sandbox.image.png))
    names = list(sandboxes)
    return Recording(sandbox.alt, [Dial("drawing", "Drawing", True, names, names, 0)], frames)
