import json
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.linear_model import LinearRegression

from ecm_lite import EmpiricalConfidenceRegressor, recommended
from ecm_lite.evaluation import grid
from ecm_lite.evaluation.methods import METHODS, run_methods
from ecm_lite.evaluation.peers import OPTIONAL
from ecm_lite.evaluation.regressors import make_regressor
from ecm_lite.evaluation.summaries import load_results
from ecm_lite.evaluation.tasks import task_splits

INSTALLED = [method for method in METHODS if method not in OPTIONAL or find_spec(method)]
SLICE = {"datasets": ["yacht"], "regressors": ["linear"], "tasks": ["extrapolation"]}


def test_the_stored_table_is_complete():
    results = load_results()
    assert not results.duplicated(grid.KEY).any()
    assert len(results) == 6 * 3 * 20 * len(METHODS)
    assert set(results["method"]) == set(METHODS)
    assert (results["mse_cautioned"].isna() == ~(results["share_cautioned"] > 0)).all()
    assert "scikit-learn" in json.loads(grid.RESULTS.with_suffix(".json").read_text())["versions"]


@pytest.mark.long
@pytest.mark.parametrize("regressor", ["linear", "forest", "svr"])
def test_the_stored_table_is_what_the_code_gives(regressor):
    split = next(task_splits(grid.prepared("concrete")[0]))
    methods = INSTALLED if regressor == "linear" else ["ecm", "baseline"]
    fresh = pd.DataFrame(grid.run_split("concrete", split, {regressor: methods}))
    fresh = fresh.set_index(grid.KEY)
    stored = load_results().set_index(grid.KEY).loc[fresh.index, fresh.columns]
    # The last digit of a linear fit varies with the processor. It can tip a tie in a forest
    # grown on residuals, as `recommended` and the Gaussian process also grow them.
    slack = dict.fromkeys(
        ["residual_forest", "crepes_residuals", "mapie", "gaussian_process"], 0.01
    )
    slack["recommended"] = 0.03
    for key, row in fresh.iterrows():
        if key[-1] in slack:
            assert row["skill"] == pytest.approx(stored.loc[key, "skill"], abs=slack[key[-1]])
    exact = ~fresh.index.get_level_values("method").isin(slack)
    assert_frame_equal(fresh[exact], stored[exact], rtol=1e-3, check_dtype=False)


def test_tasks_hold_out_each_row_once_in_each_family():
    X = grid.prepared("yacht")[0]
    splits = list(task_splits(X))
    assert set(np.bincount(np.concatenate([split.test for split in splits]))) == {4}
    assert all(sorted([*split.train, *split.test]) == list(range(len(X))) for split in splits)


def test_repeats_are_dropped_before_splitting():
    assert len(grid.prepared("wine")[1]) == 1599 - 240


@pytest.mark.slow
def test_nothing_is_fitted_on_test_rows(data):
    """A wild test row would move any scaler or threshold that had seen it."""
    X, y = data
    queries = X[:10] + 0.2
    alone, large = run_methods(LinearRegression(), X, y, queries, INSTALLED)
    wild = np.vstack([queries, np.full((30, 3), 1e3)])
    beside, still_large = run_methods(LinearRegression(), X, y, wild, INSTALLED)
    assert large == still_large
    for method in INSTALLED:
        assert_frame_equal(alone[method], beside[method][:10])


def test_the_grid_passes_on_only_the_training_targets(monkeypatch):
    X, y = grid.prepared("yacht")
    split, seen = next(task_splits(X)), []
    monkeypatch.setattr(grid, "run_methods", lambda *given: seen.extend(given) or ({}, 0))
    grid.run_split("yacht", split, {"linear": ["ecm"]})
    for given, expected in zip(
        seen[1:4], [X[split.train], y[split.train], X[split.test]], strict=True
    ):
        np.testing.assert_array_equal(given, expected)


@pytest.mark.slow
def test_methods_share_fits_and_sharing_changes_nothing(data, monkeypatch):
    X, y = data
    svr, fits = make_regressor("svr"), []
    expected = {"ecm": EmpiricalConfidenceRegressor(svr), "recommended": recommended(svr)}
    expected = {name: clone(ecm).fit(X, y).assess(X + 0.2) for name, ecm in expected.items()}
    fit = type(svr).fit
    monkeypatch.setattr(type(svr), "fit", lambda *given: fits.append(1) or fit(*given))
    assessed, _ = run_methods(svr, X, y, X + 0.2, INSTALLED)
    assert len(fits) == 29 + 7  # `recommended` has cuts of its own
    for name, table in expected.items():
        assert_frame_equal(assessed[name].drop(columns="threshold"), table)


def test_an_interrupted_run_resumes(tmp_path, monkeypatch):
    output, calls, run_split = tmp_path / "uci.csv", [], grid.run_split

    def interrupted_once(*arguments):
        calls.append(arguments)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return run_split(*arguments)

    monkeypatch.setattr(grid, "run_split", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        grid.run_grid(output, methods=["ecm"], **SLICE)
    assert len(pd.read_csv(output)) == 2
    grid.run_grid(output, methods=["ecm"], **SLICE)
    assert (len(pd.read_csv(output)), len(calls)) == (4, 5)

    output.with_suffix(".json").write_text("{}")
    with pytest.raises(ValueError, match="other versions"):
        grid.run_grid(output, methods=["baseline"], **SLICE)
