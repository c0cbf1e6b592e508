"""Make a notebook that nbgrader can mark, from a student's work and our own cells."""

import ast
import re
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from ecm_lite.course.cells import parsed
from ecm_lite.course.paper import UNFINISHED, Paper, is_stub, read_paper

DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
NOT_RUN = "last_check"


def rebuilt(cells: list[NotebookNode], released: Any) -> list[NotebookNode]:
    """Order the cells so that moving one cannot matter.

    First comes our set-up, then every definition, then the student's cells in their order, and
    then our tests. `released` is the notebook in nbgrader's gradebook.
    """
    paper = read_paper(cells)
    points = {cell.name: cell.max_score for cell in released.grade_cells}
    ours = {cell.name: cell for cell in released.source_cells if cell.name != NOT_RUN}
    code = [name for name in sorted(ours) if ours[name].cell_type == "code"]
    given = [name for name in code if ours[name].locked and name not in points]
    given.sort(key=lambda name: name != "setup")
    stubs = [ours[name].source for name in code if not ours[name].locked]

    def our_cell(name: str, source: str = "") -> NotebookNode:
        cell = ours[name]
        settings = {"grade_id": name, "grade": name in points, "schema_version": 3, "task": False}
        settings |= {"locked": cell.locked, "solution": not cell.locked, "checksum": cell.checksum}
        settings |= {"cell_type": cell.cell_type} | (
            {"points": points[name]} if name in points else {}
        )
        make = new_code_cell if cell.cell_type == "code" else new_markdown_cell
        return make(source or cell.source, metadata={"nbgrader": settings})

    made = [our_cell(name) for name in given]
    taken = {ast.unparse(e).partition("(")[0] for n in given for e in _definitions(ours[n].source)}
    own = [
        e for source in paper.edited + paper.code for e in _definitions(source) if not is_stub(e)
    ]
    for statement in [e for source in stubs for e in _definitions(source)] + own:
        if (source := ast.unparse(statement)).partition("(")[0] not in taken:
            made.append(new_code_cell(source, metadata={"hidden": True}))
    for kind, source in paper.cells:
        if kind == "code":
            made.append(new_code_cell(re.sub(rf"(?m)^{re.escape(UNFINISHED)}", "", source)))
        else:
            made.append(new_markdown_cell(source))
    made.append(new_markdown_cell("## The tests"))
    made += [our_cell(name) for name in code if name in points]
    for name in sorted(points.keys() - set(code)):
        made += [our_cell(f"about_{name}")] if f"about_{name}" in ours else []
        made.append(our_cell(name, paper.written.get(name, "")))
    for cell in made:
        if cell.cell_type == "markdown":
            _attach(cell, cells)
    return made


def _attach(cell: NotebookNode, handed_in: list[NotebookNode]) -> None:
    """Carry over the pictures pasted into a text. A link to a lost one would stop the feedback."""
    pasted = {k: v for each in handed_in for k, v in each.get("attachments", {}).items()}
    for name in re.findall(r"attachment:([^)\s\"]+)", cell.source):
        if name in pasted:
            cell.setdefault("attachments", {})[name] = pasted[name]
        else:
            cell.source = cell.source.replace(f"attachment:{name}", "")


def _definitions(source: str) -> list[ast.stmt]:
    tree = parsed(source)
    return [each for each in tree.body if isinstance(each, DEFINITIONS)] if tree else []


def wrong_paper(cells: list[NotebookNode], week: str, released: Any) -> str:
    """Say why a notebook is not this assignment, if it is not."""
    text = "\n".join(cell.source for cell in cells)
    weeks = {f"week{number}" for number in re.findall(r"(?m)^# Week (\d+)", text)}
    if weeks and week not in weeks:
        return f"wrong notebook: this is {min(weeks)}"
    names = [cell.name for cell in released.solution_cells]
    if not weeks and not any(f"def {name}(" in text for name in names):
        return "wrong notebook: it has none of this assignment's functions"
    return ""


def doubts(paper: Paper, released: Any) -> list[str]:
    """List what may have cost marks, and could not be recovered."""
    found = []
    if n_broken := sum(not parsed(source) for source in paper.code):
        found.append(f"syntax error in {n_broken} of the code cells")
    if not paper.code and not any(paper.written.values()):
        found.append("nothing is answered")
    written = [cell.name for cell in released.grade_cells if cell.cell_type == "markdown"]
    if paper.stray and not all(map(paper.written.get, written)):
        found.append("a written answer is blank, but there is other text: see the feedback page")
    ours = "\n".join(cell.source for cell in released.source_cells)
    seeds = [
        set(re.findall(r"(?m)^SEED = (\d+)", text)) for text in (ours, "\n".join(paper.edited))
    ]
    if seeds[1] - seeds[0]:
        found.append("made with another seed, so its text may quote other numbers")
    return found
