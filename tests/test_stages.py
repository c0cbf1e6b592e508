"""Each stage runs alone, on arrays and an ordinary regressor, and together they are the ECM."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict

from ecm_lite import EmpiricalConfidenceRegressor
from ecm_lite.inputs.encoding import Encoder
from ecm_lite.inputs.table import Table
from ecm_lite.method import Method
from ecm_lite.rehearsal import Learner, rehearse
from ecm_lite.splitters import ProjectionSplitter, RandomSplitter


def test_rehearsed_errors_are_cross_validated_errors(data):
    X, y = data
    records = rehearse(LinearRegression(), X, y, KFold(4).split(X))
    expected = np.abs(cross_val_predict(LinearRegression(), X, y, cv=KFold(4)) - y)
    assert records.errors == pytest.approx(expected[records.row])


def test_the_method_alone_is_the_estimator_without_its_guard(data):
    X, y = data
    queries, rows = np.vstack([X + 0.2, 5 * X]), Table.of(X, y=y)
    method = Method(Learner(LinearRegression())).fit(rows)
    levels, risk = method.assess(method.describe(Table.of(queries, rows.standardiser)))
    ecm = EmpiricalConfidenceRegressor(LinearRegression(), guard=False).fit(X, y)
    assert levels.tolist() == ecm.assess(queries)["level"].cat.codes.tolist()
    assert risk.tolist() == ecm.assess(queries)["risk"].tolist()


def test_a_table_is_encoded_once(data, monkeypatch):
    sizes, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, X: sizes.append(len(X)) or encode(self, X))
    EmpiricalConfidenceRegressor(LinearRegression()).fit(*data).assess(data[0][:7])
    assert sizes == [120, 7]


@pytest.mark.parametrize("step", [1, -1])
def test_the_random_cuts_are_the_ordinary_ones_in_either_order(data, step):
    splitters = [RandomSplitter(), ProjectionSplitter()][::step]
    ecm = EmpiricalConfidenceRegressor(LinearRegression(), splitter=splitters).fit(*data)
    assert ecm.rehearsal_.is_ordinary.tolist() == [True] * 360 + [False] * 240


CUTS = [(np.arange(90), np.arange(90, 120))]


@pytest.mark.filterwarnings("ignore:A column-vector y")
@pytest.mark.parametrize("as_given", [pd.Series, list, lambda y: y[:, None]])
def test_a_stage_takes_lists_series_and_columns(data, as_given):
    X, y = data
    expected = rehearse(LinearRegression(), X, y, CUTS).errors
    assert rehearse(LinearRegression(), X.tolist(), as_given(y), CUTS).errors == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"cuts": [(np.arange(120) < 90, np.arange(120) >= 90)]}, "row positions"),
        ({"cuts": [(np.arange(90), np.arange(80, 120))]}, "both sides"),
        ({"cuts": CUTS, "k": 91}, "only 90 different rows"),
        ({"cuts": CUTS, "distance": "manhattan"}, "'auto', 'euclidean'"),
    ],
)
def test_a_stage_names_a_bad_argument(data, given, message):
    with pytest.raises(ValueError, match=message) as caught:
        rehearse(LinearRegression(), *data, **given)
    assert "The regressor failed" not in str(caught.value)
