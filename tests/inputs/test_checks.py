"""What users bring to the estimator, for the default and for `recommended`."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, KFold, RepeatedKFold, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor


@pytest.fixture
def frame(data):
    X = pd.DataFrame(data[0], columns=["a", "b", "c"])
    return X.assign(town=np.resize(["Aix", "Bath", "Cork"], 120)), data[1]


def by_name(**encoder):
    columns = make_column_transformer((OneHotEncoder(**encoder), ["town"]), ("passthrough", ["a"]))
    return make_pipeline(columns, LinearRegression())


@pytest.mark.parametrize("dtype", ["object", "string", "category"])
def test_text_columns_and_an_unseen_category(make, frame, dtype):
    X, y = frame[0].astype({"town": dtype}), frame[1]
    X = X.assign(flag=X["a"] > 0, day=pd.date_range("2020-01-01", periods=120, tz="UTC"))
    pipeline = by_name(handle_unknown="ignore")
    ecm = make(pipeline).fit(X, y)
    np.testing.assert_array_equal(ecm.predict(X), pipeline.fit(X, y).predict(X))
    assert "Trusted" in set(ecm.assess(X)["level"])
    new = X[:3].assign(town="Oslo")
    assert set(ecm.assess(new)["level"]) == {"Not trusted"}
    assert ecm.meta_features(new).iloc[:, 0].min() > ecm.meta_features(X).iloc[:, 0].max()
    assert "See: town is" in ecm.explain(new[:1]).sentence


@pytest.mark.parametrize("regressor", [LinearRegression(), by_name()])
def test_a_regressor_that_trips_over_text_gets_the_cure(make, frame, regressor):
    X, y = frame
    X.loc[0, "town"] = "Oslo"
    with pytest.raises(ValueError, match="handle_unknown='ignore'"):
        make(regressor).fit(X, y)


@pytest.mark.parametrize(
    "regressor", [make_pipeline(SimpleImputer(), LinearRegression()), DecisionTreeRegressor()]
)
def test_nan_works_if_the_regressor_does(make, data, regressor):
    X, y = data
    X[::4, 0] = np.nan
    ecm = make(regressor).fit(X, y)
    assert np.isfinite(ecm.meta_features(X)).all(axis=None)
    assert ecm.assess(X[::4]).equals(ecm.retune(guard=False).assess(X[::4]))  # none is stopped
    assert ecm.assess([[0, np.nan, 0]])["level"][0] == "Not trusted"  # never missing in training


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X, y: (X, np.r_[np.nan, y[1:]]), "NaN or infinity in 1 rows"),
        (lambda X, y: (X, np.r_[np.inf, y[1:]]), "NaN or infinity"),
        (lambda X, y: (X, pd.Series([None, *range(119)], dtype="Int64")), "NaN or infinity"),
        (lambda X, y: (X, np.c_[y, y]), "one target"),
        (lambda X, y: (X, ["high"] * 120), "must hold numbers"),
        (lambda X, y: (X, y[1:]), "120 rows but y has 119"),
        (lambda X, y: (X * np.inf, y), "infinity in the columns"),
        (lambda X, y: (X[:4], y[:4]), "at least 10 rows"),
        (lambda X, y: (csr_array(X), y), "Sparse X is not supported"),
        (lambda X, y: (pd.DataFrame(X).astype("Sparse[float]"), y), "Sparse X is not supported"),
    ],
)
def test_bad_data_is_named(make, data, spoil, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make().fit(*spoil(*data))


class ColumnRegressor(LinearRegression):
    def predict(self, X):
        return super().predict(X).reshape(-1, 1)


@pytest.mark.filterwarnings("ignore:A column-vector y")
def test_columns_of_shape_n_by_1_are_flattened(make, data):
    X, y = data
    assert_frame_equal(
        make(ColumnRegressor()).fit(X, y[:, None]).assess(X), make().fit(X, y).assess(X)
    )


def test_identical_rows(make):
    random = np.random.default_rng(0)
    X = np.repeat(random.normal(1000, 1, size=(15, 20)), 6, axis=0)
    table = make(DecisionTreeRegressor()).fit(X, random.normal(size=90)).meta_features(X)
    assert np.isfinite(table).all(axis=None)
    assert not table["average_distance"].any()


@pytest.mark.parametrize(
    "case",
    [
        lambda X: (X, np.full(len(X), 0.1)),
        lambda X: (X, np.zeros(len(X))),
        lambda X: (np.c_[X, np.ones(len(X))], X @ [1e3, -2, 0.3] + 7),
        lambda X: (X.astype("float32"), X.astype("float32") @ np.float32([1, -2, 0.3])),
    ],
    ids=["constant", "zero", "exact with a constant column", "exact in float32"],
)
def test_rounding_noise_is_not_ranked(make, data, case):
    X, y = case(data[0])
    assert set(make().fit(X, y).assess((X[1:] + X[:-1]) / 2)["level"]) == {"Trusted"}


class OffByOne(LinearRegression):
    def predict(self, X):
        return super().predict(X) + 1


def test_equal_errors_and_features_that_never_vary(make, data):
    X, y = data
    unguarded = make(OffByOne(), guard=False)  # the guard looks at rows, and not at errors
    assert set(unguarded.fit(X, X[:, 0]).assess(X)["level"]) == {"Trusted"}
    assert np.isfinite(make().fit(0 * X, y).assess(X)["risk"]).all()


@pytest.mark.parametrize("n_rows", [10, 19])
def test_few_rows_fit_and_the_summary_says_so(make, data, n_rows):
    X, y = data[0][:n_rows], data[1][:n_rows]
    ecm = make(splitter=None).fit(X, y)
    assert ecm.assess(X)["level"].notna().all()
    assert f"Only {n_rows} rows" in ecm.summary()
    with pytest.raises(ValueError, match=r"smallest base has only .* at least \d+ rows"):
        make(n_neighbors=n_rows - 1).fit(X, y)


def test_settings_at_the_edge(make, data):
    for settings in ({"n_neighbors": 1}, {"cutoffs": (0.95, 0.8)}, {"cutoffs": (80, 95)}):
        with pytest.raises(ValueError, match=r"at least 2|\(0.80, 0.95\)"):
            make(**settings).fit(*data)
    levels = make(cutoffs=(0.7, 0.7)).fit(*data).assess(data[0] + 0.1)["level"]
    assert set(levels) == {"Trusted", "Not trusted"}


def test_the_targets_units_do_not_matter(make, data):
    X, y = data
    plain, scaled = (make().fit(X, y * factor).assess(X + 0.1)["level"] for factor in (1, 1000))
    assert plain.equals(scaled)


def test_no_group_is_on_both_sides_of_a_cut(make, data):
    groups = np.array([f"patient {i % 12}" for i in range(120)])
    records = make(splitter=None).fit(*data, groups=groups).rehearsal_
    for cut in range(28):
        held = groups[records.row[records.cut == cut]]
        assert len(held) == np.isin(groups, held).sum() > 0


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_a_splitter_that_ignores_groups_is_refused(make, data):
    with pytest.raises(ValueError, match="both sides"):
        make(splitter=KFold(3)).fit(*data, groups=np.arange(120) % 12)


@pytest.mark.parametrize(
    ("splitter", "rows"),
    [
        (TimeSeriesSplit(3), range(30, 120)),
        (RepeatedKFold(n_splits=2, n_repeats=2), [*range(120)] * 2),
        (KFold(4, shuffle=True), range(120)),
    ],
)
def test_a_users_splitter_is_drawn_once_and_nothing_is_added(make, data, splitter, rows):
    X, y = data
    records = make(splitter=splitter).fit(X, y).rehearsal_
    assert sorted(records.row) == sorted(rows)
    np.testing.assert_allclose(records.near.query, ((X - X.mean(0)) / X.std(0))[records.row])


def test_sample_weight_is_sliced_and_passed_on(make, data):
    X = data[0]
    spoilt = np.arange(120) % 10 == 0
    weights = pd.Series(np.where(spoilt, 1e-15, 1), index=range(120, 0, -1))
    records = make().fit(X, X[:, 0] + 99 * spoilt, sample_weight=weights).rehearsal_
    np.testing.assert_allclose(records.errors, 99 * spoilt[records.row], atol=1e-9)
    with pytest.raises(ValueError, match="sample_weight"):
        make(make_pipeline(LinearRegression())).fit(*data, sample_weight=weights)


@pytest.mark.parametrize("wrap", [lambda frozen: frozen, make_pipeline])
def test_a_frozen_regressor_is_refused(make, data, wrap):
    with pytest.raises(ValueError, match="ignores fit"):
        make(wrap(FrozenEstimator(LinearRegression().fit(*data)))).fit(*data)


def test_index_labels_and_wrong_columns(make, data):
    index = np.random.default_rng(0).permutation(120) // 2
    X, y = pd.DataFrame(data[0], index, ["a", "b", "c"]), pd.Series(data[1], index)
    ecm = make().fit(X, y)
    assert_frame_equal(ecm.assess(X), make().fit(*data).assess(data[0]).set_axis(index))
    with pytest.raises(ValueError, match=r"lacks the columns \['c'\]"):
        ecm.assess(X[["a", "b"]])


def test_the_same_seed_gives_the_same_results(make, data):
    X, y = data
    ecm, queries = make(ExtraTreeRegressor(max_depth=4)), X + 0.1
    expected = ecm.fit(X, y).assess(queries)
    search = GridSearchCV(
        clone(ecm), {"n_neighbors": [5]}, cv=[(np.arange(90), np.arange(90, 120))]
    )
    for twin in (
        pickle.loads(pickle.dumps(ecm)),
        clone(ecm).set_params(n_jobs=2).fit(X, y),
        search.fit(X, y).best_estimator_,
        ecm.fit(X[:50, :2], -y[:50]).fit(X, y),
    ):
        assert_frame_equal(twin.assess(queries), expected)
    one_by_one = [ecm.assess(queries[[i]]) for i in range(10)]
    assert_frame_equal(pd.concat(one_by_one, ignore_index=True), expected[:10])


@pytest.mark.slow
def test_50000_rows_need_no_square_array(make):
    random = np.random.default_rng(0)
    X = np.c_[random.normal(size=50_000), random.integers(0, 3, 50_000)]
    X[:25_000] = 0  # a huge tie, the worst case for the neighbour search
    ecm = make(splitter=KFold(2, shuffle=True, random_state=0))
    tracemalloc.start()
    ecm.fit(X, X[:, 0] ** 2).assess(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 25_000**2  # less than one byte for each pair of rows in a cut
