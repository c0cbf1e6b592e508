"""Each stage runs alone, on arrays and an ordinary regressor, and together they are the ECM."""

import numpy as np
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
    levels, risk = apply_guard(levels, risk, guard.excess(queries))
    assessed = EmpiricalConfidenceRegressor(LinearRegression()).fit(X, y).assess(queries)
    assert levels.tolist() == assessed["level"].cat.codes.tolist()
    assert risk == pytest.approx(assessed["risk"].to_numpy())
