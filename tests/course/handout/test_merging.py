"""Where each cell goes when a correction meets a student's work."""

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_notebook

from ecm_lite.course.handout import merging
from ecm_lite.course.handout.versions import GIVEN, cell_key

NOTES = {merging.YOURS_IS_ABOVE: "above", merging.YOURS_IS_BELOW: "below", merging.REMOVED: "gone"}


def lesson(text):
    """Make cells from "a=1 b=2". The name is the cell's id, and "def" starts an exercise."""
    cells = []
    for each in text.split():
        name = each.partition("=")[0]
        metadata = {"exercise": name} if name.startswith("def") else {}
        cells.append(new_code_cell(each.replace("=", " = "), id=name, metadata=metadata))
    return new_notebook(cells=cells, metadata={GIVEN: {e.id: cell_key(e) for e in cells}})


def merge(first, student, *corrections):
    notebook, cells = lesson(student), lesson(first).metadata[GIVEN]
    for correction in corrections:
        notebook = merging.merged(notebook, cells, lesson(correction))
        cells = notebook.metadata[GIVEN]
        assert len({cell.id for cell in notebook.cells}) == len(notebook.cells)
        nbformat.validate(notebook)
    return " ".join(NOTES.get(e.source, e.source.replace(" ", "")) for e in notebook.cells)


@pytest.mark.parametrize(
    ("student", "corrections", "result"),
    [
        ("a=1 def=mine c=1", ["a=2 def=1 c=1"], "a=2 def=mine c=1"),
        ("a=1 x=mine def=1 c=1", ["n=1 a=2 def=1"], "n=1 a=2 x=mine def=1"),
        ("a=1 x=mine c=1", ["a=1 def=1 c=2"], "a=1 x=mine c=2"),
        ("a=1 def=mine c=1", ["a=1 def=2 c=1"], "a=1 def=2 below def=mine c=1"),
        ("a=1 def=mine c=1", ["a=1 def=2", "a=1 def=3"], "a=1 def=3 below def=mine"),
        ("a=1 def=mine c=1", ["a=1 def=2", "a=2 def=2"], "a=2 def=2 below def=mine"),
        ("a=mine def=1 c=1", ["a=2 def=1"], "a=mine above a=2 def=1"),
        ("a=mine def=1 c=1", ["a=2 def=1", "a=2 def=2"], "a=mine above a=2 def=2"),
        ("a=1 def=mine c=1", ["a=1 c=1", "a=2 c=1"], "a=2 gone def=mine c=1"),
        ("a=1 def=mine c=1", ["def=1 c=1 a=1"], "def=mine c=1 a=1"),
    ],
)
def test_where_each_cell_goes(student, corrections, result):
    assert merge("a=1 def=1 c=1", student, *corrections) == result


def versions(values):
    names = st.sampled_from(["a", "b", "c", "def1", "def2"])
    cells = st.dictionaries(names, st.sampled_from(values), min_size=1)
    return cells.map(lambda each: " ".join(f"{name}={value}" for name, value in each.items()))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(versions("12"), versions(["1", "2", "mine"]), versions("23"), versions("134"))
def test_no_cell_of_the_student_and_no_new_cell_is_lost(first, student, second, third):
    result = merge(first, student, second, third).split()
    for cell in student.split():
        assert "mine" not in cell or result.count(cell) == 1
    assert set(third.split()) - set(second.split()) <= set(result)


def test_old_code_neither_stops_nor_changes_the_new_lesson():
    student = lesson("a=1 b=mine x=mine")
    student.cells[1].source = "X, y = other_data()"
    cells = merging.merged(student, lesson("a=1 b=1").metadata[GIVEN], lesson("a=2")).cells
    assert [cell.cell_type for cell in cells] == ["code", "markdown", "raw", "code"]
    assert (cells[2].source, cells[3].metadata.tags) == (
        "X, y = other_data()",
        ["raises-exception"],
    )
