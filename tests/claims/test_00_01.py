"""What lessons 00 and 01 say, held over several seeds."""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest
from seeds import DATA, GAP, proof_of_concept
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score, train_test_split

from ecm_lite import EmpiricalConfidenceRegressor, load_dataset
from ecm_lite.course.exercises.lesson00 import times_worse
from ecm_lite.course.toys import gap_data, small_forest, true_line
from ecm_lite.evaluation.grid import RESULTS
from ecm_lite.evaluation.measures import by_level
from ecm_lite.evaluation.regressors import REGRESSORS, make_regressor

pytestmark = pytest.mark.long
FAR = np.array([-100, -10, -4, 14, 20, 100])


@cache
def toy(name, seed, gap=3, noise=1):
    regressor = small_forest() if name == "forest" else LinearRegression()
    return EmpiricalConfidenceRegressor(regressor).fit(*gap_data(gap, noise, seed))


def warned(ecm, x):
    return (ecm.assess(np.reshape(x, (-1, 1)))["level"] != "Trusted").mean()


def seeds_where(holds):
    """Count over the ten seeds of the lesson's slider."""
    return sum(bool(holds(seed)) for seed in range(10))


def test_the_forest_is_warned_in_the_gap_and_the_line_is_not():
    table = pd.DataFrame([row for seed in range(100) for row in proof_of_concept(seed)])
    stored = pd.read_csv(RESULTS.with_name("proof_of_concept.csv"))
    for guard in (True, False):
        forest, line = (rows for _, rows in table[table["guard"] == guard].groupby("regressor"))
        assert (forest["gap"] > 0.5).sum() >= 95
        assert (line["gap"] > 0.5).sum() <= 10
        assert line["gap"].mean() < forest["gap"].mean() / 2  # the guard stops its very middle
        assert max(forest["data"].mean(), line["data"].mean()) <= 0.2
    assert (table["gap"] > 0.5).equals(stored["gap"] > 0.5)
    assert seeds_where(lambda seed: warned(toy("forest", seed), GAP) > 0.5) == 10


@pytest.mark.parametrize("name", ["linear", "forest"])
def test_both_score_well_and_are_warned_far_outside(name):
    for seed in range(10):
        assert warned(toy(name, seed), FAR) == 1
        assert cross_val_score(toy(name, seed).estimator, *gap_data(seed=seed)).mean() > 0.95


def test_what_the_sliders_show():
    for k, seed in product((2, 20), range(10)):
        forest = toy("forest", seed).retune(n_neighbors=k)
        assert warned(forest, [4.7, 5, 5.3]) == 1
        assert warned(forest, DATA) < 0.25
    for seed in range(10):
        line = toy("linear", seed)
        assert warned(line, DATA) < 0.25
        assert warned(line.retune(cutoffs=(0.7, 0.95)), DATA) > 0.5
        assert (toy("forest", seed).thresholds_ > line.thresholds_).all()
        assert (toy("linear", seed, noise=3).thresholds_ > line.thresholds_).all()
        assert warned(toy("linear", seed, gap=6), [5]) == 1


@pytest.mark.parametrize("name", REGRESSORS)
def test_mse_rises_with_the_level_on_airfoil(name):
    X, y = load_dataset("airfoil")
    ecm = EmpiricalConfidenceRegressor(make_regressor(name))
    assessed = pd.concat(
        ecm.fit(X.iloc[train], y.iloc[train]).assess(X.iloc[test])
        for train, test in KFold(5, shuffle=True, random_state=0).split(X)
    )
    mse = by_level(assessed.sort_index(), y)["mse"]
    assert mse["Trusted"] < mse["Cautioned"] < mse["Not trusted"]


