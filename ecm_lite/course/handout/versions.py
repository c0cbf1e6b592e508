"""Make the version of a file that a folder should get, and tell one version from another."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat

from ecm_lite.course.handout import mentions
from ecm_lite.datasets import SHIPPED

LOCAL_LINK = re.compile(r"!?\[([^\]]*)\]\((?![a-z]+:|#)([^)#]+)[^)]*\)")
GIVEN = "ecm_lite_cells"  # in a notebook's metadata: the key of each cell that it was given, by id


def prepared(source: Path, names: Collection[str] | None, solutions: bool) -> bytes:
    """Give a file as it is handed out. It speaks only of the lessons in `names`.

    An instructor's file comes with no `names`, and its text is left as it is.
    """

    def linked(text: str) -> str:
        if names is None:
            return text
        text = text.replace("(../data/README.md)", "(data-credits.md)")
        return LOCAL_LINK.sub(lambda link: link[0] if unquote(link[2]) in names else link[1], text)

    if source.suffix == ".md" and names is not None:
        return linked(source.read_text(encoding="utf-8")).encode()
    if source.suffix != ".ipynb":
        return source.read_bytes()
    notebook = as_notebook(source.read_bytes())
    if notebook is None:
        raise ValueError(f"{source} is not a readable notebook. Mend it, or move it away.")
    if notebook.nbformat_minor < 5:  # the first format in which cells have ids
        notebook.nbformat_minor = 5
        for place, cell in enumerate(notebook.cells):
            cell.id = f"cell-{place:02}"
    notebook.cells = [cell for cell in notebook.cells if solutions or not is_solution(cell)]
    absent = [e.name for e in SHIPPED.glob("notebooks/*.ipynb") if names and e.name not in names]
    lacking = [name.partition("_")[0] for name in absent]
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = linked(mentions.without(cell.source, lacking))
        elif lacking and cell.source.endswith("show_progress()"):  # it lists every lesson
            cell.update(outputs=[], execution_count=None)
    notebook.metadata[GIVEN] = {cell.id: cell_key(cell) for cell in notebook.cells}
    return as_bytes(notebook)


def as_bytes(notebook: nbformat.NotebookNode) -> bytes:
    """Give a notebook's file."""
    return (nbformat.writes(notebook) + "\n").encode()


def as_notebook(content: bytes) -> nbformat.NotebookNode | None:
    """Read a file, if it is a readable notebook."""
    return nbformat.reads(content.decode(), as_version=4) if _cells(content) else None


def typed(content: bytes) -> list[tuple[str, str]]:
    """List what stands in a notebook's cells. Running and saving it changes none of that."""
    cells = [(cell["cell_type"], "".join(cell["source"])) for cell in _cells(content)]
    return [cell for cell in cells if cell[1].strip()] or [("file", sha256(content).hexdigest())]


def fingerprint(content: bytes) -> str:
    """Name a version of a file."""
    cells = [_plain(*cell) for cell in typed(content)]
    return sha256(json.dumps(cells).encode()).hexdigest()[:16]


def cell_key(cell: nbformat.NotebookNode) -> str:
    """Name a version of a cell."""
    return sha256(json.dumps(_plain(cell.cell_type, cell.source)).encode()).hexdigest()[:10]


def _plain(kind: str, text: str) -> tuple[str, str]:
    """Leave out what depends on the lessons beside this one."""
    return kind, LOCAL_LINK.sub(r"\1", mentions.restored(text)) if kind == "markdown" else text


def has_solutions(content: bytes) -> bool:
    """Say whether a notebook has any solution cell."""
    return any(map(is_solution, _cells(content)))


def is_solution(cell: dict[str, Any]) -> bool:
    """Say whether a cell gives a solution."""
    return "solution" in cell.get("metadata", {}).get("tags", [])


def _cells(content: bytes) -> list[dict[str, Any]]:
    with suppress(ValueError, KeyError, TypeError):
        cells = json.loads(content)["cells"]
        if all({"cell_type", "source"} <= set(cell) for cell in cells):
            return cells
    return []
