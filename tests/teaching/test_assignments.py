"""Release the assignments with the real nbgrader, and try to fool their hidden tests."""

import ast
import re
import runpy
from contextlib import suppress
from copy import deepcopy
from random import Random

import matplotlib.pyplot as plt
import nbformat
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from marking.judge import definitions
from nbformat.v4 import new_code_cell, new_markdown_cell
from papers import ROOT, SECRETS, SOURCES, TEACHING, WEEKS, attempt, cells_of, read

from ecm_lite.course.paper import check_paper, read_paper

pytest.importorskip("nbgrader")
pytestmark = pytest.mark.slow

FUNCTIONS = [(w, n) for w in WEEKS for n, c in SOURCES[w].items() if "    # BEGIN SOL" in c.source]


@pytest.mark.parametrize("week", WEEKS)
def test_the_release_has_the_seed_and_no_answers(course, week):
    assert [path.name for path in (course / "release" / week).iterdir()] == [f"{week}.ipynb"]
    text = "\n".join(cell.source for cell in read(course / "release", week).cells)
    assert re.findall(r"SEED = (\d+)", text) == ["77"]
    assert not [secret for secret in [*SECRETS, "SOLUTION", "nbgrader"] if secret in text]


@pytest.mark.parametrize("week", WEEKS)
def test_all_marks_for_code_are_automatic(week):
    code = [cell for cell in SOURCES[week].values() if cell.cell_type == "code"]
    graded = [cell.metadata.nbgrader for cell in code if cell.metadata.nbgrader.grade]
    assert sum(each.points for each in graded if not each.solution) == 80
    assert sum(each.points for each in graded) == 80
    assert not any(cell.outputs for cell in code)


def run_cell(source, namespace):
    """Run code, and keep a test's marks in `_`."""
    exec(re.sub(r"(?m)^hidden_test\(\)", "_ = hidden_test()", source), namespace)


@pytest.fixture
def execute(monkeypatch):
    """Run cells of a source notebook in this process, which is far quicker than a kernel."""
    monkeypatch.syspath_prepend(TEACHING)
    monkeypatch.setattr(plt, "show", plt.close)

    def execute(week, names, namespace, seed=1):
        for name in names:
            run_cell(SOURCES[week][name].source.replace("SEED = 0", f"SEED = {seed}"), namespace)
        return namespace

    return execute


@pytest.mark.parametrize("week", WEEKS[1:])
def test_the_other_hand_outs_fail_every_test(course, execute, week):
    namespace = {}
    for name, cell in cells_of(read(course / "release", week)).items():
        if name == "test_real_data":
            assert execute(week, [name], namespace)["_"] == 0
        elif name.startswith("test_") and name != "test_plot":
            with pytest.raises((NotImplementedError, NameError)):
                execute(week, [name], namespace)
        elif cell.cell_type == "code":
            with suppress(NotImplementedError):
                exec(cell.source, namespace)


@pytest.mark.parametrize("week", WEEKS)
def test_another_seed_gives_another_answer(execute, week):
    code = [name for name, cell in SOURCES[week].items() if cell.cell_type == "code"]
    first, second = (execute(week, code, {}, seed) for seed in (1, 2))
    with pytest.raises(AssertionError, match="not the number"):
        execute(week, ["test_investigation"], second | {"answer": first["answer"]}, 2)


@pytest.fixture(scope="module")
def changes():
    return runpy.run_path(ROOT / "tests/course/exercises/test_mutants.py")["changes"]


def mutants(source, changes):
    [function] = ast.parse(source).body
    arguments = [each.arg for each in function.args.args]
    for place, node in enumerate(n for line in function.body for n in ast.walk(line)):
        for change in changes(node, arguments):
            mutant = deepcopy(function)
            target = [n for line in mutant.body for n in ast.walk(line)][place]
            target.__class__, target.__dict__ = type(change), deepcopy(vars(change))
            yield ast.unparse(ast.fix_missing_locations(mutant))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("week", "name"), FUNCTIONS)
def test_every_mutant_that_differs_is_refused(execute, changes, week, name):
    namespace = execute(week, ["setup"], {})

    def passes(seed):
        try:
            return execute(week, [f"test_{name}"], namespace, seed)["_"] == 12
        except Exception:
            return False

    refused = 0
    execute(week, [name], namespace)
    assert passes(1)
    for source in mutants(SOURCES[week][name].source, changes):
        exec(source, namespace)
        if passes(1):  # then it should be right, and so pass on other cases too
            assert passes(2) and passes(3), source
        else:
            refused += 1
    assert refused >= 25


