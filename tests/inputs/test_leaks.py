"""Neither copies of a row nor the future make a rehearsal too easy."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeRegressor

from ecm_lite import EmpiricalConfidenceRegressor, ForwardSplitter, recommended
from ecm_lite.inputs.table import Table

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("splitter", [None, KFold(3, shuffle=True, random_state=0)])
@pytest.mark.parametrize("has_ids", [False, True])
def test_copies_stay_on_one_side_and_fill_no_neighbourhood(make, plain, splitter, has_ids):
    X, y = pd.DataFrame(plain[0]).add_prefix("x"), plain[1]
    clean = make(DecisionTreeRegressor(), splitter=splitter).fit(X, y)
    source = np.random.default_rng(0).permutation(900) // 3
    thrice = X.iloc[source].reset_index(drop=True)
    if has_ids:
        thrice["ref"] = range(900)
    ecm = make(DecisionTreeRegressor(), splitter=splitter).fit(thrice, y[source])
    for base, validation in ecm.rehearsal_.cuts:
        assert not set(source[base]) & set(source[validation])
    assert ecm.thresholds_[0] == pytest.approx(clean.thresholds_[0], rel=0.2)
    assert len(set(source[ecm.explain(thrice[:1]).neighbours["row"]])) == 5
    assert "600 rows repeat" in ecm.summary()


def test_rows_that_are_equal_by_chance_are_no_copies():
    X = np.random.default_rng(0).integers(0, 4, (300, 3))
    assert not Table.of(X, y=X.sum(axis=1)).is_copy.any()


@pytest.fixture
def drifting():
    """The target drifts, and the regressor can look its recent level up by the day's number."""
    random = np.random.default_rng(0)
    X = pd.DataFrame({"day": np.arange(600), "heat": random.normal(size=600)})
    return X, (X["day"] / 20 + X["heat"] + random.normal(0, 0.3, 600)).to_numpy()


DAYS = pd.date_range("2020", periods=600)


@pytest.mark.parametrize("make", [EmpiricalConfidenceRegressor, recommended])
def test_rows_in_the_order_of_time_get_the_risk_of_later_rows(make, drifting):
    X, y = drifting
    ecm = make(DecisionTreeRegressor()).fit(X.set_axis(DAYS)[:500], y[:500])
    assessed = ecm.assess(X[500:])
    ratio = np.abs(assessed["prediction"] - y[500:]).mean() / assessed["risk"].mean()
    assert 0.6 < ratio < 1.5
    assert "order of time" in ecm.summary()


@pytest.mark.parametrize(
    "dated",
    [
        lambda X: X.set_axis(DAYS),
        lambda X: X.set_axis(DAYS.to_period("D")),
        lambda X: X.set_axis(DAYS.date),
        lambda X: X.set_axis(pd.MultiIndex.from_arrays([DAYS[:200].repeat(3), [*"abc"] * 200])),
        lambda X: X.assign(when=DAYS.astype(str)),
        lambda X: X.assign(when=DAYS)[::-1],
        lambda X: X.assign(when=DAYS).iloc[np.argsort(np.arange(600) % 3, kind="stable")],
    ],
)
def test_forward_cuts_never_see_the_future(drifting, dated):
    X = dated(drifting[0])
    cuts = list(ForwardSplitter().split(X))
    assert len(cuts) == 6
    assert all(X["day"].iloc[base].max() < X["day"].iloc[later].min() for base, later in cuts)


def test_shuffled_dates_and_groups_that_span_all_time_get_the_usual_cuts(drifting):
    X, y = drifting[0].set_axis(DAYS), drifting[1]
    ecm = EmpiricalConfidenceRegressor(Ridge())
    order = np.random.default_rng(0).permutation(600)
    assert len(ecm.fit(X.iloc[order], y[order]).rehearsal_.cuts) == 28
    assert "order of time" not in ecm.fit(X, y, groups=np.arange(600) % 12).summary()
    assert "order of time" in ecm.fit(X, y, groups=np.arange(600) // 7).summary()
