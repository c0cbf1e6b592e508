"""What lessons 00 and 01 say, held over several seeds."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score, train_test_split

from ecm_lite import EmpiricalConfidenceRegressor, load_dataset
from ecm_lite.course.toys import gap_data, small_forest
from ecm_lite.evaluation.measures import by_level
from ecm_lite.evaluation.regressors import REGRESSORS, make_regressor

pytestmark = pytest.mark.slow
GAP = np.linspace(3.8, 6.2, 49)  # the middle 80% of it
DATA = np.r_[np.linspace(0, 3.5, 70), np.linspace(6.5, 10, 70)]
FAR = np.array([-100, -10, -4, 14, 20, 100])


@cache
def toy(name, seed, gap=3, noise=1):
    regressor = small_forest(seed) if name == "forest" else LinearRegression()
    ecm = EmpiricalConfidenceRegressor(regressor, random_state=seed)
    return ecm.fit(*gap_data(gap, noise, seed))


def warned(ecm, x):
    return (ecm.assess(np.reshape(x, (-1, 1)))["level"] != "Trusted").mean()


def median_warned(name, x, seeds=10, **data):
    return np.median([warned(toy(name, seed, **data), x) for seed in range(seeds)])


def test_the_forest_is_warned_in_the_gap_and_the_line_is_not():
    assert median_warned("forest", GAP) >= 0.80
    assert median_warned("forest", DATA) <= 0.25
    assert 0 < median_warned("linear", DATA) <= 0.30
    assert median_warned("linear", GAP) <= 0.30


@pytest.mark.parametrize("name", ["linear", "forest"])
def test_both_score_well_and_are_warned_far_outside(name):
    for seed in range(10):
        assert warned(toy(name, seed), FAR) == 1
        assert cross_val_score(toy(name, seed).estimator, *gap_data(seed=seed)).mean() > 0.95


def test_what_the_sliders_show():
    for k in (2, 20):
        forests = [toy("forest", seed).retune(n_neighbors=k) for seed in range(10)]
        assert np.median([warned(each, [4.7, 5, 5.3]) for each in forests]) == 1
        assert np.median([warned(each, DATA) for each in forests]) < 0.25
    for seed in range(5):
        line = toy("linear", seed)
        assert warned(line.retune(cutoffs=(0.5, 0.95)), DATA) > max(0.5, warned(line, DATA))
        assert (toy("forest", seed).thresholds_ > line.thresholds_).all()
        assert (toy("linear", seed, noise=3).thresholds_ > line.thresholds_).all()
        assert warned(toy("linear", seed, gap=6), [5]) == 1
    assert median_warned("forest", np.linspace(4.5, 5.5, 20), seeds=5, gap=1) < 0.3


@pytest.mark.parametrize("name", REGRESSORS)
def test_mse_rises_with_the_level_on_airfoil(name):
    X, y = load_dataset("airfoil")
    ecm = EmpiricalConfidenceRegressor(make_regressor(name), n_jobs=2)
    assessed = pd.concat(
        ecm.fit(X.iloc[train], y.iloc[train]).assess(X.iloc[test])
        for train, test in KFold(5, shuffle=True, random_state=0).split(X)
    )
    mse = by_level(assessed.sort_index(), y)["mse"]
    assert mse["Trusted"] < mse["Cautioned"] < mse["Not trusted"]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_levels_overlap_and_strictness_is_a_trade(seed):
    X, X_test, y, y_test = train_test_split(*load_dataset("airfoil"), random_state=seed)
    ecm = EmpiricalConfidenceRegressor(RandomForestRegressor(30), random_state=seed).fit(X, y)
    assessed = ecm.assess(X_test)
    errors, trusted = abs(assessed["prediction"] - y_test), assessed["level"] == "Trusted"
    assert errors.max() > 4 * errors.mean()
    assert errors[trusted].max() > errors[~trusted].min()
    assert (errors[~trusted] ** 2).mean() > 2 * (errors[trusted] ** 2).mean()
    strict = by_level(ecm.retune(cutoffs=(0.5, 0.95)).assess(X_test), y_test)
    assert (strict.loc["Trusted"] < by_level(assessed, y_test).loc["Trusted"]).all()