def test_the_opening_holds_for_five_other_shuffles():
    X, y = load_dataset("airfoil")
    ecm = EmpiricalConfidenceRegressor(RandomForestRegressor(30))
    worst = []
    for seed in range(6):
        assessed = pd.concat(
            ecm.fit(X.iloc[train], y.iloc[train]).assess(X.iloc[test])
            for train, test in KFold(4, shuffle=True, random_state=seed).split(X)
        )
        mse = by_level(assessed.sort_index(), y)["mse"]
        assert mse["Trusted"] < mse["Cautioned"] < mse["Not trusted"]
        worst.append(mse["Not trusted"])
    assert max(worst) > 2 * min(worst)


@cache
def airfoil(name, seed):
    X, X_test, y, y_test = train_test_split(*load_dataset("airfoil"), random_state=seed)
    regressor = RandomForestRegressor(30) if name == "forest" else LinearRegression()
    return EmpiricalConfidenceRegressor(regressor, random_state=seed).fit(X, y), X_test, y_test


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_levels_overlap_and_strictness_is_a_trade(seed):
    ecm, X_test, y_test = airfoil("forest", seed)
    assessed = ecm.assess(X_test)
    errors, trusted = abs(assessed["prediction"] - y_test), assessed["level"] == "Trusted"
    assert errors.max() > 4 * errors.mean()
    assert errors[trusted].max() > errors[~trusted].min()
    assert (errors[~trusted] ** 2).mean() > 2 * (errors[trusted] ** 2).mean()
    assert (errors[trusted] <= ecm.thresholds_[0]).mean() >= 0.75
    strict = by_level(ecm.retune(cutoffs=(0.6, 0.95)).assess(X_test), y_test)
    assert (strict.loc["Trusted"] < by_level(assessed, y_test).loc["Trusted"]).all()
    equal = by_level(ecm.retune(cutoffs=(0.8, 0.8)).assess(X_test), y_test)
    assert equal.loc["Cautioned", "rows"] == 0


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_borrowed_warnings_beat_chance_but_not_a_regressors_own(seed):
    (forest, X_test, y_test), (line, _, _) = airfoil("forest", seed), airfoil("linear", seed)
    both = forest.assess(X_test), line.assess(X_test)
    for own, other in (both, both[::-1]):
        borrowed = times_worse(own["prediction"], y_test, other["level"])
        assert 1 < borrowed < times_worse(own["prediction"], y_test, own["level"])


def test_which_warnings_are_the_guards():
    def by_guard_alone(ecm, x):
        return warned(ecm, x) == 1 and warned(ecm.retune(guard=False), x) == 0

    assert seeds_where(lambda seed: by_guard_alone(toy("linear", seed), [-3, 13])) == 9
    assert seeds_where(lambda seed: warned(toy("linear", seed, gap=6), [5])) == 10
    assert seeds_where(lambda seed: by_guard_alone(toy("linear", seed, gap=6), [5])) == 9


def test_a_narrow_gap_is_mostly_trusted_and_its_error_is_under_twice_the_noise():
    x = np.linspace(4.5, 5.5, 20)
    assert seeds_where(lambda seed: warned(toy("forest", seed, gap=1), x) < 0.5) == 9
    for seed in range(10):
        errors = toy("forest", seed, gap=1).predict(x[:, None]) - true_line(x)
        assert np.sqrt(np.mean(errors**2)) < 2


def test_a_shaky_stretch_is_found_only_if_it_is_much_noisier():
    def shares(factor, seed):
        X, y = gap_data(gap=0, seed=seed)
        truth = true_line(X[:, 0])
        shaky = truth + (y - truth) * np.where(X[:, 0] > 8, factor, 1)
        ecm = EmpiricalConfidenceRegressor(LinearRegression()).fit(X, shaky)
        return warned(ecm, np.linspace(8.1, 10, 20)), warned(ecm, np.linspace(0, 8, 81))

    def is_found(above, below):
        return above > 0.5 and below < 0.25

    found = [seeds_where(lambda s, f=f: is_found(*shares(f, s))) for f in (1.5, 2, 3)]
    assert found == [0, 5, 10]
