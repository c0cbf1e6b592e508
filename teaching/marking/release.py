"""An assignment as nbgrader released it, and the work that a paper holds for it."""

import re
import sqlite3
from contextlib import closing
from itertools import pairwise
from typing import Any
from urllib.parse import unquote

import nbformat
from traitlets.config.loader import PyFileConfigLoader

from ecm_lite.course.paper import Paper, read_paper
from marking.store import HERE, digest

CELLS = """SELECT s.name, s.cell_type, s.locked, s.source, g.max_score, b.type FROM source_cell s
    JOIN notebook n ON n.id = s.notebook_id
    LEFT JOIN base_cell b ON b.notebook_id = n.id AND b.name = s.name AND b.type != 'SolutionCell'
    LEFT JOIN grade_cells g ON g.id = b.id WHERE n.name = ? ORDER BY s.rowid"""


def from_gradebook(query: str, week: str) -> list[Any]:
    """Ask nbgrader's database."""
    if not (path := HERE / "gradebook.db").exists():
        return []
    with closing(sqlite3.connect(path)) as db:
        return db.execute(query, [week]).fetchall()


def cells_of(text: str) -> list[Any]:
    """Read a notebook, and write each pasted picture into the text of its own cell."""
    cells = nbformat.reads(text, 4).cells
    for cell in cells:
        for name, bundle in cell.get("attachments", {}).items():
            kind = next((each for each in bundle if each.startswith("image/")), "")
            picture = f"data:{kind};base64,{''.join(''.join(bundle.get(kind, '')).split())}"
            links = re.findall(r'attachment:[^)"\n]+', cell.source)
            if not (own := [link for link in links if unquote(link[11:]).strip() == name]):
                cell.source += f"\n![]({picture})"
            for link in own:
                cell.source = cell.source.replace(link, picture)
    return cells


class Release:
    """Our cells by name, hidden tests included."""

    def __init__(self, week: str) -> None:
        if not (rows := from_gradebook(CELLS, week)):
            advice = f"In {HERE}, run: nbgrader generate_assignment {week}"
            raise SystemExit(f"{week} has not been released. {advice}")
        if tasks := [row[0] for row in rows if row[5] == "TaskCell"]:
            raise SystemExit(f"Make the task cells {tasks} manually graded answers.")
        self.week, self.fingerprint = week, digest(repr(sorted(rows)))
        self.texts = {name: source for name, _, _, source, *_ in rows}
        self.points = {row[0]: row[4] for row in rows if row[4] is not None}
        locked = [name for name, kind, is_locked, *_ in rows if is_locked and kind == "code"]
        self.tests = [name for name in locked if name in self.points]
        self.written = [name for name in self.points if name not in locked]
        self.given = [self.texts[name] for name in locked if name not in self.points]
        config = PyFileConfigLoader("nbgrader_config.py", str(HERE)).load_config()
        self.seconds = config.Execute.timeout
        self.model = (HERE / "source" / week / f"{week}.ipynb").read_text(encoding="utf-8")

    def read(self, text: str) -> Paper:
        """Find the work in a notebook, or say in a ValueError why it has none."""
        try:
            paper = read_paper(cells := cells_of(text))
        except Exception as error:  # damage shows as almost any error
            raise ValueError("damaged notebook: the file cannot be read") from error
        whole = "\n".join(cell.source for cell in cells)
        weeks = {f"week{number}" for number in re.findall(r"(?m)^# Week (\d+)", whole)}
        if weeks and self.week.startswith("week") and self.week not in weeks:
            raise ValueError(f"wrong notebook: this is {min(weeks)}")
        names = {name_of(cell) for cell in cells} | set(re.findall(r"def (\w+)\(", whole))
        if not weeks and not names & set(self.texts):
            raise ValueError("wrong notebook: it has none of this assignment's cells")
        return paper

    def is_todays_source(self) -> bool:
        """Say whether the source notebook has the very tests that were released."""
        tests = {name_of(cell): cell.source for cell in cells_of(self.model)}
        both = [[each.get(name, "") for name in self.tests] for each in (tests, self.texts)]
        return len({re.sub(r"SEED = \d+", "", "".join(each)) for each in both}) == 1

    def rubric(self, question: str) -> str:
        """Give a written question and its model answer."""
        cells, asked = cells_of(self.model), self.texts.get(f"about_{question}", "")
        for before, cell in pairwise(cells):
            titles = {re.sub(r"^## \d+\. |\n(?s:.*)", "", e) for e in (before.source, asked)}
            if name_of(cell) == question and (not asked or len(titles) == 1):
                return f"{asked or before.source}\n\n{cell.source}"
        return f"{asked}\n\nThis question was released from an older source."


def name_of(cell: Any) -> str:
    """Give nbgrader's name for a cell."""
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")
