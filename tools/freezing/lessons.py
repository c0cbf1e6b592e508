"""The lessons' code, with the exercises solved."""

from pathlib import Path
from typing import Any

import nbformat

from ecm_lite.course.checker import all_exercises
from ecm_lite.datasets import SHIPPED
from freezing.files import write_json


def solved(cell: Any) -> str:
    """Give a code cell's source, with the solution in place if it is an exercise."""
    name = cell.metadata.get("exercise")
    return f"{all_exercises()[name].source}\ncheck({name})" if name else cell.source


def freeze(folder: Path) -> None:
    lessons = {
        path.stem: [solved(c) for c in nbformat.read(path, 4).cells if c.cell_type == "code"]
        for path in sorted((SHIPPED / "notebooks").glob("*.ipynb"))
    }
    write_json(folder / "lessons.json", lessons)
