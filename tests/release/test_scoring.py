"""The environment of docs/inputs.md loads a model and assesses rows, with no part of the course."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import joblib
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from ecm_lite import EmpiricalConfidenceRegressor, recommended

ROOT = Path(__file__).parents[2]
SCORING = """
import importlib.util, joblib
from ecm_lite import audit
from ecm_lite.conformal import conformal_intervals

assert not any(map(importlib.util.find_spec, ["IPython", "jupyterlab", "pytest", "matplotlib"]))
for ecm, X, y, expected in joblib.load("models.joblib"):
    assessed = ecm.assess(X)
    assert assessed["level"].equals(expected["level"])
    assert len(ecm.explain(X).reasons) == len(conformal_intervals(assessed, y, assessed))
    assert audit(assessed, y)["rows"].item() == len(X)
"""


@pytest.mark.install
def test_a_model_scores_without_jupyter_pytest_or_matplotlib(data, tmp_path):
    def run(*command):
        subprocess.run(command, cwd=tmp_path, check=True, env=os.environ | {"PYTHONPATH": ""})

    X, y = pd.DataFrame(data[0], columns=["a", "b", "c"]), data[1]
    models = [make(Ridge()).fit(X, y) for make in (EmpiricalConfidenceRegressor, recommended)]
    joblib.dump([(e, X + 0.1, y, e.assess(X + 0.1)) for e in models], tmp_path / "models.joblib")
    page = (ROOT / "docs/inputs.md").read_text(encoding="utf-8")
    [libraries] = re.findall(r"^pip install (narwhals.*)$", page, re.M)

    run("uv", "build", "--wheel", "--out-dir", ".", ROOT)
    run(
        "uv",
        "export",
        "-q",
        "--project",
        ROOT,
        "--no-emit-project",
        "--no-hashes",
        "-o",
        tmp_path / "pins",
    )
    run("uv", "venv", "env")
    install = ["uv", "pip", "install", "--python", "env"]
    run(*install, "--no-deps", *tmp_path.glob("ecm_lite-*.whl"))
    run(*install, "--constraint", "pins", *libraries.split())
    scripts = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    run(shutil.which("python", path=scripts), "-c", SCORING)
