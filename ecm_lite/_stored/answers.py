"""Releases up to d23c9a5 kept no answers. Theirs are only in the student's saved notebooks."""

import json
from collections.abc import Iterator
from pathlib import Path

UNTOUCHED = '"""\n    return ...'  # an exercise as it was handed out


def notebooks_with(name: str, folder: Path) -> Iterator[tuple[str, list[str]]]:
    """Yield the name and the code of each notebook that may hold an answer, the newest first."""
    notebooks = [path for path in folder.glob("*.ipynb") if path.is_file()]
    for path in sorted(notebooks, key=lambda path: path.stat().st_mtime, reverse=True):
        content = path.read_bytes()
        if f"def {name}(".encode() in content:
            yield path.name, [cell for cell in _code_cells(content) if UNTOUCHED not in cell]


def _code_cells(content: bytes) -> list[str]:
    try:
        cells = json.loads(content)["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError):  # a damaged notebook
        return []
