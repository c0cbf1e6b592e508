"""Time each lesson from top to bottom, and each control's moves, in the kernel.

A first visit to a setting draws it. A revisit shows the picture that the explorer remembered.
A first visit is set beside what `interact` does: build the picture in a new figure, and save it.
First visits are listed in three groups: cut-off moves, moves that train an assessor, and the rest.
The cut-offs are moved at a k that is not the starting one.
Name lessons by number to time only those.
"""

import gc
import sys
from contextlib import redirect_stdout
from io import BytesIO, StringIO
from pathlib import Path
from time import perf_counter
from typing import Any
from unittest.mock import patch

import ipywidgets as widgets
import nbformat
from timing import Comparison, compare, seconds

from ecm_lite.course.machinery.explorer import Explorer
from ecm_lite.method import Method

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"


def move_times(explorer: Explorer, control: Any) -> tuple[float, float]:
    """Time first visits to five settings, then revisits to them, and put the control back."""
    trait = "index" if isinstance(control, widgets.Dropdown) else "value"
    start = getattr(control, trait)
    settings: list[Any]
    if trait == "index":
        settings = [index for index in range(len(control.options)) if index != start][:5]
    elif isinstance(start, tuple):
        settings = [(start[0] - step, start[1]) for step in range(1, 6)]
    else:
        steps = [start + n * control.step for n in (1, 2, 3, 4, 5, -1, -2, -3, -4, -5)]
        settings = [value for value in steps if control.min <= value <= control.max][:5]

    def visit_each() -> float:
        upcoming = iter(settings)
        taken = seconds(lambda: setattr(control, trait, next(upcoming)), len(settings))
        setattr(control, trait, start)
        return taken

    explorer.forget()
    first_visit = visit_each()
    revisit = visit_each()
    return first_visit, revisit


def report_moves(explorer: Explorer) -> None:
    """Print the time of each control's moves, grouped by the work that they do."""
    groups: dict[str, list[str]] = {"cut-off": [], "trains": [], "other": [], "revisit": []}
    for name, control in explorer.controls.items():
        if name == "cutoffs" and "k" in explorer.controls:
            explorer.controls["k"].value += 1
        with patch.object(Method, "train", autospec=True, side_effect=Method.train) as train:
            first_visit, revisit = move_times(explorer, control)
        group = "cut-off" if name == "cutoffs" else "other"
        if train.called:
            group = "trains"
        groups[group].append(f"{control.description} {1000 * first_visit:.1f} ms")
        groups["revisit"].append(f"{control.description} {1000 * revisit:.1f} ms")
    for group, times in groups.items():
        if times:
            print(f"        {group}: {', '.join(times)}", flush=True)


def against_interact(explorer: Explorer) -> Comparison:
    """Set a redraw beside one with the layout, ticks and legend redone and saved as inline does.

    Building the Figure itself is left out, so this flatters `interact`.
    """

    def redo() -> None:
        lasting = {artist for ax in explorer.figure.axes for artist in ax.get_children()}
        explorer.draw(**{name: control.value for name, control in explorer.controls.items()})
        explorer.figure.set_layout_engine("constrained")
        explorer.figure.savefig(BytesIO(), format="png", bbox_inches="tight")
        explorer.figure.set_layout_engine("none")
        for artist in {a for ax in explorer.figure.axes for a in ax.get_children()} - lasting:
            artist.remove()

    def redraw() -> None:
        explorer.forget()
        explorer.move_to()

    return compare(redo, redraw)


def time_lesson(path: Path) -> None:
    """Run one lesson's cells in this process, then time its explorers."""
    namespace: dict[str, Any] = {}
    cells = [c.source for c in nbformat.read(path, as_version=4).cells if c.cell_type == "code"]
    started = perf_counter()
    with redirect_stdout(StringIO()):
        exec("\n".join(cells), namespace)
    print(f"{path.stem}: {perf_counter() - started:.1f} s")
    for explorer in [each for each in gc.get_objects() if type(each) is Explorer and each.comm]:
        print(f"    {explorer.alt}{' (on release)' if explorer.slow else ''}")
        report_moves(explorer)
        if explorer.fixed_axes and not explorer.slow:
            print(f"        interact over a redraw: {against_interact(explorer)}", flush=True)
        explorer.close()


for lesson in sorted(NOTEBOOKS.glob("*.ipynb")):
    if lesson.name[:2] in sys.argv[1:] or not sys.argv[1:]:
        time_lesson(lesson)
