"""Levels follow their cut-offs, and each word has one meaning."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression

from ecm_lite import EmpiricalConfidenceRegressor, RandomSplitter, rehearsal
from ecm_lite.assessor import ErrorForest
from ecm_lite.risk_assessor import RiskAssessor

shares = st.floats(0.01, 1)


def noisy(seed, n):
    """A positive target, whose noise grows with the second feature."""
    random = np.random.default_rng(seed)
    X = random.uniform(-2, 2, size=(n, 2))
    return X, 50 + 10 * X.sum(axis=1) + random.normal(size=n) * np.exp(X[:, 1])


@pytest.fixture(scope="module")
def ecm(make):
    return make().fit(*noisy(0, 400))


@settings(max_examples=6)
@given(
    st.integers(0, 999),
    st.integers(20, 90),
    st.sampled_from([0, 8]),
    st.lists(shares, min_size=4, max_size=4),
)
def test_stricter_is_never_better_and_only_the_first_decides_trusted(make, seed, n, digits, drawn):
    X, y = (each.round(digits) for each in noisy(seed, n))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("warnings.warn", lambda *given, **more: None)  # rounded rows repeat
        fitted = make().fit(X, y)
    queries, (a, b, c, d) = 1.2 * noisy(seed + 1, 60)[0], sorted(drawn)
    pairs = [(a, a), (a, b), (a, d), (b, d), (c, d), (d, d)]
    levels = np.array([fitted.retune(cutoffs=e).assess(queries)["level"].cat.codes for e in pairs])
    assert (np.diff(levels, axis=0) <= 0).all()
    assert ((levels[:3] == 0) == (levels[0] == 0)).all()


@pytest.mark.parametrize(
    "change",
    [{"cutoffs": (0.5, 0.9)}, {"tolerance": (1, 3)}, {"tolerance": ("5%", "9%")}, {"guard": False}],
)
def test_new_thresholds_train_nothing_and_equal_a_fresh_fit(ecm, change, monkeypatch):
    queries = 1.3 * noisy(1, 200)[0]
    before, fresh = ecm.assess(queries), clone(ecm).set_params(**change).fit(*noisy(0, 400))
    for kind in (ErrorForest, RiskAssessor):
        monkeypatch.setattr(kind, "fit", None)
    assert ecm.retune(**change).assess(queries).equals(fresh.assess(queries))
    assert ecm.assess(queries).equals(before)


@pytest.mark.parametrize(
    "change", [{}, {"cutoffs": (0.5, 0.9)}, {"tolerance": (1, 3)}, {"tolerance": ("2%", "6%")}]
)
def test_trusted_keeps_its_promise(ecm, change):
    (X, y), ecm = noisy(1, 3000), ecm.retune(**change)
    assessed = ecm.assess(X)
    errors = np.abs(assessed["prediction"] - y)
    if "%" in str(change):
        errors /= assessed["prediction"]
    is_trusted = assessed["level"] == "Trusted"
    assert 0.1 < is_trusted.mean() < 0.9
    assert (errors[is_trusted] <= ecm.thresholds_[0]).mean() >= 0.75


@pytest.mark.parametrize(
    "assessor",
    ["forest", "svm", RandomForestClassifier(20), LogisticRegression(), ExtraTreesRegressor(9)],
)
def test_the_risk_is_the_expected_error_with_any_assessor(assessor):
    X, y = noisy(1, 2000)
    ecm = EmpiricalConfidenceRegressor(
        LinearRegression(), assessor=assessor, splitter=RandomSplitter((3,))
    )
    assessed = ecm.fit(noisy(0, 600)[0], 1000 * noisy(0, 600)[1]).assess(X)
    errors = np.abs(assessed["prediction"] - 1000 * y)
    assert assessed["risk"].mean() == pytest.approx(errors.mean(), rel=0.2)
    assert assessed["risk"].corr(errors) > 0.2
    assert not assessed.attrs


def test_the_summary_has_the_models_own_figures(ecm):
    assert f"no more than {ecm.thresholds_[0]:.3g} (the 80% cut-off)" in ecm.summary()
    assert "no more than 2; " in ecm.retune(tolerance=(2, 5)).summary()
    assert "more than 30% of the prediction" in ecm.retune(tolerance=("15%", "30 %")).summary()
    assert "promises no share" in ecm.retune(assessor="svm").summary()


def test_new_cutoffs_replace_a_tolerance(ecm):
    again = ecm.retune(tolerance=(2, 5)).retune(cutoffs=(0.8, 0.95))
    assert again.thresholds_.tolist() == ecm.thresholds_.tolist()


@pytest.mark.parametrize(
    "bad", [2, "15%", (5, 2), (0, 1), (2, "30%"), ("2", "5"), (1, 2, 3), (np.nan, 1), (None, 1)]
)
def test_a_bad_tolerance_is_shown_the_right_form(ecm, bad):
    with pytest.raises(ValueError, match=r"\(2.0, 5.0\) in the target's units"):
        ecm.retune(tolerance=bad)


def test_a_large_table_gives_a_sample_of_every_cut(monkeypatch):
    X, y = noisy(0, 400)
    whole = EmpiricalConfidenceRegressor(LinearRegression()).fit(X, y).rehearsal_
    monkeypatch.setattr(rehearsal, "MAX_RECORDS", 500)
    sample = EmpiricalConfidenceRegressor(LinearRegression()).fit(X, y).rehearsal_
    assert 470 < len(sample.errors) <= 500
    assert set(sample.cut) == set(whole.cut)
    error_of = dict(zip(zip(whole.cut, whole.row, strict=True), whole.errors, strict=True))
    expected = [error_of[each] for each in zip(sample.cut, sample.row, strict=True)]
    assert sample.errors == pytest.approx(expected)


def test_a_warning_that_comes_from_a_strict_tolerance_says_so(make):
    random = np.random.default_rng(0)
    X = random.uniform(0, 10, (300, 1))
    ecm = make(tolerance=("15%", "30%")).fit(X, X[:, 0] + random.normal(0, 0.3, 300))
    why = ecm.explain(np.array([[0.3], [9]]))
    small, large = why.sentence.splitlines()
    assert f"is Not trusted: its thresholds are {0.15 * ecm.predict([[0.3]])[0]:.3g} and" in small
    assert "is Trusted: the most similar training rows have targets from" in large
    assert why.causes.empty
