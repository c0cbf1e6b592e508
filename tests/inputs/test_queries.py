"""Rows and columns are never mismatched, and one bad cell spoils only its own row."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PowerTransformer

from ecm_lite import audit
from ecm_lite.conformal import conformal_intervals
from ecm_lite.evaluation.measures import by_level

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def orders():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"weight": random.uniform(1, 9, 200), "boxes": random.integers(1, 5, 200)})
    X["zone"] = random.choice(["01067", "20095", "80331"], 200)
    X["express"] = random.random(200) < 0.5
    X["day"] = pd.to_datetime(random.integers(19_000, 19_300, 200), unit="D")
    return X, 3 * X["weight"] + 9 * (X["zone"] == "01067") + random.normal(size=200)


@pytest.fixture(scope="module")
def fitted(make, orders):
    steps = make_column_transformer(
        (OneHotEncoder(), ["zone", "express"]),
        (PowerTransformer("box-cox"), ["weight"]),
        ("passthrough", ["boxes"]),
    )
    X, y = orders
    return make(make_pipeline(steps, Ridge())).fit(X[:170], y[:170]), X[170:]


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X.iloc[:, ::-1],
        lambda X: X.assign(ref=[[1, 2]] * len(X), cost=np.inf),
        lambda X: X.astype(str),
        lambda X: X.astype(object),
        lambda X: X.astype({"zone": int, "express": int, "boxes": float}),
        lambda X: X.astype({"zone": "category", "boxes": "Int64", "express": "boolean"}),
        lambda X: X.assign(day=X["day"].dt.date),
    ],
)
def test_columns_are_matched_by_name_and_get_their_training_types(fitted, change):
    ecm, X = fitted
    assert_frame_equal(ecm.assess(change(X)), ecm.assess(X))
    np.testing.assert_allclose(ecm.predict(change(X)), ecm.predict(X))


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("weight", np.inf),
        ("weight", np.nan),
        ("weight", "heavy"),
        ("weight", -2.0),
        ("boxes", None),
        ("boxes", 1e300),
        ("zone", "99999"),
        ("day", "soon"),
        ("day", 7),
        ("day", "0001-01-01"),
        ("weight", [1, 2]),
    ],
)
def test_one_bad_cell_spoils_only_its_row(fitted, column, cell):
    ecm, X = fitted
    spoilt = X.astype({column: object})
    spoilt.at[175, column] = cell
    spoilt = spoilt.infer_objects()
    assessed = ecm.assess(spoilt)
    assert assessed["level"][175] == "Not trusted"
    assert_frame_equal(assessed.drop(175), ecm.assess(X).drop(175))
    assert_frame_equal(ecm.assess(spoilt.loc[[175]]), assessed.loc[[175]])
    assert f"{column} is" in ecm.explain(spoilt).reasons[175]


def test_a_broken_regressor_is_not_blamed_on_the_rows(make, data, monkeypatch):
    ecm = make(Ridge()).fit(*data)
    monkeypatch.setattr(Ridge, "predict", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        ecm.assess(data[0])


def test_values_with_the_tables_labels_in_another_order_are_refused(make, data):
    X, y = pd.DataFrame(data[0]), pd.Series(data[1])
    assessed = make().fit(X, y).assess(X)
    for action in (
        lambda: make().fit(X, y[::-1]),
        lambda: make().fit(X, y, sample_weight=y[::-1].abs()),
        lambda: make().fit(X, y, groups=(y // 1)[::-1]),
        lambda: audit(assessed, y[::-1]),
        lambda: by_level(assessed, y[::-1]),
        lambda: conformal_intervals(assessed, y[::-1], assessed),
    ):
        with pytest.raises(ValueError, match=r"another order.*\.loc\[.*\.to_numpy"):
            action()


def test_a_trained_regressor_is_refused_unless_fitting_it_again_loses_nothing(make, plain):
    X, y = plain
    trained = Ridge().fit(X, y)
    for rows in [(X[:120], y[:120]), (X[:, :2], y)]:
        with pytest.raises(ValueError, match=r"already trained.*prefit=True.*clone"):
            make(trained).fit(*rows)
    np.testing.assert_allclose(make(trained).fit(X, y).predict(X), trained.predict(X))


def catboost():
    settings = {"verbose": 0, "allow_writing_files": False, "thread_count": 1, "random_seed": 0}
    return pytest.importorskip("catboost").CatBoostRegressor(9, cat_features=["zone"], **settings)


def lightgbm():
    return pytest.importorskip("lightgbm").LGBMRegressor(n_estimators=9, verbose=-1, n_jobs=1)


def xgboost():
    settings = {"n_estimators": 9, "enable_categorical": True, "n_jobs": 1}
    return pytest.importorskip("xgboost").XGBRegressor(**settings)


@pytest.mark.slow
@pytest.mark.parametrize("prefit", [False, True])
@pytest.mark.parametrize("booster", [catboost, lightgbm, xgboost])
def test_boosting_libraries_as_their_users_call_them(make, orders, booster, prefit):
    X, y = orders[0].drop(columns="day").astype({"zone": "category"}), orders[1]
    trained = booster().fit(X, y)
    given = X.iloc[:, ::-1].assign(ref=range(200)) if prefit else X
    ecm = clone(make(trained if prefit else booster(), prefit=prefit)).fit(given, y)
    queries = X[X["zone"] != "01067"].astype({"zone": str}).iloc[:, ::-1]
    queries.iloc[0, 1] = "new"
    assessed = ecm.assess(queries)
    assert assessed["level"].iloc[0] == "Not trusted"
    expected = trained.predict(X.loc[queries.index[1:]])
    np.testing.assert_allclose(assessed["prediction"][1:], expected, rtol=1e-6)
