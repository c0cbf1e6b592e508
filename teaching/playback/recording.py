"""Run a notebook, and keep what its explorers show over the grids that their cells name."""

from collections.abc import Iterable
from contextlib import chdir
from dataclasses import dataclass
from importlib.metadata import version
from io import BytesIO
from itertools import product
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import joblib
import matplotlib
import nbformat
import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from PIL import Image
from traitlets.config import Config

from ecm_lite.course.machinery.explorer import Explorer

ROOT = Path(__file__).resolve().parents[2]
LIBRARIES = ("matplotlib", "numpy", "pandas", "pillow", "scikit-learn", "scipy")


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
class Recording:
    """An explorer's picture and text at each setting. A setting is a position on each dial."""

    alt: str
    size: tuple[int, int]
    dials: list[Dial]
    frames: dict[tuple[int, ...], tuple[bytes, str]]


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
        return Dial(name, label, False, values, [f"{v:g}" for v in values], values.index(start))

    if isinstance(control.value, tuple):
        labels = f"{label}, left", f"{label}, right"
        return list(map(handle, labels, control.value, chosen or [None, None]))
    return [handle(label, control.value, chosen)]


def record(explorer: Explorer, grid: dict[str, list[Any]]) -> Recording:
    """Move an explorer to every setting of a grid that its controls accept."""
    if unknown := grid.keys() - explorer.controls.keys():
        raise ValueError(f"There is no control {unknown}. Choose from: {list(explorer.controls)}.")
    dials = [d for name, c in explorer.controls.items() for d in dials_of(name, c, grid.get(name))]
    frames = {}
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
            frames[setting] = _webp(explorer), explorer.text
    for i, dial in enumerate(dials):
        if lost := set(dial.names) - {dial.names[setting[i]] for setting in frames}:
            raise ValueError(f"{dial.label} never reaches {sorted(lost)}. Take it off the grid.")
    return Recording(explorer.alt, explorer.canvas.get_width_height(), dials, frames)


def _webp(explorer: Explorer) -> bytes:
    file = BytesIO()
    picture = Image.open(BytesIO(explorer.image.png))
    picture.save(file, "webp", lossless=True, method=1, quality=0)
    return file.getvalue()


def _run(path: Path, cells: list[tuple[str, Any]], code_version: str) -> list[Recording]:
    """Run code cells, each with its grid or None. `code_version` is only for the cache."""
    matplotlib.use("agg")
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    shell.reset()
    recordings = []
    for source, grid in cells:
        try:
            with chdir(path.parent), capture_output():
                outcome = shell.run_cell(source)
            outcome.raise_error()
            if grid is not None:
                if not isinstance(outcome.result, Explorer):
                    raise ValueError("A cell that names a grid must end with an Explorer.")
                recordings.append(record(outcome.result, grid))
        except Exception as error:
            error.add_note(f"In {path.name}, this cell:\n{source}")
            raise
    return recordings


def _cells_to_run(path: Path) -> list[tuple[str, Any]]:
    code = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    last = max((i for i, cell in enumerate(code) if "grid" in cell.metadata), default=-1)
    return [(cell.source, cell.metadata.get("grid")) for cell in code[: last + 1]]


def record_all(notebooks: Iterable[Path]) -> dict[Path, list[Recording]]:
    """Record each notebook's explorers, in order. Unchanged ones come from build/frames."""
    sources = sorted([*ROOT.glob("ecm_lite/**/*.py"), *ROOT.glob("data/**/*.csv"), Path(__file__)])
    code_version = joblib.hash([[p.read_bytes() for p in sources], [*map(version, LIBRARIES)]])
    run = joblib.Memory(ROOT / "build/frames", verbose=0).cache(_run)
    paths = [path.resolve() for path in notebooks]
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        found = joblib.Parallel(-1, batch_size=1)(
            joblib.delayed(run)(path, _cells_to_run(path), code_version) for path in paths
        )
    return dict(zip(paths, found, strict=True))
