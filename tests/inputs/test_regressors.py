"""An ECM accepts what the bare regressor accepts, and leaves things as it found them."""

from datetime import date, timedelta
from decimal import Decimal

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from pandas.testing import assert_frame_equal
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, PredefinedSplit
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_info, threadpool_limits

from ecm_lite.wording import plain

pytestmark = pytest.mark.filterwarnings("error", "ignore:Only .* rehearsed errors")
NAMES = ["a", "b", "c"]


def needs(library):
    return pytest.importorskip(library, reason="it is in the integration group")


def test_polars(make, data):
    pl, (X, y) = needs("polars"), data
    columns = dict(zip(NAMES, X.T, strict=True)) | {"town": ["Aix", "Bath", None] * 40}
    encode = make_column_transformer((OneHotEncoder(), ["town"]), remainder="passthrough")
    ecm, frame = make(make_pipeline(encode, Ridge())), pl.DataFrame(columns)
    expected = clone(ecm).fit(pd.DataFrame(columns), y).assess(pd.DataFrame(columns))
    ecm.fit(frame, pl.Series(y), groups=pl.Series(range(120)))
    assert_frame_equal(ecm.assess(frame), expected)
    assert_frame_equal(ecm.assess(frame.select("b", "a", "c", "town", ref=1)), expected)
    assert len(ecm.explain(frame.with_columns(a=pl.col("a") * 9)).reasons) == 120
    with pytest.raises(TypeError, match=r"X\.collect"):
        ecm.assess(frame.lazy())


def test_decimals_and_dates_are_measured(make, data):
    X, y = pd.DataFrame(data[0].round(3), columns=NAMES), data[1]
    X["day"] = pd.to_datetime("2020-01-01") + pd.to_timedelta(np.arange(120) ** 2 % 97, "D")
    days = [date(2020, 1, 1) + timedelta(n**2 % 97) for n in range(120)]
    objects = X.assign(a=[Decimal(str(each)) for each in X["a"]], day=days)
    ecm = make(make_pipeline(make_column_transformer((StandardScaler(), NAMES)), Ridge()))
    expected = clone(ecm).fit(X, y).assess(X)
    assert_frame_equal(ecm.fit(objects, [Decimal(each) for each in y]).assess(objects), expected)


@pytest.mark.parametrize("dtype", ["Int64", "Float64", "boolean"])
def test_nullable_columns(make, data, dtype):
    X = pd.DataFrame(data[0], columns=NAMES).assign(c=[0, 1, np.nan] * 40)
    ecm, nullable = make(DecisionTreeRegressor(max_depth=3)), X.astype({"c": dtype})
    expected = clone(ecm).fit(X, data[1]).assess(X)
    assert_frame_equal(ecm.fit(nullable, data[1]).assess(nullable), expected)


@pytest.mark.parametrize("container", [np.array, pd.DataFrame])
def test_steps_that_work_in_place(make, data, container):
    X, y = container(data[0] * 3 + 7), data[1].copy()

    def fitted(copy):
        return make(make_pipeline(StandardScaler(copy=copy), Ridge(copy_X=copy))).fit(X, y)

    expected, ecm = fitted(True).assess(X), fitted(False)
    assert_frame_equal(ecm.assess(X), expected)
    assert f" {plain(ecm.predict(X)[0])} " in ecm.explain(X[:1]).sentence
    np.testing.assert_array_equal(np.c_[X, y], np.c_[data[0] * 3 + 7, data[1]])


def test_a_users_distance_sees_the_users_columns(make, data):
    X, y = data
    X[::9, 2] = np.nan
    ecm = make(DecisionTreeRegressor(), distance=lambda A, B: cdist(A * [1, 2, 3], B * [1, 2, 3]))
    points = np.nan_to_num(StandardScaler().fit_transform(X)) * [1, 2, 3]
    expected = np.sort(cdist(points, points))[:, :5].mean(axis=1)
    np.testing.assert_allclose(ecm.fit(X, y).meta_features(X)["average_distance"], expected)


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")  # LightGBM, on arrays
@pytest.mark.parametrize("library", ["xgboost", "lightgbm", "sklearn"])
def test_a_validation_set_is_passed_whole(make, data, library):
    X, y = data
    X2, y2, weights = X + 0.1, y + 0.1, np.linspace(1, 2, 120)  # as many rows as X
    if library == "xgboost":
        regressor = needs(library).XGBRegressor(n_estimators=5, early_stopping_rounds=2)
        given = {"eval_set": [(X2, y2)], "verbose": False}
    elif library == "lightgbm":
        regressor = needs(library).LGBMRegressor(n_estimators=5, verbose=-1, n_jobs=1)
        given = {"eval_X": X2, "eval_y": y2}
    else:
        pytest.importorskip("sklearn", minversion="1.7")  # which added X_val
        regressor = HistGradientBoostingRegressor(max_iter=5, early_stopping=True)
        given = {"X_val": X2, "y_val": y2}
    ecm = make(regressor).fit(X, y, sample_weight=weights.tolist(), **given)
    bare = clone(regressor).fit(X, y, sample_weight=weights, **given)
    np.testing.assert_array_equal(ecm.assess(X2)["prediction"], bare.predict(X2))


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("wrap", [lambda search: search, make_pipeline])
def test_groups_reach_an_inner_search(make, data, wrap, routing):
    search = wrap(GridSearchCV(Ridge(), {"alpha": [1]}, cv=GroupKFold(2)))
    with sklearn.config_context(enable_metadata_routing=routing):
        ecm = make(search, splitter=GroupKFold(2)).fit(*data, groups=np.arange(120) % 12)
    np.testing.assert_allclose(ecm.predict(data[0]), Ridge().fit(*data).predict(data[0]))


