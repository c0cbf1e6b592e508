import os
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from nbformat.v4 import new_code_cell
from nbval.plugin import IPyNbCell
from sklearn.linear_model import LinearRegression
from threadpoolctl import threadpool_limits

from ecm_lite import EmpiricalConfidenceRegressor, ProjectionSplitter, RandomSplitter, recommended
from ecm_lite.recommendation.noisy_process import NoisyProcess

settings.register_profile("quick", derandomize=True, max_examples=20, deadline=None, database=None)
settings.load_profile("quick")

# Two test processes already fill two cores, and idle threads spin. Kernels inherit the setting.
os.environ["OMP_NUM_THREADS"] = "1"
threadpool_limits(1)

# Challengers are fitted for each cut. Tests that need all 28 cuts pass splitter=None.
on_six_cuts = partial(recommended, splitter=[RandomSplitter((3,)), ProjectionSplitter((1,), 3)])


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """Add a last cell to each notebook that moves its controls, so that it runs only once."""
    report = yield
    if collector.path.suffix == ".ipynb" and report.passed:
        mover = (Path(__file__).parent / "notebooks/move_controls.py").read_text(encoding="utf-8")
        cell = new_code_cell(f"{mover}\nmove_every_control()", execution_count=1)
        options = defaultdict(bool, check=True)  # any output, such as a warning, is a failure
        last = {"cell_num": len(report.result), "cell": cell, "options": options}
        report.result.append(IPyNbCell.from_parent(collector, name="Every control", **last))
    return report


@pytest.fixture(
    scope="module",
    params=[EmpiricalConfidenceRegressor, on_six_cuts],
    ids=["default", "recommended"],
)
def make(request):
    """Build each configuration in turn, around a linear model unless given another."""
    return lambda estimator=None, **settings: request.param(
        LinearRegression() if estimator is None else estimator, **settings
    )


@pytest.fixture
def data():
    """120 rows of three features, whose noise grows with the second."""
    random = np.random.default_rng(0)
    X = random.normal(size=(120, 3))
    return X, 3 * X[:, 0] + X[:, 1] ** 2 + random.normal(size=120) * np.exp(X[:, 1] / 2)


@pytest.fixture
def quick_jobs(monkeypatch):
    """Let the workbench fit with one challenger on three cuts."""
    settings = {"challengers": [NoisyProcess()], "splitter": RandomSplitter((3,))}
    monkeypatch.setattr("ecm_lite.course.job.recommended", partial(recommended, **settings))


@pytest.fixture(scope="session")
def plain():
    """300 rows of three normal features, y = 3a + b and even noise of 0.3. Do not change it."""
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 3))
    return X, 3 * X[:, 0] + X[:, 1] + random.normal(0, 0.3, 300)
