"""Each stage runs alone, on arrays and an ordinary regressor, and together they are the ECM."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict

from ecm_lite import EmpiricalConfidenceRegressor
from ecm_lite.assessor import fit_assessor, predict_levels
from ecm_lite.guard import Guard, apply_guard, find_reach
from ecm_lite.labels import error_thresholds, label_errors
from ecm_lite.meta_features import meta_feature_table
from ecm_lite.rehearsal import TrainedModel, rehearse
from ecm_lite.splitters import draw_cuts


def test_rehearsed_errors_are_cross_validated_errors(data):
    X, y = data
    records = rehearse(LinearRegression(), X, y, KFold(4).split(X))
    expected = np.abs(cross_val_predict(LinearRegression(), X, y, cv=KFold(4)) - y)
    assert records.errors == pytest.approx(expected[records.row])


def test_the_stages_joined_by_hand_are_the_estimator(data):
    X, y = data
    queries = np.vstack([X + 0.2, 5 * X])
    records = rehearse(LinearRegression(), X, y, *draw_cuts(None, X))
    labels = label_errors(records.errors, error_thresholds(records.errors))
    assessor = fit_assessor(meta_feature_table(records.near), labels)
    near, _ = TrainedModel(LinearRegression(), X, y).describe(queries)
    guard = Guard(X, find_reach(records.remoteness, records.row))
    levels, risk = predict_levels(assessor, meta_feature_table(near))
    excess, _ = guard.inspect(queries)
    levels, risk = apply_guard(levels, risk, excess)
    assessed = EmpiricalConfidenceRegressor(LinearRegression()).fit(X, y).assess(queries)
    assert levels.tolist() == assessed["level"].cat.codes.tolist()
    assert risk == pytest.approx(assessed["risk"].to_numpy())


CUTS = [(np.arange(90), np.arange(90, 120))]


@pytest.mark.filterwarnings("ignore:A column-vector y")
@pytest.mark.parametrize("as_given", [pd.Series, list, lambda y: y[:, None]])
def test_a_stage_takes_lists_series_and_columns(data, as_given):
    X, y = data
    expected = rehearse(LinearRegression(), X, y, CUTS).errors
    assert rehearse(LinearRegression(), X.tolist(), as_given(y), CUTS).errors == pytest.approx(
        expected
    )
    assert TrainedModel(LinearRegression(), X, as_given(y)).describe(X)[0].targets.shape == (120, 5)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"cuts": [(np.arange(120) < 90, np.arange(120) >= 90)]}, "row positions"),
        ({"cuts": draw_cuts(None, np.arange(120.0)[:, None])}, "row positions"),
        ({"cuts": [(np.arange(90), np.arange(80, 120))]}, "both sides"),
        ({"cuts": CUTS, "k": 91}, "only 90 rows"),
        ({"cuts": CUTS, "distance": "manhattan"}, "'auto', 'euclidean'"),
    ],
)
def test_a_stage_names_a_bad_argument(data, given, message):
    with pytest.raises(ValueError, match=message) as caught:
        rehearse(LinearRegression(), *data, **given)
    assert "The regressor failed" not in str(caught.value)
