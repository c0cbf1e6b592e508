"""Running a cell again never changes what another cell means."""

import ast
import re
import symtable
from collections import Counter
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import matplotlib
import nbformat
import pytest
from refresh_notebooks import worked_solution

LESSONS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
lessons = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


def sources(path):
    return [c.source for c in nbformat.read(path, as_version=4).cells if c.cell_type == "code"]


def names_set_twice(cells):
    """A loop's own variables may recur, unless a cell reads one without setting it."""
    setters, loop_setters, borrowed = Counter(), Counter(), set()
    for source in cells:
        tree = ast.parse(source)
        symbols = symtable.symtable(source, "cell", "exec").get_symbols()
        own = {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}
        names = [each for each in ast.walk(tree) if isinstance(each, ast.Name)]
        loops = [each for each in ast.walk(tree) if isinstance(each, ast.For | ast.comprehension)]
        looped = {n.id for loop in loops for n in ast.walk(loop.target) if isinstance(n, ast.Name)}
        setters.update(own)
        loop_setters.update(own & looped)
        local = looped | {each.arg for each in ast.walk(tree) if isinstance(each, ast.arg)}
        borrowed |= (
            {each.id for each in names}
            - local
            - {each.id for each in names if isinstance(each.ctx, ast.Store)}
        )
    return {
        n
        for n, count in setters.items()
        if count > 1 and (n in borrowed or loop_setters[n] < count)
    }


def test_the_check_finds_a_name_that_two_cells_set():
    assert names_set_twice(["labels = 1", "for labels in a: pass", "for i in a: pass"]) == {
        "labels"
    }
    assert names_set_twice(["for i in a: print(i)"] * 2) == set()
    assert names_set_twice(["for i in a: pass"] * 2 + ["print(i)"]) == {"i"}


@lessons
def test_no_name_is_set_in_two_cells(path):
    assert names_set_twice(sources(path)) == set()


def shown_by(source, namespace):
    """Run a cell, and return all that it printed, drew and ended on."""
    body, printed = ast.parse(source).body, StringIO()
    last = (
        body.pop().value
        if body and isinstance(body[-1], ast.Expr)
        else ast.parse("None").body[0].value
    )
    with redirect_stdout(printed):
        exec(compile(ast.Module(body, []), "cell", "exec"), namespace)
        value = eval(compile(ast.Expression(last), "cell", "eval"), namespace)
    return printed.getvalue(), repr(value), getattr(getattr(value, "image", None), "png", None)


@pytest.mark.long
@lessons
def test_cells_rerun_backwards_show_the_same_and_the_worked_solution_holds(
    path, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    monkeypatch.setattr("matplotlib.pyplot.show", lambda: matplotlib.pyplot.close())
    namespace, cells = {}, sources(path)
    first = [shown_by(source, namespace) for source in cells]
    cell, code = worked_solution(nbformat.read(path, as_version=4))
    printed = [line for line in shown_by(code, namespace)[0].splitlines() if line[:1] != "{"]
    assert (
        "\n".join(printed).split()
        == " ".join(re.findall(r"```text\n(.*?)```", cell.source, re.S)).split()
    )
    for source, expected in reversed(list(zip(cells, first, strict=True))):
        assert shown_by(source, namespace) == expected, source
