"""Imports point one way, and the default method stays in the files that a student reads."""

import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from sklearn.linear_model import LinearRegression

import ecm_lite

PACKAGE = Path(ecm_lite.__file__).parent
STAGES = {"splitters", "distances", "neighbours", "meta_features", "rehearsal", "labels"}
STAGES |= {"assessor", "guard"}
SOURCES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): path.read_text(encoding="utf-8")
    for path in PACKAGE.rglob("*.py")
}
RELEASED_PATHS = {name for name, text in SOURCES.items() if "A released import path" in text[:30]}


def imports_of(module):
    return set(re.findall(r"^\s*(?:from|import) ecm_lite\.([\w.]+)", SOURCES[module], re.M))


def part(module):
    """A folder, or a file outside the folders. Old exercises and answers are part of the course."""
    return (
        "course"
        if module in ("_compat.exercises", "_compat.saved_answers")
        else module.split(".")[0]
    )


@pytest.fixture(scope="module")
def graph():
    graph = {}
    for module in SOURCES.keys() - RELEASED_PATHS:
        others = {part(each) for each in imports_of(module)} - {part(module)}
        graph.setdefault(part(module), set()).update(others)
    return graph


def test_imports_run_one_way(graph):
    order = list(TopologicalSorter(graph).static_order())  # which raises on a cycle
    assert order.index("inputs") < order.index("estimator") < order.index("recommendation")


def test_what_each_part_may_import(graph):
    assert graph["inputs"] == set()
    assert graph["tables"] == {"inputs"}
    for stage in STAGES:
        assert graph[stage] <= STAGES | {"inputs"}


def test_released_paths_are_short_and_unused():
    assert "course.checker" in RELEASED_PATHS
    for module in SOURCES:
        assert not imports_of(module) & RELEASED_PATHS
    assert max(SOURCES[each].count("\n") for each in RELEASED_PATHS) < 6


def test_a_default_fit_enters_only_the_stages_and_the_checks(data):
    ecm, files = ecm_lite.EmpiricalConfidenceRegressor(LinearRegression()), set()
    sys.setprofile(lambda frame, event, value: files.add(frame.f_code.co_filename))
    try:
        ecm.fit(*data).assess(data[0])
    finally:
        sys.setprofile(None)
    ours = [Path(each).relative_to(PACKAGE) for each in files if each.startswith(str(PACKAGE))]
    assert {Path(each.parts[0]).stem for each in ours} == STAGES | {"estimator", "inputs"}


def test_the_method_loads_no_drawing_library_and_no_import_hook():
    code = "import sys; from ecm_lite import *; print(*sys.modules); print(sys.meta_path)"
    loaded, hooks = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert set(loaded.split()) & {"sklearn", "matplotlib", "ipywidgets"} == {"sklearn"}
    assert "ecm_lite" not in hooks
