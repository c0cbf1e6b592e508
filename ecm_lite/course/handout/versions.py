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
    if not _cells(source.read_bytes()):
        raise ValueError(f"{source} is not a readable notebook. Mend it, or move it away.")
    notebook = nbformat.read(source, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if solutions or not _is_solution(cell)]
    absent = [e.name for e in SHIPPED.glob("notebooks/*.ipynb") if names and e.name not in names]
    lacking = [name.partition("_")[0] for name in absent]
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = linked(mentions.without(cell.source, lacking))
        elif lacking and cell.source.endswith("show_progress()"):  # it lists every lesson
            cell.update(outputs=[], execution_count=None)
    return (nbformat.writes(notebook) + "\n").encode()


def typed(content: bytes) -> list[tuple[str, str]]:
    """List what stands in a notebook's cells. Running and saving it changes none of that."""
    cells = [(cell["cell_type"], "".join(cell["source"])) for cell in _cells(content)]
    return [cell for cell in cells if cell[1].strip()] or [("file", sha256(content).hexdigest())]


def fingerprint(content: bytes) -> str:
    """Name a version. What depends on the lessons beside it does not count."""
    cells = [
        (kind, LOCAL_LINK.sub(r"\1", mentions.restored(text)) if kind == "markdown" else text)
        for kind, text in typed(content)
    ]
    return sha256(json.dumps(cells).encode()).hexdigest()[:16]


def has_solutions(content: bytes) -> bool:
    """Say whether a notebook has any solution cell."""
    return any(map(_is_solution, _cells(content)))


def _is_solution(cell: dict[str, Any]) -> bool:
    return "solution" in cell.get("metadata", {}).get("tags", [])


def _cells(content: bytes) -> list[dict[str, Any]]:
    with suppress(ValueError, KeyError, TypeError):
        cells = json.loads(content)["cells"]
        if all({"cell_type", "source"} <= set(cell) for cell in cells):
            return cells
    return []
