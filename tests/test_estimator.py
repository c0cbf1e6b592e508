from functools import partial

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

from ecm_lite import LEVELS, RandomSplitter
from ecm_lite import EmpiricalConfidenceRegressor as ECM
from ecm_lite.neighbours import NeighbourSearch
from ecm_lite.versioned import FORMAT


@parametrize_with_checks([ECM(LinearRegression(), splitter=RandomSplitter((3,)))])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_assess_returns_the_regressors_own_numbers_on_the_index(data):
    X, y = pd.DataFrame(data[0], index=range(500, 380, -1)), data[1]
    assessed = ECM(LinearRegression()).fit(X, y).assess(X)
    assert list(assessed) == ["prediction", "level", "risk"]
    assert assessed.index.equals(X.index)
    assert assessed["level"].dtype == pd.CategoricalDtype(LEVELS, ordered=True)
    # Copies, as the regressor gets: pandas 2 lays a copy out anew, which can change the last bit.
    bare = LinearRegression().fit(X.copy(), y).predict(X.copy())
    np.testing.assert_array_equal(assessed["prediction"], bare)


@pytest.mark.parametrize(
    "changes",
    [
        {"n_neighbors": 2},
        {"n_neighbors": 30},
        {"cutoffs": (0.5, 0.7)},
        {"assessor": "svm", "n_neighbors": 9},
        {"assessor": LogisticRegression()},
        {"guard": False},
    ],
)
def test_retune_equals_a_fresh_fit_and_refits_nothing(data, changes, monkeypatch):
    X, y = data[0].round(), data[1]  # rounded, so that neighbours tie
    queries = np.vstack([X[:, ::-1], X + 9])
    ecm = ECM(DecisionTreeRegressor(max_depth=3)).fit(X, y)
    before = ecm.assess(queries)
    fresh = clone(ecm).set_params(max_neighbors=2, **changes).fit(X, y)
    monkeypatch.setattr(DecisionTreeRegressor, "fit", None)
    assert_frame_equal(ecm.retune(**changes).assess(queries), fresh.assess(queries))
    assert not fresh.assess(queries).equals(before)
    assert_frame_equal(ecm.assess(queries), before)


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"distance": "euclidean"}, "fit a new model"), ({"n_neighbors": 31}, "max_neighbors")],
)
def test_retune_refuses_what_needs_a_refit(data, changes, message):
    with pytest.raises(ValueError, match=message):
        ECM(LinearRegression()).fit(*data).retune(**changes)


@pytest.mark.parametrize(
    ("setting", "form"),
    [
        ({"n_neighbors": 1}, "at least 2"),
        ({"n_neighbors": 2.5}, "whole number"),
        ({"cutoffs": (0.95, 0.8)}, r"\(0.80, 0.95\)"),
        ({"cutoffs": (80, 95)}, r"\(0.80, 0.95\)"),
        ({"cutoffs": 0.8}, r"\(0.80, 0.95\)"),
        ({"distance": "cosine"}, "'auto', 'euclidean'"),
        ({"assessor": "tree"}, "'forest', 'svm'"),
        ({"assessor": LogisticRegression}, r"LogisticRegression\(\)"),
        ({"splitter": 5}, r"KFold\(5\)"),
        ({"guard": "off"}, "True or False"),
        ({"meta_feature_functions": len}, r"\[\*SIX"),
        ({"estimator": LinearRegression}, r"LinearRegression\(\)"),
        ({"estimator": LogisticRegression()}, r"LinearRegression\(\)"),
    ],
)
def test_bad_parameters_are_shown_the_right_form(data, setting, form):
    with pytest.raises((ValueError, TypeError), match=form):
        ECM(**{"estimator": LinearRegression(), **setting}).fit(*data)


