"""Releases up to 8b14f0e did not list, in a lesson, the cells that it was given."""

import json
from pathlib import Path

from nbformat import NotebookNode

from ecm_lite.course.handout.versions import cell_key

# For each lesson, its cells in each of those releases, as "id:key id:key ...".
RELEASED: dict[str, list[str]] = json.loads(Path(__file__).with_suffix(".json").read_text())


def given_cells(name: str, notebook: NotebookNode, others: list[dict[str, str]]) -> dict[str, str]:
    """Find the version that a notebook came from: a released one, one of `others`, or none."""
    released = [dict(e.split(":") for e in cells.split()) for cells in RELEASED.get(name, [])]
    present = {cell_key(cell) for cell in notebook.cells}
    return max([{}, *others, *released], key=lambda given: len(present & set(given.values())))
