import os
import shutil
import signal
from collections import defaultdict
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import nbformat
import numpy as np
import pytest
from hypothesis import Phase, settings
from nbformat.v4 import new_code_cell
from nbval.plugin import IPyNbCell
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

from ecm_lite import EmpiricalConfidenceRegressor, ProjectionSplitter, RandomSplitter, recommended
from ecm_lite.recommendation.noisy_process import NoisyProcess, Unskew

# To shrink a failing example would take thousands of fits.
QUICK = {"max_examples": 20, "phases": [Phase.explicit, Phase.generate]}
settings.register_profile("quick", derandomize=True, deadline=None, database=None, **QUICK)
settings.load_profile("quick")

# A run in the background ignores Ctrl+C, and so would the commands that tests stop with it.
signal.signal(signal.SIGINT, signal.default_int_handler)

threadpool_limits(1)  # for libraries that were loaded before the root's conftest.py

TEACHING = Path(__file__).parents[1] / "teaching"  # its notebooks are in the slow run

# A long file that starts last leaves one core idle. The site and the slides record their frames
# on every core, so they run together, and before the marking, whose cells have a time limit.
START_FIRST = [
    "site/test_site.py",
    "teaching/test_marking.py",
    "teaching/test_decks.py",
    "notebooks/test_browser.py",
    "course/handout/test_launcher.py",
    "teaching/test_assignments.py",
    "notebooks/test_reruns.py",
]

# Tests that need all 28 cuts pass splitter=None.
SIX_CUTS = [RandomSplitter((3,)), ProjectionSplitter((1,), 3)]
# The same code as `recommended`, with one challenger and few trees. -m long runs it whole.
LIGHT = {
    "challengers": [NoisyProcess(Unskew(), Unskew(), n_trees=2, steps=5)],
    "assessor": ExtraTreesRegressor(5, min_samples_leaf=10, max_features=0.33),
}


def pytest_configure(config):
    # xdist would start the files with the most tests first. Before 3.8 it has no such option.
    config.option.loadscopereorder = False


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    add_control_movers(items)
    for item in items:
        if item.get_closest_marker("long") or item.path.is_relative_to(TEACHING):
            item.add_marker("slow")
    places = {Path(__file__).parent / name: place for place, name in enumerate(START_FIRST)}
    items.sort(key=lambda item: places.get(item.path, len(places)))


def add_control_movers(items):
    """Add a last cell to each notebook that moves its controls, so that it runs only once."""
    mover = (Path(__file__).parent / "notebooks/move_controls.py").read_text(encoding="utf-8")
    last_cells = {item.parent: item for item in items if isinstance(item, IPyNbCell)}
    for notebook, last in last_cells.items():
        if notebook.path.stem == "project_example":  # a report, which has no controls
            continue
        cell = new_code_cell(f"{mover}\nmove_every_control()", execution_count=1)
        options = defaultdict(bool, check=True)  # any output, such as a warning, is a failure
        parts = {"cell_num": last.cell_num + 1, "cell": cell, "options": options}
        added = IPyNbCell.from_parent(notebook, name="Every control", **parts)
        items.insert(items.index(last) + 1, added)


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(partial(EmpiricalConfidenceRegressor, splitter=SIX_CUTS), id="default"),
        pytest.param(partial(recommended, splitter=SIX_CUTS, **LIGHT), id="light"),
        pytest.param(recommended, id="recommended", marks=pytest.mark.long),
    ],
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
    settings = LIGHT | {"splitter": RandomSplitter((3,))}
    monkeypatch.setattr("ecm_lite.course.job.recommended", partial(recommended, **settings))


@pytest.fixture(scope="session")
def plain():
    """300 rows of three normal features, y = 3a + b and even noise of 0.3. Do not change it."""
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 3))
    return X, 3 * X[:, 0] + X[:, 1] + random.normal(0, 0.3, 300)


@pytest.fixture(scope="session")
def given_to_profiles():
    """Run the cell of lesson 04 or 05 that opens its explorer, and give its first argument."""

    def run(lesson, seed=0):
        [path] = (Path(__file__).parents[1] / "notebooks").glob(f"{lesson}_*.ipynb")
        [code] = [c.source for c in nbformat.read(path, 4).cells if "profiles.explore" in c.source]
        names = {"np": np, "SVR": SVR, "DecisionTreeRegressor": DecisionTreeRegressor}
        names["profiles"] = Mock()
        exec(code.replace("default_rng(0)", f"default_rng({seed})"), names)
        return names["profiles"].method_calls[0].args[0]

    return run


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=program)
