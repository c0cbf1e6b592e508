"""Run notebooks, and keep what a page with no kernel needs from their cells."""

from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any
from unittest.mock import patch

import joblib
import matplotlib
import nbformat
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from ipywidgets import Widget
from matplotlib import pyplot as plt
from matplotlib.figure import Figure
from nbformat import NotebookNode
from traitlets.config import Config

from ecm_lite.course import pipeline
from ecm_lite.course.machinery import drawing
from ecm_lite.course.machinery.explorer import Explorer
from playback import phone
from playback.recording import Picture, Recording, picture_of, record, record_drawings

ROOT = Path(__file__).resolve().parents[2]
LIBRARIES = ("matplotlib", "numpy", "pandas", "pillow", "scikit-learn", "scipy")
SOLUTION = "One solution"  # its name on a sandbox's menu


@dataclass
class Step:
    """A cell's number and code, with its explorer's grid or the code of its sandbox's drawings."""

    cell: int
    code: str
    grid: dict[str, list[Any]] | None = None
    drawings: dict[str, str] | None = None


@dataclass
class Run:
    """By cell number: the recorded explorers, and the other pictures as a phone shows them."""

    recordings: dict[int, Recording] = field(default_factory=dict)
    narrow: dict[int, list[Picture]] = field(default_factory=dict)


def _code_in(text_cell: NotebookNode) -> str:
    return str(text_cell.source.split("```python\n")[1].split("```")[0])


def _steps(path: Path, for_phones: bool) -> list[Step]:
    cells = nbformat.read(path, as_version=4).cells
    steps, last_steps = [], []
    for number, cell in enumerate(cells):
        if "investigation" in cell.metadata:
            last_steps.append(Step(number, _code_in(cell)))
        if cell.cell_type != "code":
            continue
        step = Step(number, cell.source, cell.metadata.get("grid"))
        if "drawings" in cell.metadata:
            step.drawings = {"The start": cell.source, **dict(cell.metadata["drawings"])}
            if "solution" in cells[number + 1].metadata.get("tags", []):
                step.drawings[SOLUTION] = _code_in(cells[number + 1])
        steps.append(step)
    if for_phones:
        return steps + last_steps
    while steps and steps[-1].grid is None:
        steps.pop()
    return steps


@contextmanager
def _figures_shown() -> Iterator[list[Figure]]:
    """Fill a list with the figures that the course or pyplot shows."""
    figures: list[Figure] = []
    with (
        patch.object(drawing, "to_png", wraps=drawing.to_png) as to_png,
        patch.dict(pipeline.PLACES, phone.DIAGRAM),
    ):
        yield figures
    figures += [call.args[0] for call in to_png.call_args_list]
    figures += map(plt.figure, plt.get_fignums())


def _execute(code: str) -> Any:
    outcome = InteractiveShell.instance().run_cell(code)
    outcome.raise_error()
    return outcome.result


def _take(step: Step, for_phones: bool, run: Run) -> None:
    if step.drawings:
        sandboxes = {name: _execute(code) for name, code in step.drawings.items()}
        run.recordings[step.cell] = record_drawings(sandboxes)
        return
    with _figures_shown() as figures:
        result = _execute(step.code)
    if step.grid is not None:
        if not isinstance(result, Explorer):
            raise ValueError("A cell that names a grid must end with an Explorer.")
        run.recordings[step.cell] = record(result, step.grid, for_phones)
    for figure in figures if for_phones else []:
        phone.stack(figure)
        figure.canvas.draw()
        run.narrow.setdefault(step.cell, []).append(picture_of(drawing.to_png(figure)))
    plt.close("all")


def _run(path: Path, steps: list[Step], for_phones: bool, code_version: str) -> Run:
    """Take each step in one namespace. `code_version` is only for the cache."""
    matplotlib.use("agg")
    InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}})).reset()
    run = Run()
    for step in steps:
        try:
            with chdir(path.parent), capture_output():
                _take(step, for_phones, run)
        except Exception as error:
            error.add_note(f"In {path.name}, this cell:\n{step.code}")
            raise
    Widget.close_all()  # or this process would keep every lesson's models
    return run


def run_all(notebooks: Iterable[Path], for_phones: bool = False) -> dict[Path, Run]:
    """Run each notebook. The results of unchanged ones come from build/frames."""
    patterns = ("ecm_lite/**/*.py", "data/**/*.csv", "teaching/playback/*.py")
    sources = sorted(path for pattern in patterns for path in ROOT.glob(pattern))
    code_version = joblib.hash([[p.read_bytes() for p in sources], [*map(version, LIBRARIES)]])
    run = joblib.Memory(ROOT / "build/frames", verbose=0).cache(_run)
    paths = [path.resolve() for path in notebooks]
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        found = joblib.Parallel(-1, batch_size=1)(
            joblib.delayed(run)(path, _steps(path, for_phones), for_phones, code_version)
            for path in paths
        )
    return dict(zip(paths, found, strict=True))
