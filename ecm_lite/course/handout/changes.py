"""The page that tells a student what an update changed."""

import re
import textwrap
from datetime import date
from difflib import unified_diff
from urllib.parse import quote

from nbformat import NotebookNode

from ecm_lite.course.handout.versions import cell_key

CHANGES = "what-changed.md"
BACKUPS = "backups"
TITLE = "# What changed\n\nThe newest update is first. You may delete this page.\n"


def added(name: str) -> str:
    """Describe a file that the folder did not have."""
    return f"### {_link(name)}\n\nThis is new.\n"


def replaced(name: str) -> str:
    """Describe the update of a file that is not a notebook."""
    return f"### {_link(name)}\n\nYou had not changed this, so it was replaced.\n"


def put_beside(name: str, newer: str) -> str:
    """Describe a newer file that stands beside the student's own."""
    return f"### {_link(name)}\n\nYour copy is not changed. The newer one is {_link(newer)}.\n"


def corrected(name: str, student: NotebookNode, given: dict[str, str], new: NotebookNode) -> str:
    """Show what the course changed in a lesson, and nothing that the student wrote."""
    untouched = {cell_key(cell) for cell in student.cells} & set(given.values())
    touched = set(given.values()) - untouched
    before = [cell for cell in student.cells if cell_key(cell) in untouched]
    after = [cell for cell in new.cells if cell_key(cell) not in touched]
    if {*map(cell_key, after)} == untouched:
        return ""
    lines = [*unified_diff(_lines(before), _lines(after), n=1, lineterm="")][2:]
    text = "\n".join("..." if line.startswith("@@") else line for line in lines)
    fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
    key = "The course removed the lines with `-`, and added the lines with `+`."
    return f"### {_link(name)}\n\n{key}\n\n{fence}diff\n{text}\n{fence}\n"


def with_update(page: str, entries: list[str]) -> str:
    """Put one update at the top of the page, unless it is there already."""
    update = "\n".join([f"\n## {date.today()}\n", *entries])
    return page if update in page else TITLE + update + page.removeprefix(TITLE)


def _link(name: str) -> str:
    # Jupyter would read an escaped bracket as the start of a formula.
    text = re.sub(r"([^\w. ]|_)", r"\\\1", name).replace(r"\(", "&#40;").replace(r"\)", "&#41;")
    return f"[{text}]({quote(name)})"


def _lines(cells: list[NotebookNode]) -> list[str]:
    lines = [line for cell in cells for line in cell.source.splitlines()]
    return [part for line in lines for part in textwrap.wrap(line, 100)]