def test_a_failed_fit_leaves_the_earlier_one_whole(data):
    X, y = data
    ecm = ECM(LinearRegression()).fit(X, y)
    before = ecm.assess(X)
    with pytest.raises(ValueError, match="NaN"):
        ecm.fit(np.full((120, 2), np.nan), y)
    assert_frame_equal(ecm.assess(X), before)


def test_the_guard_sees_a_feature_that_has_no_weight(data):
    X = data[0]
    ecm = ECM(LinearRegression()).fit(X, 2 * X[:, 0])
    assert ecm.assess([[0, 0, 50]])["level"][0] == "Not trusted"
    assert ecm.retune(guard=False).assess([[0, 0, 50]])["level"][0] == "Trusted"
    assert "training rows. See: column 2 is 50 (usually" in ecm.explain([[0, 0, 50]]).sentence


def test_explain_names_the_neighbours_and_the_unusual(data):
    X = pd.DataFrame(data[0], index=[f"row {i}" for i in range(120)])
    ecm = ECM(LinearRegression()).fit(X, data[1])
    query = X.loc[[ecm.meta_features(X)["average_training_error"].idxmax()]]
    why = ecm.explain(query)
    assert why.neighbours["row"][0] == query.index[0]
    assert len(why.neighbours) == 5
    assert "average_training_error" in why.unusual["meta_feature"].tolist()
    assert ecm.assess(query)["level"].iloc[0] in why.sentence
    assert why.similar.iloc[1, 2:].tolist() == query.iloc[0].tolist()
    assert "how wrong the regressor was" in ecm.explain(X).sentence
    assert len(ecm.explain(X[:3]).sentence.splitlines()) == 3


def test_a_progress_bar_only_on_request(data, capsys):
    ECM(LinearRegression()).fit(*data)
    assert capsys.readouterr().err == ""
    ECM(LinearRegression(), progress=True).fit(*data)
    assert "28/28" in capsys.readouterr().err


def test_explain_searches_no_more_often_than_assess(data, monkeypatch):
    ecm, searches, find = ECM(LinearRegression()).fit(*data), [], NeighbourSearch.find
    monkeypatch.setattr(NeighbourSearch, "find", lambda *given: searches.append(1) or find(*given))
    ecm.explain(data[0][:1])
    assert len(searches) == 2  # for the neighbours, and for the guard


@pytest.mark.parametrize("splitter", [KFold(3, shuffle=True), RandomSplitter((3,), None)])
def test_a_splitter_with_no_seed_gets_the_ecms(data, splitter):
    def rows(seed):
        ecm = ECM(LinearRegression(), splitter=splitter, random_state=seed)
        return ecm.fit(*data).rehearsal_.row.tolist()

    assert rows(1) == rows(1) != rows(2)
    assert splitter.random_state is None


def test_so_does_a_splitter_inside_the_regressor(data):
    search = GridSearchCV(Ridge(), {"alpha": [1]}, cv=KFold(2, shuffle=True))
    ecm = ECM(search, splitter=KFold(2), random_state=4).fit(*data)
    assert (ecm.estimator_.cv.random_state, search.cv.random_state) == (4, None)


def test_explain_looks_through_a_partial(data):
    def kth_distance(near, k):
        """How far away one neighbour is."""
        return near.distances[:, k]

    ecm = ECM(LinearRegression(), meta_feature_functions=[partial(kth_distance, k=2)], guard=False)
    X = data[0]
    why = ecm.fit(X, (X**2).sum(axis=1) ** 2).explain([[9, 9, 9]])  # far rows have large errors
    assert "how far away one neighbour is" in why.sentence
    assert why.unusual["meta_feature"].tolist() == ["kth_distance"]


def test_a_pickle_carries_its_format_and_a_later_format_is_refused(data):
    state = ECM(LinearRegression()).fit(*data).__getstate__()
    assert state["_format"] == FORMAT
    with pytest.raises(ValueError, match="Upgrade ecm-lite"):
        ECM(None).__setstate__(state | {"_format": FORMAT + 1})