@pytest.mark.parametrize("asked", [True, "trust"])
@pytest.mark.parametrize("inside", [False, True])
def test_metadata_routing(make, data, inside, asked):
    X, spoilt = data[0], np.arange(120) % 10 == 0
    with sklearn.config_context(enable_metadata_routing=True):
        line = LinearRegression().set_fit_request(sample_weight=asked)
        model = make(make_pipeline(line)) if inside else make_pipeline(make(line))
        weights = {"sample_weight" if asked is True else asked: np.where(spoilt, 1e-15, 1)}
        model.fit(X, X[:, 0] + 99 * spoilt, groups=np.arange(120) // 2, **weights)
    records = (model if inside else model[-1]).rehearsal_
    np.testing.assert_allclose(records.errors, 99 * spoilt[records.row], atol=1e-9)


def test_thread_settings_are_left_as_found(make, data):
    X = np.tile(data[0], 7) + np.arange(21) * data[0][:, :1] ** 2  # wide enough for brute force
    with threadpool_limits(2), joblib.parallel_config(backend="threading"):
        before = threadpool_info()
        make(Ridge(), n_jobs=4).fit(X, data[1])
        assert threadpool_info() == before


def test_a_failure_on_one_cut_says_so(make, data):
    with pytest.raises(
        ValueError, match=r"n_neighbors[\s\S]*a rehearsal, .* on 60 rows. Bring more"
    ):
        make(KNeighborsRegressor(100), splitter=KFold(2)).fit(*data)


def test_a_regressor_that_fails_on_all_the_rows_is_not_told_to_bring_more(make, data):
    with pytest.raises(ValueError, match="alpha") as caught:
        make(Ridge(alpha=-1)).fit(*data)
    assert "more rows" not in str(caught.value)


def test_rows_with_no_weight_count_for_nothing(make, data):
    X, y = pd.DataFrame(data[0], range(500, 620)), data[1]
    good = np.arange(120) % 4 > 0
    X[~good] *= 50
    weighted = make().fit(X, np.where(good, y, 99), sample_weight=1.0 * good)
    alone = make().fit(X[good], y[good], sample_weight=np.ones(90))
    queries = X[good] + 0.1
    assert_frame_equal(weighted.assess(queries), alone.assess(queries))
    assert_frame_equal(weighted.explain(queries).neighbours, alone.explain(queries).neighbours)
    assert good[weighted.rehearsal_.row].all()
    with pytest.raises(ValueError, match="Every sample_weight is zero"):
        make().fit(X, y, sample_weight=np.zeros(120))


def test_a_splitter_of_fixed_positions_still_works_with_zero_weights(make, data):
    (X, y), fold = data, np.arange(120) // 30
    good = (np.arange(120) % 4 > 0) & (fold != 1)
    weighted = make(splitter=PredefinedSplit(fold)).fit(X, y, sample_weight=1.0 * good)
    alone = make(splitter=PredefinedSplit(fold[good])).fit(X[good], y[good])
    assert weighted.rehearsal_.errors == pytest.approx(alone.rehearsal_.errors)


def test_weights_that_the_regressor_declines_do_not_reach_it(make, data):
    with sklearn.config_context(enable_metadata_routing=True):
        line = LinearRegression().set_fit_request(sample_weight=False)
        ecm = make(line).fit(*data, sample_weight=np.arange(120.0))
    assert_frame_equal(ecm.assess(data[0]), make().fit(*data).assess(data[0]))


def test_transformers_set_to_give_data_frames_change_nothing(make, data):
    ecm = make(make_pipeline(StandardScaler(), Ridge()))
    expected = clone(ecm).fit(*data).assess(data[0] + 0.1)
    with sklearn.config_context(transform_output="pandas"):
        assert ecm.fit(*data).assess(data[0] + 0.1)["level"].equals(expected["level"])
