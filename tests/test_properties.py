from decimal import Decimal

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from ecm_lite import EmpiricalConfidenceRegressor, ProjectionSplitter, RandomSplitter
from ecm_lite.labels import error_thresholds, label_errors
from ecm_lite.wording import plain

factors = st.floats(-6, 6).map(lambda power: 10**power)


@st.composite
def tables(draw, least_rows=10):
    """Small tables, some rounded so that rows repeat and distances tie."""
    random = np.random.default_rng(draw(st.integers(0, 10_000)))
    shape = draw(st.integers(least_rows, 80)), draw(st.integers(1, 4))
    X = (2 * random.normal(size=shape)).round(draw(st.sampled_from([0, 8])))
    return X, X[:, 0] ** 2 + X.sum(axis=1) + random.normal(size=len(X))


@given(tables(), factors)
def test_meta_features_are_finite_and_not_negative(table, reach):
    X, y = table
    splitters = [RandomSplitter((2,)), ProjectionSplitter((1,))]
    ecm = EmpiricalConfidenceRegressor(LinearRegression(), 4, splitter=splitters).fit(X, y)
    values = ecm.meta_features(np.vstack([X, X * reach])).to_numpy()
    assert np.isfinite(values).all()
    assert (values >= 0).all()


@settings(max_examples=6)
@given(tables(least_rows=40), st.floats(1e-3, 1e3), st.floats(-100, 100), factors)
def test_units_do_not_change_the_levels(make, table, x_factor, offset, y_factor):
    X, y = table
    queries = X + 0.5

    def levels(offset, x_factor, y_factor, **settings):
        known, asked = (np.c_[(e[:, 0] + offset) * x_factor, e[:, 1:]] for e in (X, queries))
        return make(**settings).fit(known, y * y_factor).assess(asked)["level"]

    assert levels(offset, x_factor, y_factor, guard=False).equals(levels(0, 1, 1, guard=False))
    # The guard knows signs and whole numbers, so it keeps its answers only if those stay.
    factor = x_factor if (X % 1).any() else 1
    assert levels(0, factor, y_factor).equals(levels(0, 1, 1))


@given(
    st.lists(st.floats(0, 1e6), min_size=1),
    st.lists(st.floats(0.01, 1), min_size=3, max_size=3).map(sorted),
)
def test_raising_a_cutoff_never_makes_a_label_worse(errors, shares):
    low, middle, high = shares
    pairs = [(low, middle), (low, high), (middle, high)]
    labels = [label_errors(errors, error_thresholds(errors, pair)) for pair in pairs]
    assert (np.diff(labels, axis=0) <= 0).all()


@given(tables(), st.sampled_from([RandomSplitter(), ProjectionSplitter()]), st.integers(2, 100))
def test_every_cut_is_disjoint_and_whole(table, splitter, n_groups):
    X = table[0]
    groups = np.arange(len(X)) ** 2 % n_groups
    for base, validation in splitter.split(X, groups=groups):
        assert sorted([*base, *validation]) == list(range(len(X)))
        assert len(base) and len(validation)
        assert not set(groups[base]) & set(groups[validation])


@settings(max_examples=3)
@given(tables(least_rows=40))
def test_the_container_and_the_number_type_do_not_change_the_levels(make, table):
    X, y = (np.round(64 * each) for each in table)  # whole numbers, which every type holds exactly
    ecm = make(
        make_pipeline(FunctionTransformer(lambda rows: np.asarray(rows, float)), LinearRegression())
    )
    expected = ecm.fit(X, y).assess(X + 7)["level"]
    for convert in (
        lambda rows: rows.astype(int).tolist(),
        lambda rows: np.asfortranarray(rows, "float32"),
        lambda rows: pd.DataFrame(rows).astype("Int64"),
        lambda rows: pd.DataFrame(rows).map(Decimal),
    ):
        assert ecm.fit(convert(X), y.tolist()).assess(convert(X + 7))["level"].equals(expected)


@settings(max_examples=3)
@given(tables(least_rows=40))
def test_the_order_of_the_splitters_does_not_matter(make, table):
    splitters = [RandomSplitter((3,)), ProjectionSplitter((1,), 3)]
    one, other = (make(splitter=splitters[::step]).fit(*table) for step in (1, -1))
    assert one.assess(table[0] + 0.5).equals(other.assess(table[0] + 0.5))


@settings(max_examples=3)
@given(tables(), factors)
def test_assess_predict_and_explain_agree(make, table, stretch):
    ecm, queries = make().fit(*table), table[0][:6] * stretch
    assessed = ecm.assess(queries)
    assert assessed["prediction"].tolist() == ecm.predict(queries).tolist()
    for line, row in zip(ecm.explain(queries).sentence.split("\n"), assessed.values, strict=True):
        assert line.startswith(f"The prediction {plain(row[0])} is {row[1]}")
