"""What lesson 09 says, held over several seeds."""

from functools import cache
from pathlib import Path

import nbformat
import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split

from ecm_lite import EmpiricalConfidenceRegressor, ProjectionSplitter, load_dataset
from ecm_lite.course import lesson09
from ecm_lite.course.machinery.drawing import codes_of
from ecm_lite.course.toys import cloud_data, gap_data, small_forest, true_line
from ecm_lite.evaluation.measures import by_level, skill

pytestmark = pytest.mark.long
seeds = pytest.mark.parametrize("seed", range(3))
LESSON = Path(__file__).parents[2] / "notebooks" / "09_when_trusted_is_wrong.ipynb"
FAR = np.array([[x1, x2] for x1 in range(-5, 6) for x2 in (-16, -11, 11, 16)])


@cache
def beam_forest(seed):
    return EmpiricalConfidenceRegressor(small_forest(seed)).fit(*gap_data(0, seed=seed))


@seeds
def test_09_a_visible_shift_is_noticed_and_a_hidden_one_is_not(seed):
    ecm = beam_forest(seed)
    calm, rusted, loaded = (
        by_level(ecm.assess(X), y).loc["Trusted"]
        for X, y in (lesson09.shifted_beam(*shift, seed + 9) for shift in [(0, 0), (5, 0), (0, 5)])
    )
    assert rusted["share"] == calm["share"] > loaded["share"] + 0.3
    assert rusted["mse"] > 10 * calm["mse"]
    assert loaded["mse"] < 2 * calm["mse"]


def test_09_even_noise_has_no_skill_and_only_the_guard_is_sure_to_warn_far_away():
    skills, unguarded = [], []
    for seed in range(10):
        ecm = EmpiricalConfidenceRegressor(LinearRegression()).fit(*gap_data(0, seed=seed))
        random = np.random.default_rng(100 + seed)
        x = random.uniform(0, 10, 2000)
        assessed = ecm.assess(x[:, None])
        errors = assessed["prediction"] - random.normal(true_line(x))
        skills.append(skill(errors, assessed["risk"]))
        assert (codes_of(assessed) > 0).mean() < 0.25
        assert ecm.assess([[30]])["risk"][0] < 5
        unguarded.append(ecm.retune(guard=False).assess([[30]])["level"][0])
        assert (codes_of(ecm.assess([[14], [30]])) == 2).all()
        assert ecm.assess([[11]]).equals(ecm.retune(guard=False).assess([[11]]))
    assert -0.12 < min(skills) < 0 < max(skills) < 0.12
    assert unguarded.count("Trusted") >= 5


@seeds
def test_09_twins_flatter_the_trusted_rows(seed):
    X, X_test, y, y_test = train_test_split(*load_dataset("wine"), random_state=seed)
    twin = X_test.apply(tuple, axis=1).isin(set(X.apply(tuple, axis=1)))
    assessed = EmpiricalConfidenceRegressor(small_forest()).fit(X, y).assess(X_test)
    mse = [by_level(assessed[rows], y_test[rows])["mse"]["Trusted"] for rows in (twin, ~twin)]
    assert 3 * mse[0] < mse[1]


@seeds
def test_09_one_bad_cell_lets_nothing_far_through(seed):
    X, y = cloud_data(seed)
    for mistake in (0, 15, 50):
        spoilt = X + mistake * (np.arange(X.size).reshape(X.shape) == 1)
        ecm = EmpiricalConfidenceRegressor(LinearRegression()).fit(spoilt, y)
        assert (codes_of(ecm.assess(FAR)) == 2).all()
        assert not mistake or codes_of(ecm.assess(spoilt[:1] + 0.1))[0] == 2


@seeds
def test_09_one_bad_cell_lets_far_queries_past_the_lessons_naive_guard(seed):
    [cell] = [c for c in nbformat.read(LESSON, 4).cells if c.source.startswith("def naive_guard")]
    names = {"ProjectionSplitter": ProjectionSplitter, "cdist": cdist}
    exec(cell.source, names)
    X, y = cloud_data(seed)
    trusted, leaks = {}, {}
    for mistake in (0, 5, 10, 15, 20, 50):
        spoilt = X + mistake * (np.arange(X.size).reshape(X.shape) == 1)
        ecm = EmpiricalConfidenceRegressor(LinearRegression(), guard=False).fit(spoilt, y)
        passed = ~names["naive_guard"](spoilt, FAR)
        leaks[mistake] = passed.any()
        trusted[mistake] = np.mean(passed & (codes_of(ecm.assess(FAR)) == 0))
    assert trusted[0] == trusted[5] == 0
    assert leaks[10]
    assert trusted[15] > 0.25
    assert min(trusted[20], trusted[50]) > 0.5


def test_09_small_rust_takes_many_beams_to_notice():
    def chances(seed):
        ecm = beam_forest(seed)
        random = np.random.default_rng(100 + seed)
        x = random.uniform(0, 10, 2000)
        assessed = ecm.assess(x[:, None])
        extra = (random.normal(true_line(x)) - assessed["prediction"])[codes_of(assessed) == 0]
        for rust, n in [(2, 20), (1, 100), (1, 20), (0.5, 200)]:
            samples = random.choice(extra, (2000, n))
            calm, rusty = ((abs(samples + each) > ecm.thresholds_[0]).mean(1) for each in (0, rust))
            yield np.mean(rusty > np.quantile(calm, 0.95, method="higher"))

    is_enough = np.array([list(chances(seed)) for seed in range(5)]) >= 0.9
    assert is_enough.sum(axis=0).tolist() == [5, 3, 0, 0]  # the lesson's own draws give 2, not 3


def test_09_the_guard_stops_the_new_combination_that_the_assessor_trusts():
    query = np.array([[4.0, 5.5]])
    ecm = EmpiricalConfidenceRegressor(LinearRegression()).fit(*lesson09.linked_data())
    assert abs(ecm.predict(query) - lesson09.linked_sag(query)) > 10 * ecm.thresholds_[0]
    assert codes_of(ecm.assess(query)) == 2
    assert codes_of(ecm.retune(guard=False).assess(query)) == 0
    assert "move together" in ecm.explain(query).sentence
