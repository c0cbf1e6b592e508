"""Find a student's work in an assignment, wherever its cells have been put.

The student's last check and the instructor's marking both use this, so they see the same work.
"""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import nbformat

from ecm_lite.course.cells import parsed

PLACEHOLDER = "YOUR ANSWER HERE"
UNFINISHED = "raise NotImplementedError()"
UNANSWERED = rf"{PLACEHOLDER}|# YOUR CODE HERE|{re.escape(UNFINISHED)}"
LAST_CHECK = ("## Before you hand in", "from ecm_lite.course.paper import")
NUMBER_TESTS = ("test_investigation", "test_plot", "test_real_data")  # Colab lets one type there
OUR_LINE = r"(?m)^(# The marking|assert np.isfinite\(answer\)).*"
QUESTION = re.compile(r"## \d+\. .*\(\d+ marks\)")


@dataclass
class Paper:
    """What a student wrote.

    Attributes
    ----------
    cells : list of (kind, source)
        The student's code, and all text but the written questions, in the notebook's order.
    edited : list of str
        Our own code cells, as handed in. A student may have added an import to one.
    written : dict of str to str
        The answer to each written question that was found, such as "written_1".
    stray : list of str
        Text that the student added away from the written questions.
    """

    cells: list[tuple[str, str]] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)
    stray: list[str] = field(default_factory=list)

    @property
    def code(self) -> list[str]:
        """The student's code cells."""
        return [source for kind, source in self.cells if kind == "code"]


def is_stub(statement: ast.stmt) -> bool:
    """Say whether a statement is a function as it was handed out."""
    body = statement.body if isinstance(statement, ast.FunctionDef) else []
    return 0 < len(body) <= 2 and ast.unparse(body[-1]) == UNFINISHED


def read_paper(cells: Sequence[Any]) -> Paper:
    """Sort cells by what they hold. A copied or split cell shares its name with the original."""
    paper, question = Paper(), ""
    pieces: dict[str, list[str]] = {}
    rubrics = sorted({_heading(cell) for cell in cells if _has_rubric(cell)})
    for cell in cells:
        settings = cell.metadata.get("nbgrader", {})
        name, source = settings.get("grade_id", ""), cell.source
        if source.startswith(LAST_CHECK):  # it does not end the last written question
            continue
        if name.startswith("about_written") or (_has_rubric(cell) and not name):
            number = rubrics.index(_heading(cell)) + 1 if not name else name.split("_")[-1]
            question = f"written_{number}"
            pieces.setdefault(question, []).append(_below_rubric(source))
        elif settings.get("solution") and settings.get("grade"):  # the instructor marks it
            question = name
            pieces.setdefault(question, []).append(source)
            if settings.get("cell_type") == "code":
                question = ""
                _add_code(paper.cells, source)
        elif settings.get("locked") or QUESTION.match(source) or source.startswith("# Week "):
            question = ""
            if cell.cell_type == "code":
                paper.edited.append(source)
                if name in NUMBER_TESTS and (typed := re.sub(OUR_LINE, "", source).strip()):
                    _add_code(paper.cells, typed)
            else:
                paper.cells.append(("markdown", source))
        elif name or (cell.cell_type == "code" and not (question and _is_prose(source))):
            _add_code(paper.cells, source)
        elif question:
            pieces[question].append(source)
        elif source.strip():
            paper.cells.append(("markdown", source))
            paper.stray.append(source)
    for name, texts in pieces.items():
        distinct = dict.fromkeys(re.sub(UNANSWERED, "", text).strip() for text in texts)
        paper.written[name] = "\n\n".join(filter(None, distinct))
    paper.cells = [(kind, source) for kind, source in paper.cells if not _is_untouched(source)]
    return paper


def _heading(cell: Any) -> str:
    return cell.source.partition("\n")[0]


def _has_rubric(cell: Any) -> bool:
    return bool(QUESTION.match(cell.source)) and "| Rubric |" in cell.source


def _below_rubric(source: str) -> str:
    return source.rpartition(" |")[2] if "| Rubric |" in source else ""


def _is_prose(source: str) -> bool:
    """Recognise an answer that was typed into a code cell: as words, comments or a string."""
    tree = parsed(source)
    if tree is None:
        return not source[:1].isspace()  # the rest of a split function
    return all(isinstance(e, ast.Expr) and isinstance(e.value, ast.Constant) for e in tree.body)


def _is_untouched(source: str) -> bool:
    tree = parsed(source) if UNFINISHED in source else None
    return tree is not None and all(is_stub(e) or ast.unparse(e) == UNFINISHED for e in tree.body)


def _add_code(cells: list[tuple[str, str]], source: str) -> None:
    """Add a code cell, or join it to the one before if it is the rest of a split statement."""
    last = max((i for i, (kind, _) in enumerate(cells) if kind == "code"), default=None)
    if last is not None:
        joined = f"{cells[last][1]}\n{source}"
        lines = [line for line in source.splitlines() if line.strip() and line[0] != "#"]
        is_rest = bool(lines) and lines[0][0].isspace()
        if is_rest or (parsed(joined) and not (parsed(source) and parsed(cells[last][1]))):
            cells[last] = "code", joined
            return
    cells.append(("code", source))


def check_paper(
    path: str | PathLike[str], functions: Sequence[str], numbers: Sequence[str], n_written: int = 2
) -> None:
    """Say what is unanswered or damaged in a saved assignment. It does not say what is right.

    Parameters
    ----------
    path : path
        The notebook. Save it first.
    functions, numbers : sequence of str
        The names that the assignment asks for.
    n_written : int, default=2
        How many written questions it has.

    Examples
    --------
    >>> check_paper("missing.ipynb", [], [])  # doctest: +ELLIPSIS
    There is no missing.ipynb here. ...
    """
    if not Path(path).is_file():
        print(
            f"There is no {path} here. Type your notebook's name in this cell. "
            "On Colab, download the notebook, and upload it to the Files panel first."
        )
        return
    try:
        cells = nbformat.read(path, as_version=4).cells
    except Exception:  # damage shows as almost any error
        print(f"{path} is damaged, and cannot be opened. Save it again.")
        return
    paper = read_paper(cells)
    trees = [tree for tree in map(parsed, paper.code) if tree]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    done = {e.name for e in nodes if isinstance(e, ast.FunctionDef) and not is_stub(e)}
    done |= {e.id for e in nodes if isinstance(e, ast.Name) and isinstance(e.ctx, ast.Store)}
    outputs = [output for cell in cells for output in cell.get("outputs", [])]

    faults = [f"`{name}` is not answered." for name in [*functions, *numbers] if name not in done]
    for number in range(1, n_written + 1):
        if (answer := paper.written.get(f"written_{number}")) is None:
            faults.append(f"Written question {number} was deleted. Copy it from a new hand-out.")
        elif not answer:
            faults.append(f"Written question {number} is not answered.")
    for source in paper.code:
        if not parsed(source):
            faults.append(f"A cell has a syntax error. It starts: {source.strip()[:40]!r}")
    if errors := sorted({each.ename for each in outputs if each.output_type == "error"}):
        faults.append(f"Some cells ended with an error: {', '.join(errors)}.")
    if not any("image/png" in each.get("data", {}) for each in outputs):
        faults.append("No plot is shown. Run all cells, and save.")
    print("\n".join(faults) or f"Every question in {path} has an answer, as it was last saved.")
