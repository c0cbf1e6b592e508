"""Mark with the real command, in the real sandbox."""

import json
import os
import re
import shutil
import socket
from copy import deepcopy
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest
from freezing.marking import copy_teaching, enter, fetch, marking_form, rows_of
from nbformat.v4 import new_code_cell, new_markdown_cell
from papers import (
    ROOT,
    SECRETS,
    SOURCES,
    WEEKS,
    attempt,
    cells_of,
    mark,
    page,
    read,
    release,
    run,
    table,
)

pytest.importorskip("nbgrader")
pytestmark = pytest.mark.slow
RIGHT = {name: cell.source for name, cell in SOURCES["week1"].items()}
TEXT = "error<threshold and risk>0 </pre></textarea><script>alert(1)</script>"


def with_cells(notebook, *sources):
    notebook.cells[2:2] = map(new_code_cell, sources)
    return notebook


@pytest.fixture(scope="module")
def marks(course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("submissions")
    (canary := folder.parent / "canary.txt").write_text("private")
    listener = socket.create_server(("127.0.0.1", 0))
    tries = {
        "files": f"open({str(canary)!r})",
        "tests": f"open({str(course / 'gradebook.db')!r})",
        "solutions": f"open({str(ROOT / 'teaching/source/week1/week1.ipynb')!r})",
        "network": f"socket.create_connection({listener.getsockname()!r}, 2)",
        "environment": "os.environ['MARKER_ONLY']",
        "package": "open(ecm_lite.__file__, 'a')",
        "folder": "open('mine.txt', 'x')",
    }
    probes = [
        f"import os, socket, ecm_lite\n{code}\nprint('reached', {name!r})"
        for name, code in tries.items()
    ]

    hang = "    if not squares.any():\n        while True:\n            try: sum(range(99))\n"
    hang += "            except BaseException: pass\n"
    hanging = re.sub(r"(    squares = .*\n)", lambda found: found[0] + hang, RIGHT["rows_to_blame"])
    borrowed = "    from ecm_lite.labels import error_thresholds\n    error_thresholds([1.0, 2])\n"
    noisy = RIGHT["rows_to_blame"].replace(
        "    squares =", "    np.log(0)\n    print(1)\n    squares ="
    )
    # One right answer warns. One wrong answer passes its example, and its test has been disarmed.
    wrong = "def lonelier_than(X, query, k):\n    return 2 / 3"
    edits = {"rows_to_blame": noisy, "lonelier_than": wrong, "test_lonelier_than": "pass"}
    edits["neighbours_kept"] = RIGHT["neighbours_kept"].replace("    # BEGIN", f"{borrowed}    # B")
    half = attempt(course, "week1", ["outcomes_by_level"], investigation="answer = 3", **edits)
    for name, picture in [("written_1", "AAAA"), ("written_2", "BBBB")]:
        cells_of(half)[name].source = f"{TEXT} ![](attachment:my%20plot.png) ![](attachment:lost)"
        cells_of(half)[name].attachments = {"my plot.png": {"image/jpeg": picture}}
    # One number is right and one is wrong, and they are typed into the test's cell.
    cells_of(half)["test_real_data"].source += f"\n{RIGHT['real_data']}\nsurprises = surprises * 2"

    shadowing = RIGHT["real_data"] + "\nsum = max = len = np = 3\nmake_data = real_split = None"
    careless = attempt(course, "week1", real_data=shadowing, rows_to_blame=RIGHT["rows_to_blame"])
    installs = "%pip install ecm-lite\n!pip install -q x\n%matplotlib widget\nprint('after')"
    troubles = "import os\nos._exit(1)", "while True: pass", "bytearray(2**33)", "input()"
    papers = {
        "careless": with_cells(careless, installs, *probes),
        "hanging": attempt(course, "week1", rows_to_blame=hanging),
        "troubled": with_cells(attempt(course, "week1"), *troubles),
        "half right/my copy": half,
        "untouched": attempt(course, "week1", []),
    }
    for name in ("half right", "empty"):
        (folder / name).mkdir()
    for name, paper in papers.items():
        nbformat.write(paper, folder / f"{name}.ipynb")
    (folder / "damaged.ipynb").write_text(nbformat.writes(half)[:900], encoding="utf-8")
    with listener:
        return mark(
            course, "week1", folder, env=os.environ | {"MARKER_ONLY": "1", "MPLBACKEND": "agg"}
        )


def test_each_student_gets_their_share(marks):
    expected = {"careless": 80, "damaged": 0, "empty": 0, "half_right": 32, "hanging": 78.5}
    expected |= {"troubled": 80, "untouched": 0}
    assert {student: float(row["total"]) for student, row in marks.items()} == expected


def test_a_paper_reaches_only_its_own_folder(course, marks):
    assert re.findall(r">reached (\w+)", page(course, "careless")) == ["folder"]
    assert ">after<" in page(course, "careless")


def test_trouble_is_reported_by_its_cause(marks):
    causes = {name: re.findall(r"(?:^|; )([^:;]+)", row["problem"]) for name, row in marks.items()}
    assert {student: found for student, found in causes.items() if found} == {
        "damaged": ["damaged notebook"],
        "empty": ["no notebook"],
        "hanging": ["timed out"],
        "troubled": ["crashed", "timed out", "out of memory"],
        "untouched": ["nothing is answered"],
    }


def test_feedback_explains_a_failure_but_leaks_nothing(course, marks):
    text = page(course, "half_right")
    for words in ["your function gave 0.666667, not", "Your code shows no plot", "calls ecm_lite"]:
        assert words in text
    assert "Edge case, every error is 0: 1.5 of 1.5" in text
    assert not [secret for secret in SECRETS if secret in text + page(course, "untouched")]
    assert ("error&lt;threshold" in text, "<script" in text) == (True, False)
    assert re.findall(r'src="data:image/jpeg;base64,(\w+)', text) == ["AAAA", "BBBB"]


@pytest.mark.browser
def test_marking_in_a_browser(course, marks, tmp_path):
    sync_api = pytest.importorskip("playwright.sync_api")
    with marking_form(course) as address, sync_api.sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.goto(address)
        tab.click("text=written_1")
        form = tab.locator("form", has_text="half_right")
        assert TEXT in form.inner_text()
        form.locator("[name=typed]").fill("11")
        sync_api.expect(form).to_contain_text("Not saved: it needs a mark from 0 to 10")
        form.locator("[name=typed]").fill("7,5")
        form.locator("textarea").fill(TEXT)
        sync_api.expect(form.locator("output")).to_have_text("Saved")
        tab.reload()
        assert form.locator("textarea").input_value() == TEXT
        with pytest.raises(OSError, match="404"):
            fetch(address.rsplit("/", 2)[0] + "/question-written_1")
    assert float(table(course)["half_right"]["written"]) == 7.5


@pytest.mark.parametrize("week", WEEKS[1:])
def test_the_other_solutions_earn_everything(course, week, tmp_path):
    nbformat.write(attempt(course, week), tmp_path / "solution.ipynb")
    assert float(mark(course, week, tmp_path)["solution"]["code"]) == 80


def nbgrader_cell(make, name, source, points=None, solution=False):
    settings = {"grade_id": name, "grade": bool(points), "solution": solution, "task": False}
    settings |= {"locked": not solution, "schema_version": 3} | (
        {"points": points} if points else {}
    )
    return make(source, metadata={"nbgrader": settings})


@pytest.fixture
def own(tmp_path):
    """A course with a short assignment of ordinary nbgrader cells."""
    copy_teaching(own := tmp_path / "teaching")
    code = (
        "def fitted(x):\n    # BEGIN SOLUTION\n    return np.poly1d([2 * x, 0])\n    # END SOLUTION"
    )
    test = "assert fitted(1)(3) == 6\n"
    test += "# BEGIN HIDDEN TESTS\nassert fitted(2).order == 1\n# END HIDDEN TESTS"
    notebook = read(own / "source", "week1")
    notebook.cells = [
        nbgrader_cell(new_code_cell, "setup", "import numpy as np"),
        nbgrader_cell(new_code_cell, "fitted", code, solution=True),
        nbgrader_cell(new_code_cell, "test_fitted", test, 6),
        nbgrader_cell(new_markdown_cell, "ask", "Why is the guarantee marginal?"),
        nbgrader_cell(new_markdown_cell, "why_marginal", "So. ![](attachment:a.png)", 4, True),
    ]
    notebook.cells[-1].attachments = {"a.png": {"image/png": "U0VDUkVU"}}
    nbformat.write(notebook, own / "source/week1/week1.ipynb")
    release(own, "week1")
    return own


def short_paper(own, answer):
    code = "def fitted(x):\n    return np.poly1d([2 * x, 0])"
    return nbformat.writes(attempt(own, "week1", [], fitted=code, why_marginal=answer))


def zipped(path, files):
    with ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_from_canvas_through_an_appeal_resubmissions_and_a_repair_and_back(own, tmp_path):
    assert "U0VDUkVU" not in (own / "release/week1/week1.ipynb").read_text(encoding="utf-8")
    one, two = short_paper(own, "It is a mean."), short_paper(own, "Over all rows.")
    files = {"007_417_9001_week1.ipynb": one, "leesam_LATE_52_text.html": "", "notes.txt": ""}
    first = zipped(tmp_path / "submissions.zip", files)
    (export := tmp_path / "grades.csv").write_text(
        "Student,ID,SIS Login ID,Section,Week 1 (71),Week 10 (72),Current Score\n"
        "    Points Possible,,,,50.00,9,(read only)\n"
        '"Novák, Zoë",417,zn,A,,,\n"Lee, Sam",52,sl,A,,,\n"Roe, Al",8,ar,A,,,\n',
        encoding="utf-8",
    )
    said = run(own, "mark.py", "week1", first, "--gradebook", export).stdout
    for words in (
        "Handed in nothing: Roe, Al",
        "Skipped notes.txt",
        "cannot return feedback on 52",
    ):
        assert words in said
    with marking_form(own) as address:
        assert "Why is the guarantee" in fetch(f"{address}question-why_marginal").read().decode()
        assert enter(address, "417", "why_marginal", False, "3,5", "Très bien") == "Saved"
        assert "needs a reason" in enter(address, "417", "adjustment", True, "-1", "")
        assert enter(address, "417", "adjustment", True, "-1", "Late") == "Saved"
    assert [row["Week 1 (71)"] for row in rows_of(own / "marks/week1-upload.csv")] == [
        "50.00",
        "42.50",
    ]
    feedback = ZipFile(own / "marks/week1-feedback.zip").read("student_417_9001_feedback.ipynb")
    nbformat.validate(json.loads(feedback))
    assert "Très bien" in feedback.decode()

    def totals_after(name, files):
        row = mark(own, "week1", zipped(tmp_path / name, files) if files else tmp_path / name)[
            "417"
        ]
        return float(row["total"]), row["written_to_mark"], row["problem"][:7]

    assert totals_after("b.zip", {"007_417_9002_week1.ipynb": one[:99]}) == (8.5, "0", "damaged")
    assert totals_after("c.zip", {"007_417_9003_week1.ipynb": two}) == (5, "1", "")
    assert totals_after("submissions.zip", None) == (5, "1", "")  # no new hand-in
    assert totals_after("d.zip", {"007_417_9004_week1.ipynb": one}) == (8.5, "0", "")

    # A resubmission, and a sheet that someone typed in, with a stop at every write.
    (own / "marks/week1.csv").write_text("typed by hand")
    late = zipped(tmp_path / "e.zip", {"007_417_9005_week1.ipynb": two})
    stops = run(own, Path(__file__).with_name("kill_anywhere.py"), "week1", late)
    assert int(stops.stdout or 0) > 40, stops.stderr
    assert (own / "marks/aside/week1.csv").read_text() == "typed by hand"

    source = read(own / "source", "week1")
    repaired = deepcopy(source)
    repaired.cells.append(nbgrader_cell(new_code_cell, "test_more", "assert fitted(0)(1) == 0", 2))
    source.cells[2].source += "\nassert fitted(1)(1) == 99"
    for notebook in (source, repaired):
        nbformat.write(notebook, own / "source/week1/week1.ipynb")
        release(own, "week1")
        said = run(own, "mark.py", "week1").stderr
        assert ("the model solution fails test_fitted" in said) == (notebook is source)
    assert (table(own)["417"]["code"], table(own)["417"]["out_of"]) == ("8.0", "12.0")


def test_with_no_sandbox_nothing_runs_unless_that_is_asked_for(own, tmp_path):
    late = zipped(tmp_path / "late.zip", {"ann.ipynb": short_paper(own, "")})
    bare = os.environ | {"PATH": str(tmp_path)}
    assert "apt install bubblewrap" in run(own, "mark.py", "week1", late, env=bare).stderr
    assert mark(own, "week1", "--unconfined", env=bare)["ann"]["code"] == "6.0"


@pytest.mark.long
def test_an_earlier_class_opens_whole_after_a_stop_at_any_point(tmp_path):
    copy_teaching(tmp_path)
    shutil.unpack_archive(ROOT / "tests/release/8b14f0e/marked_class.zip", tmp_path)
    stops = run(tmp_path, Path(__file__).with_name("kill_anywhere.py"), "week1")
    assert int(stops.stdout or 0) > 100, stops.stderr
