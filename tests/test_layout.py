"""Imports point one way, and the default method stays in the files that a student reads."""

import subprocess
import sys
from pathlib import Path

import pytest
from sklearn.linear_model import LinearRegression

import ecm_lite

PACKAGE = Path(ecm_lite.__file__).parent
STAGES = {
    "splitters",
    "distances",
    "neighbours",
    "meta_features",
    "rehearsal",
    "labels",
    "assessor",
}
SHELL = {"estimator", "inputs", "guard", "newness", "judging", "summary"}


def test_a_default_fit_enters_only_the_stages_and_the_checks(data):
    ecm, files = ecm_lite.EmpiricalConfidenceRegressor(LinearRegression()), set()
    sys.setprofile(lambda frame, event, value: files.add(frame.f_code.co_filename))
    try:
        ecm.fit(*data).assess(data[0])
    finally:
        sys.setprofile(None)
    ours = [Path(each).relative_to(PACKAGE) for each in files if each.startswith(str(PACKAGE))]
    assert {Path(each.parts[0]).stem for each in ours} == STAGES | SHELL | {"method"}


@pytest.mark.slow
def test_a_fit_and_its_pickle_load_no_drawing_library_and_no_migration():
    code = """
import copy, pickle, sys
from sklearn.linear_model import Ridge
from ecm_lite import *
ecm = EmpiricalConfidenceRegressor(Ridge()).fit(*load_dataset("yacht"))
pickle.loads(pickle.dumps(copy.deepcopy(ecm.retune(n_neighbors=3))))
assert "ecm_lite" not in str(sys.meta_path), "an import hook was installed"
print(*sys.modules)"""
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert loaded & {"sklearn", "matplotlib", "ipywidgets", "ecm_lite._stored"} == {"sklearn"}
