"""An ECM around a model that is already trained."""

import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from ecm_lite import EmpiricalConfidenceRegressor as ECM
from ecm_lite import recommended


@pytest.fixture(scope="module")
def rows():
    """Rows for the model, for the ECM and for a test. The noise is large where a > 1."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(900, 2)), columns=["a", "b"])
    X["town"] = pd.Categorical(random.choice(["north", "south"], 900))
    y = X["b"] + (X["town"] == "north") + random.normal(0, np.where(X["a"] > 1, 3, 0.2))
    return [(X[i : i + 300], y[i : i + 300]) for i in (0, 300, 600)]


def pipeline(X, y):
    by_name = make_column_transformer((OneHotEncoder(), ["town"]), ("passthrough", ["a", "b"]))
    return make_pipeline(by_name, LinearRegression()).fit(X, y)


def lightgbm_booster(X, y):
    lightgbm = pytest.importorskip("lightgbm")
    return lightgbm.train({"verbose": -1, "num_threads": 1}, lightgbm.Dataset(X, y), 30)


def xgboost_model(X, y):
    xgboost = pytest.importorskip("xgboost")
    return xgboost.XGBRegressor(n_estimators=20, enable_categorical=True, n_jobs=1).fit(X, y)


class Formula:
    """It has nothing but `predict`, and cannot be copied."""

    def __init__(self, X=None, y=None):
        pass

    def predict(self, X):
        return (X["b"] + (X["town"] == "north")).tolist()

    def __deepcopy__(self, memo):
        raise AssertionError("the model was copied")


@pytest.mark.parametrize("make", [ECM, recommended])
@pytest.mark.parametrize("train", [pipeline, lightgbm_booster, xgboost_model, Formula])
def test_the_model_is_untouched_and_its_large_errors_are_warned(rows, make, train):
    model, (X, y) = train(*rows[0]), rows[2]
    expected, before = list(model.predict(X)), joblib.hash(model)
    ecm = clone(make(model, prefit=True)).fit(*rows[1])
    assessed = ecm.assess(X)
    assert ecm.estimator_ is model
    assert joblib.hash(model) == before
    assert assessed["prediction"].tolist() == ecm.predict(X).tolist() == expected
    errors, warned = abs(assessed["prediction"] - y), assessed["level"] != "Trusted"
    assert errors[warned].mean() > 3 * errors[~warned].mean()
    assert pickle.loads(pickle.dumps(ecm)).assess(X).equals(assessed)
    assert "prefit=True" in repr(ecm)


def test_an_xgboost_booster_needs_no_dmatrix(rows):
    model = xgboost_model(*rows[0])
    ecm = ECM(model.get_booster(), prefit=True).fit(*rows[1])
    assert ecm.predict(rows[2][0]).tolist() == model.predict(rows[2][0]).tolist()


def test_the_rehearsed_errors_are_the_models_own(rows):
    model, (X, y) = pipeline(*rows[0]), rows[1]
    records = ECM(model, prefit=True).fit(X, y, groups=np.arange(300) // 3).rehearsal_
    assert records.errors == pytest.approx(abs(model.predict(X) - y).to_numpy()[records.row])


def test_a_trained_model_without_prefit_is_pointed_to_it(rows):
    model = pipeline(*rows[0])
    with pytest.raises(ValueError, match="prefit=True"):
        ECM(FrozenEstimator(model)).fit(*rows[1])
    with pytest.raises(TypeError, match="prefit=True"):
        ECM(Formula()).fit(*rows[1])
    with pytest.raises(ValueError, match="prefit=True"):
        ECM(model).fit(*rows[1])


def test_what_prefit_refuses(data):
    X, y = data
    with pytest.raises(NotFittedError, match="needs a trained model"):
        ECM(LinearRegression(), prefit=True).fit(X, y)
    with pytest.raises(TypeError, match="Pass a regressor"):
        ECM(LogisticRegression().fit(X, y > 0), prefit=True).fit(X, y)
    with pytest.raises(ValueError, match="one number for each row"):
        ECM(LinearRegression().fit(X, np.c_[y, y]), prefit=True).fit(X, y)
    with pytest.raises(ValueError, match=r"Leave out \['sample_weight'\]"):
        ECM(LinearRegression().fit(X, y), prefit=True).fit(X, y, sample_weight=y * 0 + 1)


def test_a_model_gets_its_own_columns_in_its_own_order(rows):
    model, (X, y) = lightgbm_booster(*rows[0]), rows[1]
    ecm = ECM(model, prefit=True).fit(X[["town", "b", "a"]].assign(answer=y), y)
    assert ecm.assess(rows[2][0]).equals(ECM(model, prefit=True).fit(X, y).assess(rows[2][0]))
    with pytest.raises(ValueError, match=r"trained with the columns \['a'\]"):
        ECM(model, prefit=True).fit(X[["town", "b"]], y)


def test_a_model_that_is_trained_again_is_refused(rows):
    model = pipeline(*rows[0])
    ecm = ECM(model, prefit=True).fit(*rows[1])
    model.fit(*rows[1])
    for call in (ecm.assess, ecm.predict, ecm.explain):
        with pytest.raises(ValueError, match="has changed since"):
            call(rows[2][0])


def test_a_model_that_draws_at_random_is_not(rows):
    class Noisy(Formula):
        random = np.random.default_rng(0)

        def predict(self, X):
            return self.random.normal(super().predict(X), 0.1)

    assert ECM(Noisy(), prefit=True).fit(*rows[1]).assess(rows[2][0])["risk"].notna().all()
