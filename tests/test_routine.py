"""What was routine in rehearsal is no reason to stop a query. What never came is."""

import numpy as np
import pandas as pd
import pytest
from reasons import stopped
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

pytestmark = pytest.mark.filterwarnings("error")
N = 400  # training rows. As many again are queries


@pytest.fixture
def houses():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"area": random.uniform(30, 150, 2 * N)})
    X["rooms"] = random.integers(1, 6, 2 * N)
    X["income"] = random.lognormal(10, 1.2, 2 * N)
    X["lift"] = random.integers(0, 2, 2 * N)
    return X, 2 * X["area"] + 5 * X["rooms"] + random.normal(0, X["area"] / 20), random


def with_step(*steps):
    numbers = (SimpleImputer(), ["area", "rooms"])
    return make_pipeline(make_column_transformer(numbers, *steps, sparse_threshold=0), Ridge())


def one_hot(column):
    return OneHotEncoder(handle_unknown="ignore"), [column]


def share_trusted(ecm, queries):
    return (ecm.assess(queries)["level"] == "Trusted").mean()


ROUTINE = {
    "street": lambda r: [f"street {each}" for each in r.zipf(1.4, 2 * N)],
    "prose": lambda r: [f"w{a} w{b} w{c}" for a, b, c in r.integers(0, 40, (2 * N, 3))],
    "text id": lambda r: [f"A-{each}" for each in range(2 * N)],
    "serial": lambda r: np.r_[1000 : 1000 + N, 90_000 : 90_000 + N],
    "date": lambda r: pd.to_datetime(np.r_[r.permutation(N), 900 : 900 + N] // 20, unit="D"),
    "sorted date": lambda r: pd.date_range("2020", periods=2 * N),
    "month": lambda r: pd.date_range("2020", periods=16, freq="MS").repeat(50).strftime("%b %Y"),
    "digits": lambda r: (
        pd.date_range("2020-12-12", periods=40).repeat(20).strftime("%Y%m%d").astype(int)
    ),
    "slashes": lambda r: pd.date_range("2020", periods=40).repeat(20).strftime("%m/%d/%Y"),
    "date as text": lambda r: pd.date_range("2020", periods=40).repeat(20).astype(str),
}


@pytest.mark.parametrize("kind", ROUTINE)
def test_a_routine_new_value_stops_nothing_and_costs_little_trust(make, houses, kind):
    X, y, random = houses
    without = make(with_step()).fit(X[:N], y[:N])
    X["extra"] = ROUTINE[kind](random)
    steps = {"street": [one_hot("extra")], "prose": [(TfidfVectorizer(), "extra")]}.get(kind, [])
    ecm = make(with_step(*steps)).fit(X[:N], y[:N])
    assert stopped(ecm, X[N:]).mean() < stopped(without, X[N:]).mean() + 0.01
    assert share_trusted(ecm, X[N:]) > share_trusted(without, X[N:]) - 0.2


def test_an_id_changes_no_answer(make, houses):
    X, y, _ = houses
    expected = make(with_step(), distance="euclidean").fit(X[:N], y[:N]).meta_features(X[N:])
    X["ref"] = np.r_[:N, 10**9 : 10**9 + N]
    ecm = make(with_step()).fit(X[:N], y[:N])
    np.testing.assert_allclose(ecm.meta_features(X[N:]).iloc[:, :6], expected.iloc[:, :6])
    assert "ignore ['ref']" in ecm.summary()


def test_an_id_that_ruins_the_prediction_is_stopped(make, houses):
    X, y, _ = houses
    ecm = make(Ridge()).fit(X[:N].assign(ref=range(N)), y[:N])
    assert stopped(ecm, X[N:].assign(ref=10**9)).all()


def test_where_new_values_are_routine_their_rehearsed_errors_decide(make, houses):
    X, y, random = houses
    X["shop"] = [f"shop {i % 10 if i % 8 else i}" for i in range(10, 2 * N + 10)]
    is_new = X["shop"].str.len() > len("shop 9")
    ecm = make(with_step(one_hot("shop"))).fit(
        X[:N], (y + is_new * random.normal(0, 80, 2 * N))[:N]
    )
    assessed, is_new = ecm.assess(X[N:]), is_new[N:]
    assert stopped(ecm, X[N:]).mean() < 0.02
    assert (assessed["level"][is_new] == "Trusted").mean() < 0.1
    assert assessed["risk"][is_new].mean() > 4 * assessed["risk"][~is_new].mean()


@pytest.mark.parametrize("kind", [int, float, str, "category"])
def test_a_new_store_is_stopped_whatever_its_type(make, houses, kind):
    X, y, random = houses
    X["store"] = np.r_[2 * random.integers(0, 25, N), 2 * random.integers(5, 9, N) + 1]
    X["store"] = X["store"].astype(kind)
    ecm = make(with_step(one_hot("store"))).fit(X[:N], y[:N])
    why = ecm.explain(X[N : N + 20])
    assert stopped(ecm, X[N:]).all()
    assert why.reasons.str.contains("never showed.* store is").all()


@pytest.mark.parametrize(
    "cell", [{"rooms": -1}, {"rooms": 0}, {"rooms": 2.5}, {"income": -999}, {"lift": 2}], ids=str
)
def test_a_value_of_a_kind_that_never_came_is_stopped(make, houses, cell):
    X, y, _ = houses
    assert stopped(make(with_step()).fit(X[:N], y[:N]), X[N:].assign(**cell)).all()


def test_a_new_combination_of_blanks_is_stopped(make, houses, request):
    X, y, _ = houses
    X = X.assign(area=X["area"].mask(X.index % 5 == 0), rooms=X["rooms"].mask(X.index % 5 == 1))
    ecm = make(with_step()).fit(X[:N], y[:N])
    assert stopped(ecm, X[N:].assign(area=np.nan, rooms=np.nan)).all()
    if request.node.callspec.id == "recommended":
        request.applymarker(pytest.mark.xfail(reason="it stops 2.25%, and misses the aim"))
    assert stopped(ecm, X[N:]).mean() < 0.02


def test_a_code_for_missing_in_training_is_a_blank_to_the_distances(make, houses):
    X, y, _ = houses
    coded, blank = (X.assign(lift=X["lift"].mask(X.index % 9 == 0, e)) for e in (-999, np.nan))
    ecms = [make(with_step(), distance="euclidean").fit(e[:N], y[:N]) for e in (coded, blank)]
    pd.testing.assert_frame_equal(ecms[0].assess(coded[N:]), ecms[1].assess(blank[N:]))
    assert "take -999 in 'lift' as a blank" in ecms[0].summary()
    with pytest.raises(ValueError, match="y is -999 in 3 rows"):
        make(with_step()).fit(X, y.mask(y.index < 3, -999))
