"""The page that tells a student what an update changed."""

import re
import textwrap
from datetime import date
from difflib import unified_diff
from urllib.parse import quote

from ecm_lite.course.handout.versions import typed

CHANGES = "what-changed.md"
TITLE = "# What changed\n\nThe newest update is first. You may delete this page.\n"


def added(name: str) -> str:
    """Describe a file that the folder did not have."""
    return f"### {_link(name)}\n\nThis is new.\n"


def replaced(name: str, old: bytes, new: bytes) -> str:
    """Describe the update of a file that the student had not changed."""
    words = "You had not changed this, so it was replaced."
    return f"### {_link(name)}\n\n{words}{_difference(name, old, new, 'the old version')}"


def put_beside(name: str, newer: str, old: bytes, new: bytes) -> str:
    """Describe a newer version that stands beside the student's own."""
    words = f"Your copy is not changed. The newer version is {_link(newer)}. Keep your answers."
    return f"### {_link(name)}\n\n{words}{_difference(name, old, new, 'your copy')}"


def with_update(page: str, entries: list[str]) -> str:
    """Put one update at the top of the page, unless it is there already."""
    update = "\n".join([f"\n## {date.today()}\n", *entries])
    return page if update in page else TITLE + update + page.removeprefix(TITLE)


def _link(name: str) -> str:
    # Jupyter would read an escaped bracket as the start of a formula.
    text = re.sub(r"([^\w. ]|_)", r"\\\1", name).replace(r"\(", "&#40;").replace(r"\)", "&#41;")
    return f"[{text}]({quote(name)})"


def _difference(name: str, old: bytes, new: bytes, whose: str) -> str:
    if not name.endswith(".ipynb"):
        return "\n"
    _, _, *lines = [*unified_diff(_lines(old), _lines(new), n=1, lineterm="")] or ["", ""]
    text = "\n".join("..." if line.startswith("@@") else line for line in lines)
    fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
    key = f"Lines with `-` are only in {whose}. Lines with `+` are only in the newer version."
    return f" {key}\n\n{fence}diff\n{text}\n{fence}\n"


def _lines(notebook: bytes) -> list[str]:
    lines = [line for _, text in typed(notebook) for line in text.splitlines()]
    return [part for line in lines for part in textwrap.wrap(line, 100)]
