"""No one row, and no choice of units, lets nonsense be Trusted."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression, Ridge

from ecm_lite import EmpiricalConfidenceRegressor, load_dataset
from ecm_lite.course.toys import small_forest
from ecm_lite.inputs.noise import usual_spread
from ecm_lite.labels import label_errors
from ecm_lite.neighbours import NeighbourSearch


def levels(ecm, queries):
    return set(ecm.assess(queries)["level"])


def test_one_bad_cell_in_concrete():
    X, y = (each[:500] for each in load_dataset("concrete"))
    X.loc[7, "water"] = -999
    ecm = EmpiricalConfidenceRegressor(small_forest().set_params(n_estimators=3)).fit(X, y)
    assert levels(ecm, X.assign(water=600)) == levels(ecm, X.assign(water=-999)) == {"Not trusted"}


@pytest.mark.filterwarnings("ignore:.*ill-conditioned|Singular")
@settings(max_examples=5)
@given(
    row=st.integers(0, 299),
    column=st.integers(0, 2),
    power=st.integers(1, 18),
    sign=st.sampled_from([-1, 1]),
)
def test_no_single_corrupted_cell_lets_a_far_query_through(make, plain, row, column, power, sign):
    X, y = plain[0].copy(), plain[1]
    X[row, column] = sign * 10.0**power
    far = [plain[0][:20] * (np.arange(3) != j) + 10 * (np.arange(3) == j) for j in range(3)]
    assert levels(make(Ridge()).fit(X, y), np.vstack([*far, X[row]])) == {"Not trusted"}


@pytest.mark.parametrize("n_set", [1, 2, 6])
def test_a_rare_flag_does_not_stretch_the_reach(make, plain, n_set):
    X, y = plain
    flagged = np.c_[X, np.arange(300) < n_set]
    ecm = make(Ridge()).fit(flagged, y)
    assert ecm.reach_ < 1.3 * make(Ridge()).fit(X, y).reach_
    assert levels(ecm, flagged * [1, 1, 0, 0] + [0, 0, 10, 0]) == {"Not trusted"}
    assert (ecm.assess(flagged[10:] * 1.05)["level"] == "Trusted").mean() > 0.6


@pytest.mark.parametrize(
    ("usual", "other"), [(0.002, 0.2), (2000, 2e5), (0, 1e-9), (1e9, 1e9 + 99)]
)
def test_a_column_that_was_constant_and_differs_is_far(make, data, usual, other):
    X, y = data

    def beside(value):
        return np.c_[X, np.full(120, value)]

    ecm = make().fit(beside(usual), y)
    assert levels(ecm, beside(other)) == {"Not trusted"}
    assert "See: column 3 is" in ecm.explain(beside(other)[:1]).sentence
    assert "Trusted" in levels(ecm, beside(usual).astype("float32"))


def test_the_spread_ignores_two_wild_values_and_sees_a_rare_flag():
    assert usual_spread(np.r_[-4:5, 1e9, -1e9]) == 4
    assert usual_spread(np.r_[np.zeros(1000), 7, 7, 7]) == 7
    assert usual_spread(np.r_[np.full(9, 0.3), np.full(5, 0.1 + 0.2), -999]) == 0


@pytest.mark.parametrize("offset", [101_325, 1e6])
@pytest.mark.parametrize("single", ["X", "y", "both"])
def test_rounding_never_swallows_real_errors(make, plain, single, offset):
    X, y = plain
    expected = make(Ridge()).fit(X, y).thresholds_
    X = X.astype("float64" if single == "y" else "float32")
    ecm = make(Ridge()).fit(X, (y + offset).astype("float64" if single == "X" else "float32"))
    assert ecm.thresholds_ == pytest.approx(expected, abs=0.07)
    labels = label_errors(ecm.rehearsal_.errors, ecm.thresholds_)
    assert np.mean(labels > 0) == pytest.approx(0.2, abs=0.06)


@pytest.mark.parametrize("spoil", [lambda y: y + 1e13, lambda y: np.r_[1e12, y[1:]]])
def test_nor_does_a_huge_offset_or_one_wild_target(plain, spoil):
    ecm = EmpiricalConfidenceRegressor(Ridge()).fit(plain[0], spoil(plain[1]))
    assert ecm.rehearsal_.noise < 0.01


def test_near_ties_are_not_all_searched(monkeypatch):
    """An exact fit on one flag gives the other features weights of about 1e-16."""
    random, asked, candidates = np.random.default_rng(0), [], NeighbourSearch._candidates

    def counting(search, queries, width):
        asked.append(len(queries) * width)
        return candidates(search, queries, width)

    monkeypatch.setattr(NeighbourSearch, "_candidates", counting)
    work = []
    for n in (500, 2000):
        X = np.c_[random.integers(0, 2, n), random.normal(size=(n, 2))]
        EmpiricalConfidenceRegressor(LinearRegression()).fit(X, 3 * X[:, 0])
        work.append(sum(asked))
        asked.clear()
    assert work[1] < 5 * work[0]