@pytest.mark.parametrize(
    ("name", "old", "new", "marks"),
    [
        (
            "rows_to_blame",
            "running < share * squares.sum()",
            "running / (squares.sum() or 1) < share",
            10.5,
        ),
        ("neighbours_kept", '"stable"', '"heapsort"', 12),
        ("outcomes_by_level", "np.nan)", "0.0)", 10.5),
        ("lonelier_than", "    between =", "    X *= 2\n    query = query * 2\n    between =", 11),
    ],
)
def test_one_slip_costs_only_its_own_marks(execute, name, old, new, marks):
    namespace = execute("week1", ["setup"], {})
    assert old in SOURCES["week1"][name].source
    exec(SOURCES["week1"][name].source.replace(old, new), namespace)
    assert execute("week1", [f"test_{name}"], namespace)["_"] == marks


def rearranged(cells, random):
    """Do what JupyterLab and Colab allow, without changing what the paper says."""
    cells = deepcopy(cells)

    def place(cell):
        return next(i for i, each in enumerate(cells) if each is cell)

    for _ in range(random.randint(1, 6)):
        named = {c.metadata.get("nbgrader", {}).get("grade_id"): c for c in cells}
        whole = [c for n, c in named.items() if f"def {n}(" in c.source and "END SOL" in c.source]
        action = random.choice(
            ["copy", "split", "move", "add", "delete", "below", "strip", "retype"]
        )
        if action == "copy" and whole:
            cell = random.choice(whole)
            cells.insert(place(cell), deepcopy(cell))
        elif action == "split" and whole:
            cell = random.choice(whole)
            lines, rest = cell.source.splitlines(), deepcopy(cell)
            cut = random.randrange(1, len(lines) - 1)
            cell.source, rest.source = "\n".join(lines[:cut]), "\n".join(lines[cut:]).strip("\n")
            cells.insert(place(cell) + 1, rest)
        elif action == "move":
            movable = whole + [named[n] for n in ("setup", "data", "test_plot") if n in named]
            cell = cells.pop(place(random.choice(movable))) if movable else new_code_cell()
            cells.insert(random.choice([0, len(cells)]), cell)
        elif action == "add":
            cells.insert(random.choice([0, len(cells)]), new_code_cell("scratch = [1, 2]\n1 / 0"))
        elif action == "delete":
            cells = [
                c for c in cells if c is not named.get(random.choice(["setup", "test_real_data"]))
            ]
        elif action == "below" and "HERE" not in (cell := named["written_1"]).source:
            cells.insert(place(cell) + 1, new_markdown_cell(cell.source))
            cell.source = "YOUR ANSWER HERE"
        elif action == "strip" and whole:
            random.choice(whole).metadata = nbformat.NotebookNode()
        elif action == "retype":
            named["written_2"].cell_type = "raw"
    return cells


@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(seed=st.integers(0, 10_000))
def test_a_rearranged_right_paper_keeps_its_marks_and_its_text(course, execute, seed):
    paper = read_paper(rearranged(attempt(course, "week1").cells, Random(seed)))
    namespace = execute("week1", ["setup", "data", "real_split"], {})
    for source in [e for cell in paper.code for e in definitions(cell)] + paper.code:
        with suppress(ZeroDivisionError):
            exec(source, namespace)
    tests = [name for name in SOURCES["week1"] if re.match("test_(?!plot|invest)", name)]
    assert sum(execute("week1", [name], namespace)["_"] for name in tests) == 64
    execute("week1", ["test_investigation"], namespace)
    assert paper.written == {name: SOURCES["week1"][name].source for name in paper.written}
    assert len(paper.written) == 2


def test_the_students_last_check(course, tmp_path, capsys):
    timed = "%%time\n" + SOURCES["week1"]["rows_to_blame"].source
    paper = attempt(course, "week1", ["written_1"], rows_to_blame=timed, lonelier_than="def f(:")
    nbformat.write(paper, tmp_path / "week1.ipynb")
    check_paper(tmp_path / "week1.ipynb", ["rows_to_blame", "neighbours_kept"], ["answer"])
    assert capsys.readouterr().out.splitlines() == [
        "`neighbours_kept` is not answered.",
        "`answer` is not answered.",
        "Written question 2 is not answered.",
        "A cell has a syntax error. It starts: 'def f(:'",
        "No plot is shown. Run all cells, and save.",
    ]
