"""Run one paper in a worker, and our tests here, outside it."""

import ast
import builtins
import re
from contextlib import chdir, redirect_stdout
from io import StringIO
from numbers import Real
from typing import Any

import matplotlib.pyplot as plt
from threadpoolctl import threadpool_limits

from ecm_lite.course.cells import parsed
from ecm_lite.course.paper import UNFINISHED, Paper, is_stub
from marking.release import Release
from marking.remote import Failed, Line, OurFault, started
from marking.store import HERE

UNSHADOWING = """for _name in [*__import__("builtins").__dict__]:
    if _name[0] != "_" and _name in globals() and not callable(globals()[_name]):
        del globals()[_name]"""
DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
INSTALLING = r"(?m)^([ \t]*)[!%]?(?:\S*python\S* -m )?(?:pip3?|conda|mamba|uv|apt\S*) .*install .*"
TROUBLE = ("timed out", "crashed", "killed", "out of memory", "too large", "ModuleNotFoundError")
MOST_CELLS = 10  # a paper may take the time of this many cells at their limit


class Names(dict[str, Any]):
    """The tests' names. Only one that neither we nor Python define is looked for in the paper."""

    line: Line

    def __missing__(self, name: str) -> Any:
        if hasattr(builtins, name):
            raise KeyError(name)
        return self.line.ask("get", name)


def judge(release: Release, text: str, command: list[str]) -> dict[str, Any]:
    """Give a paper's `scores` and their `notes`, its `cells` with output, and its `problems`."""
    paper, folder = release.read(text), HERE / "release" / release.week
    paths = [path for path in folder.rglob("*") if path.is_file()]
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    plt.switch_backend("agg")
    with started(command, files) as line, chdir(folder if paths else HERE), threadpool_limits(1):
        names = Names()
        for source in release.given:
            _, failure = _run(source, names)
            if failure or "fault" in line.exchange((release.seconds, "cell", source), 60):
                raise OurFault(f"a cell of the assignment failed: {failure or line.faults[-1]}")
        names.line = line
        cells = _run_paper(release, paper, line)
        found = {name: _test(release, name, names) for name in release.tests}
    if "test_plot" in found and not any(cell["pictures"] for cell in cells):
        found["test_plot"] = 0.0, "Your code shows no plot."
    trouble = [fault for fault in dict.fromkeys(line.faults) if fault.startswith(TROUBLE)]
    return {
        "scores": {name: score for name, (score, _) in found.items()},
        "notes": {name: note for name, (_, note) in found.items()},
        "cells": cells,
        "problems": trouble + _doubts(release, paper),
    }


def _run_paper(release: Release, paper: Paper, line: Line) -> list[dict[str, Any]]:
    """Run every definition first, so that moving a cell cannot matter, and then the cells."""
    spent = 0.0

    def run(source: str) -> dict[str, Any]:
        nonlocal spent
        if spent > MOST_CELLS * release.seconds * line.slowness:
            line.faults.append("timed out: the last cells were not run")
            return {}
        reply = line.exchange((release.seconds, "cell", source), release.seconds)
        has_hung = str(reply.get("fault")).startswith("timed out")
        spent += release.seconds * line.slowness if has_hung else reply.get("seconds", 0)
        return reply

    ours = {each.partition("(")[0] for source in release.given for each in definitions(source)}
    for source in paper.edited + paper.code:
        for definition in definitions(re.sub(INSTALLING, r"\1pass", source)):
            if definition.partition("(")[0] not in ours:
                run(definition)
    cells = []
    for kind, source in paper.cells:
        code = re.sub(rf"(?m)^{re.escape(UNFINISHED)}", "", re.sub(INSTALLING, r"\1pass", source))
        reply = run(code) if kind == "code" else {}
        text = f"{reply.get('text', '')}\n{reply.get('fault', '')}".strip()
        pictures = [str(each) for each in reply.get("pictures", [])]
        cells.append({"kind": kind, "source": source, "text": text, "pictures": pictures})
    # A later `np = 3` or `sum = 0` must not spoil a function that was right where it stood.
    for source in [*release.given, *paper.code]:
        for definition in definitions(source):
            if definition.startswith("import "):
                run(definition)
    run(UNSHADOWING)
    return cells


def definitions(source: str) -> list[str]:
    """List the imports, functions and classes of a cell."""
    body = tree.body if (tree := parsed(source)) else []
    return [ast.unparse(e) for e in body if isinstance(e, DEFINITIONS) and not is_stub(e)]


def _run(source: str, names: Names) -> tuple[Any, str]:
    """Run one of our cells. Give the value of its last line, or else its error."""
    body = tree.body if (tree := parsed(source)) else ast.parse(source).body
    body = [each for each in body if not ast.unparse(each).startswith("get_ipython()")]
    last = body.pop().value if body and isinstance(body[-1], ast.Expr) else None  # type: ignore[attr-defined]
    try:
        exec(compile(ast.Module(body, []), "<test>", "exec"), names)
        return last and eval(compile(ast.Expression(last), "<test>", "eval"), names), ""
    except (MemoryError, OSError) as error:
        raise OurFault(f"the marking machine failed: {error!r}") from error
    except (AssertionError, Failed) as error:
        return None, str(error) or "A test failed."
    except Exception as error:  # such as a comparison with None
        return None, f"{type(error).__name__}: {error}"


def _test(release: Release, name: str, names: Names) -> tuple[float, str]:
    """Mark as nbgrader does: all or nothing, unless the last line gives a number."""
    most = release.points[name]
    with redirect_stdout(told := StringIO()):
        value, failure = _run(release.texts[name], names)
    is_partial = isinstance(value, Real) and not isinstance(value, bool)
    score = 0 if failure else min(max(float(value), 0), most) if is_partial else most
    return float(score), f"{told.getvalue()}{failure}".strip()


def _doubts(release: Release, paper: Paper) -> list[str]:
    """List what may have cost marks, and could not be recovered."""
    found, code = [], [re.sub(INSTALLING, r"\1pass", source) for source in paper.code]
    if n_broken := sum(not parsed(source) for source in code):
        found.append(f"syntax error in {n_broken} of the code cells")
    if not code and not any(paper.written.values()):
        found.append("nothing is answered")
    if paper.stray and not all(map(paper.written.get, release.written)):
        found.append("a written answer is blank, but there is other text: see the feedback page")
    ours, theirs = ("\n".join(each) for each in (release.given, paper.edited))
    if set(re.findall(r"(?m)^SEED = \d+", theirs)) - set(re.findall(r"(?m)^SEED = \d+", ours)):
        found.append("made with another seed, so its text may quote other numbers")
    return found
