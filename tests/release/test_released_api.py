"""A program written against docs/api.md at d8fbd9e. Add to it, but never edit it to pass."""

import importlib

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeRegressor

import ecm_lite
from ecm_lite import meta_features as m
from ecm_lite.assessor import apply_guard, fit_assessor, predict_levels
from ecm_lite.conformal import conformal_intervals
from ecm_lite.distances import fit_distance
from ecm_lite.evaluation import measures, summaries
from ecm_lite.evaluation.regressors import make_regressor
from ecm_lite.evaluation.tasks import task_splits
from ecm_lite.explanation import Explanation
from ecm_lite.labels import error_thresholds, label_errors
from ecm_lite.neighbours import NeighbourSearch
from ecm_lite.splitters import ProjectionSplitter, RandomSplitter

pytestmark = pytest.mark.filterwarnings("ignore:Only .* rehearsed errors")


def test_the_estimator(data):
    X, y = data
    ecm = ecm_lite.EmpiricalConfidenceRegressor(
        *(make_regressor(name="linear", random_state=0), 5, (0.8, 0.95), "auto", "forest", None, 0),
        splitter=[RandomSplitter(folds=(3,), random_state=1), ProjectionSplitter((1,), 3)],
        guard=True,
        meta_feature_functions=[*m.SIX, lambda near: near.challengers[:, 0]],
        challengers=[Ridge()],
        max_neighbors=10,
        progress=False,
    ).fit(X=X, y=y, groups=np.arange(120) // 2, sample_weight=np.ones(120))
    assessed, records = ecm.assess(X=X), ecm.rehearsal_
    assert tuple(assessed["level"].cat.categories) == ecm_lite.LEVELS
    assert ecm.predict(X=X).tolist() == ecm.estimator_.predict(X).tolist()
    assert ecm.thresholds_ == pytest.approx(np.quantile(records.errors, [0.8, 0.95]))
    parts = records.remoteness, records.row, records.cut, records.splitter, records.near.query
    assert {len(each) for each in parts} == {240}
    assert ecm.reach_ > 0

    table = ecm.meta_features(X=X)
    assert predict_levels(ecm.assessor_, table)[1].tolist() == assessed["risk"].tolist()
    assert len(ecm.assessor_[-1].feature_importances_) == 7
    why = ecm.retune(n_neighbors=3, assessor=LogisticRegression(), guard=False).explain(X=X[:1])
    assert isinstance(why, Explanation)
    assert why.sentence.startswith("The prediction")
    assert list(why.unusual) == ["query", "meta_feature", "value", "above"]
    assert list(why.neighbours) == ["query", "row", "distance", "weight", "target", "prediction"]

    bounds = conformal_intervals(
        calibration=assessed, y_calibration=y, assessed=assessed, confidence=0.8, by_level=False
    )
    assert ((bounds["lower"] <= y) & (y <= bounds["upper"])).mean() == pytest.approx(0.8, abs=0.02)
    assert measures.by_level(assessed=assessed, y=y)["rows"].sum() == 120


@pytest.mark.parametrize(
    "settings", [{}, {"challengers": [Ridge()]}, {"assessor": DecisionTreeRegressor(max_depth=3)}]
)
def test_recommended(data, settings):
    settings = settings | {"splitter": RandomSplitter((3,))}
    ecm = ecm_lite.recommended(estimator=Ridge(), random_state=1, **settings).fit(*data)
    assert {"consensus_gap", "predicted_value"} < set(ecm.meta_features(data[0]))
    assert ecm.retune(meta_feature_functions=m.SIX).assess(data[0])["risk"].gt(0).all()
    assert ecm.assess(data[0][:1] + 50)["level"].tolist() == ["Not trusted"]


def test_data_and_files(tmp_path):
    X, y = ecm_lite.load_dataset(name="yacht")
    saved = ecm_lite.save_table(table=X.join(y), path=tmp_path / "yacht.csv")
    again, target = ecm_lite.read_table(path=saved, target=y.name, decimal=".")
    assert again.equals(X)
    assert target.equals(y)


def test_the_splitters_take_any_table():
    table = pd.DataFrame({"a": [*range(9), None], "town": ["Aix"] * 5 + ["Bath"] * 5})
    splitter = ecm_lite.ProjectionSplitter(components=(1,), n_buckets=2)
    assert [held.tolist() for _, held in splitter.split(table)] == [
        [0, 1, 2, 3, 4],
        [5, 6, 7, 8, 9],
    ]
    assert ecm_lite.RandomSplitter().get_n_splits(table) == 18


def test_the_stages():
    x, y = np.array([[0.0], [1], [2], [4], [7]]), np.array([1.0, 2, 6, 7, 15])
    distance = fit_distance(distance="auto", regressor=LinearRegression().fit(x, y), X=x)
    assert (distance.name, distance.weights.tolist()) == ("coefficients", [1])
    lengths, found = NeighbourSearch(points=x, k=3, pairwise=cdist).find(queries=np.array([[2.5]]))
    near = m.Neighbourhood(np.array([5.0]), lengths, y[found], 2 * x[found, 0], x[:1], x[:1])
    six = [
        *(m.average_distance, m.average_prediction_distance, m.deviation_from_targets),
        *(m.average_training_error, m.training_error_variance, m.target_variability),
    ]
    table = m.meta_feature_table(near=near.nearest(k=3), functions=[*six, m.original_features])
    assert table.iloc[0].tolist() == pytest.approx([7 / 6, 7 / 3, 0.4, 1.4, 1.24, 7, 0])
    assert (near.weights * near.errors).sum() == pytest.approx(1.4)

    errors = np.arange(300.0)
    labels = label_errors(errors=errors, thresholds=error_thresholds(errors, cutoffs=(0.5, 0.8)))
    model = fit_assessor(table=errors[:, None], labels=labels, assessor="svm", random_state=0)
    assert isinstance(model, Pipeline)
    levels, risk = predict_levels(model=model, table=[[0], [0], [299]])
    guarded = apply_guard(levels=levels, risk=risk, excess=np.array([-1, 1, -1]), top_risk=2)
    assert guarded[0].tolist() == [0, 2, 2]


def test_the_evaluation(data):
    assert measures.risk_coverage(errors=[3, 1], risk=[1, 0]).tolist() == [1, 5]
    assert measures.skill(errors=[3, 1], risk=[1, 0]) == 1
    task, component, fold, train, test = next(task_splits(X=data[0], random_state=0))
    assert (task, component, fold, len(train), len(test)) == ("standard", 0, 0, 96, 24)
    results = summaries.load_results()
    assert {
        *("recommended", "ecm", "ecm_svm", "ecm_euclidean", "baseline", "features_projection"),
        *("meta_random", "meta_projection", "residual_forest", "mapie", "neighbour_distance"),
        *("crepes_distance", "crepes_targets", "crepes_residuals", "crepes_variance"),
    } <= set(summaries.side_by_side(results=results, measure="skill"))
    lead = summaries.paired_difference(results=results, first="ecm", second="ecm", measure="mse")
    assert lead["difference"] == 0
    pooled = summaries.pooled_levels(results=results.query("method == 'ecm'"))
    assert pooled["share"][["Trusted", "Warned"]].sum() == pytest.approx(1)


@pytest.mark.parametrize(
    "path",
    [
        "ecm_lite.course.launcher:main",  # an older install's `ecm-lite` command
        "ecm_lite.course.saving:before_save",  # and its Jupyter configuration
        "ecm_lite.course.explorer:Explorer",  # what docs/contributing.md told authors to use
        "ecm_lite.course.drawing:show",
        "ecm_lite.course.controls:slider",
        "ecm_lite.course.checker:check",
        "ecm_lite.tables.reading:read_table",
        "ecm_lite.tables.writing:save_table",
        "ecm_lite.recommendation:quick_challengers",
    ],
)
def test_other_import_paths(path):
    module, name = path.split(":")
    assert getattr(importlib.import_module(module), name).__name__ == name
