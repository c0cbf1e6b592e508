"""Every explorer shows the ECM that it was given: at each setting, exactly what `retune` gives."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeRegressor

from ecm_lite import (
    EmpiricalConfidenceRegressor,
    ProjectionSplitter,
    RandomSplitter,
    audit,
    plots,
)
from ecm_lite.assessor import ErrorForest
from ecm_lite.course import (
    Sandbox,
    held_out,
    intervals,
    lesson01,
    lesson06,
    lesson07,
    lesson08,
    lesson09,
    lesson13,
    lesson14,
    maps,
)
from ecm_lite.course.job import Job, Rule
from ecm_lite.course.machinery import drawing
from ecm_lite.course.machinery.tuning import Tuner
from ecm_lite.course.toys import cloud_data, gap_data
from ecm_lite.evaluation.regressors import REGRESSORS
from ecm_lite.evaluation.tasks import TASKS
from ecm_lite.meta_features import average_distance

pytestmark = pytest.mark.slow
CLOUD, BEAM = cloud_data(0, 120), gap_data()
X_TEST, Y_TEST = cloud_data(1, 80)
FEW_CUTS = [RandomSplitter((3,)), ProjectionSplitter((1,), 3)]
KINDS = {
    "default": {},
    "svm": {"assessor": "svm", "n_neighbors": 25, "cutoffs": (0.4, 1.0), "guard": False},
    "own": {
        "assessor": ExtraTreesClassifier(4, min_samples_leaf=5),
        "n_neighbors": 3,
        "max_neighbors": 4,
        "cutoffs": (2 / 3, 0.925),
    },
}


def test_explore_intervals():
    ecm = EmpiricalConfidenceRegressor(LinearRegression()).fit(*intervals.noisy_beam(0, 150))
    X, y = intervals.noisy_beam(1, 300)
    asked = []

    def kind(calibration, y_calibration, assessed, confidence):
        asked.append((assessed, confidence))
        return assessed.assign(lower=0, upper=1)

    explorer = intervals.explore_intervals(ecm, {"Mine": kind}, ecm.assess(X), y)
    explorer.move_to(percent=80, shift=3)
    assessed, confidence = asked[-1]
    assert assessed.equals(ecm.assess(intervals.noisy_beam(2, 200, shift=3)[0]))
    assert confidence == 0.8


@pytest.fixture(scope="module")
def bikes():
    X = pd.read_csv(lesson14.BIKES, index_col="dteday", parse_dates=True)
    y = X.pop("cnt")
    return EmpiricalConfidenceRegressor(LinearRegression()).fit(X[:400], y[:400]), X, y


def test_explore_months(bikes):
    ecm, X, y = bikes
    explorer = lesson14.explore_months(ecm.assess(X.loc["2012"]), y.loc["2012"])
    assert "error:" not in explorer.text
    explorer.move_to(month=7, truth="Shown")
    july = audit(ecm.assess(X.loc["2012-07"]), y.loc["2012-07"]).iloc[0]
    assert f"July: {round(31 * (1 - july['share_warned']))} Trusted" in explorer.text
    assert f"Mean error: {july['mean_error']:.0f} " in explorer.text


def test_explore_repairs(bikes):
    (ecm, X, y), months = bikes, []
    explorer = lesson14.explore_repairs({"Mine": lambda month: months.append(month) or ecm}, X, y)
    explorer.move_to(every=6)
    assert months == [2, 5, 8, 11]
    assert (
        audit(ecm.assess(X.loc["2012-02":]), y.loc["2012-02":])["verdict"].item() in explorer.text
    )


def fit(data, **settings):
    tree = DecisionTreeRegressor(max_depth=4)
    return EmpiricalConfidenceRegressor(tree, **{"splitter": FEW_CUTS} | settings).fit(*data)


@pytest.fixture(params=KINDS)
def settings(request):
    return KINDS[request.param]


@pytest.fixture
def marks(monkeypatch):
    """List the y values and the levels that are handed to the drawing code, a panel at a time."""
    found, level_points = [], drawing.level_points

    def record(ax, x, y, codes, *args, **style):
        found.append((list(y), list(codes)))
        level_points(ax, x, y, codes, *args, **style)

    def record_errors(assessed, y, draw=plots.plot_errors_by_level, **settings):
        found.append((list(abs(assessed["prediction"] - y)), list(drawing.codes_of(assessed))))
        return draw(assessed, y, **settings)

    monkeypatch.setattr(plots, "plot_errors_by_level", record_errors)
    monkeypatch.setattr(drawing, "level_points", record)
    monkeypatch.setattr(held_out, "level_points", record)
    return found


def levels(ecm, X):
    return list(drawing.codes_of(ecm.assess(X)))


def predictions_and_levels(ecm, X):
    return list(ecm.predict(X)), levels(ecm, X)


def tour(explorer, ecm):
    """Yield the model that must be on show: first the ECM itself, then one after each move."""
    k, cutoffs = explorer.controls["k"], explorer.controls["cutoffs"]
    assert k.value == ecm.n_neighbors
    assert cutoffs.value == pytest.approx(100 * np.array(ecm.cutoffs))
    yield ecm
    k.value = 2
    yield ecm.retune(n_neighbors=2)
    explorer.move_to(k=k.max, cutoffs=(55, 85))
    yield ecm.retune(n_neighbors=k.max, cutoffs=(0.55, 0.85))


def test_explore_levels(settings, marks):
    ecm = fit(CLOUD, **settings)
    explorer = held_out.explore_levels(ecm, X_TEST, Y_TEST, "m")
    for expected in tour(explorer, ecm):
        assert marks[-2] == predictions_and_levels(expected, X_TEST)
        assert explorer.text.startswith(held_out.summary(expected, expected.assess(X_TEST), "m"))


def sweep_cutoffs(explorer, shown_levels):
    """Make each cut-off stricter over its whole range. No row's level may ever improve."""
    firsts = [(first, 99) for first in range(99, 49, -1)]
    seconds = [(50, second) for second in range(98, 49, -1)]
    steps = []
    for cutoffs in firsts + seconds:
        explorer.move_to(cutoffs=cutoffs)
        steps.append(shown_levels())
    assert (np.diff(steps, axis=0) >= 0).all()
    warned = np.count_nonzero(steps, axis=1)
    assert warned[0] < warned[len(firsts) - 1] == warned[-1]
    assert steps[len(firsts) - 1] != steps[-1]


@pytest.mark.parametrize("lesson", ["00", "01", "sandbox"])
def test_levels_follow_the_cutoffs_and_no_assessor_is_trained(lesson, marks, monkeypatch):
    if lesson == "00":
        explorer = held_out.explore_levels(fit(CLOUD), X_TEST, Y_TEST, "m")
    elif lesson == "01":
        explorer = lesson01.explore_settings({"Tree": fit(BEAM)}, *BEAM)
    else:
        explorer = Sandbox(curve="Dip", regressor="Linear")
    for k in (7, 9, 7):  # the last is a remembered picture
        explorer.move_to(k=k)
    monkeypatch.setattr(ErrorForest, "fit", None)
    sweep_cutoffs(explorer, lambda: marks[-1][1])


def test_the_sandbox_draws_the_levels_of_its_ecm(marks):
    sandbox = Sandbox(curve="Dip", regressor="Linear")
    sandbox.move_to(k=8, cutoffs=(70, 90), query=13)
    assert marks[-1] == predictions_and_levels(sandbox.ecm, lesson01.QUERIES)


def test_a_tuner_trains_nothing_for_the_guard_and_gives_a_tolerance_back(monkeypatch):
    ecm = fit(CLOUD, tolerance=(1.0, 2.0))
    tuner = Tuner([ecm])
    expected = ecm.retune(n_neighbors=7, cutoffs=(0.6, 0.9), guard=False)
    tuner.retune(ecm, 7, (80, 95))
    monkeypatch.setattr(ErrorForest, "fit", None)
    moved = tuner.retune(ecm, 7, (60, 90), guard=False)
    assert levels(moved, maps.PLANE) == levels(expected, maps.PLANE)
    back = tuner.retune(ecm, 7, (80, 95))
    assert (back.thresholds_.tolist(), back.guard) == ([1, 2], True)


def test_a_later_fit_of_the_ecm_does_not_reach_its_explorer(marks):
    ecm = fit(CLOUD)
    explorer = held_out.explore_levels(ecm, X_TEST, Y_TEST, "m")
    expected = ecm.retune(n_neighbors=7)
    ecm.fit(*cloud_data(5, 120))
    explorer.move_to(k=7)
    assert marks[-2] == predictions_and_levels(expected, X_TEST)


def test_explore_settings(settings, marks):
    ecm = fit(BEAM, **settings)
    for expected in tour(lesson01.explore_settings({"Tree": ecm}, *BEAM), ecm):
        assert marks[-1] == predictions_and_levels(expected, lesson01.QUERIES)


def test_ecms_that_share_sliders_start_at_their_own_settings_and_say_so(marks):
    ecms = {"Usual": fit(BEAM), "Other": fit(BEAM, n_neighbors=9, cutoffs=(0.6, 0.9))}
    explorer = lesson01.explore_settings(ecms, *BEAM)
    assert marks == [predictions_and_levels(ecm, lesson01.QUERIES) for ecm in ecms.values()]
    usual, other = explorer.text.splitlines()
    assert "own" not in usual
    assert other.endswith("its own k, 9. This ECM has its own cut-offs, 60 and 90.")
    explorer.move_to(k=3, cutoffs=(70, 90))
    expected = ecms["Other"].retune(n_neighbors=3, cutoffs=(0.7, 0.9))
    assert marks[-1] == predictions_and_levels(expected, lesson01.QUERIES)
    assert "own" not in explorer.text


def test_explore_data(marks):
    regressors = {"Line": LinearRegression(), "Tree": DecisionTreeRegressor(max_depth=3)}
    explorer = lesson01.explore_data(regressors)
    explorer.move_to(gap=5, noise=2, regressor="Tree", seed=4)
    data = [BEAM, gap_data(5, 2, 4)]
    for shown, regressor, rows in zip(marks, regressors.values(), data, strict=True):
        expected = EmpiricalConfidenceRegressor(regressor).fit(*rows)
        assert shown == predictions_and_levels(expected, lesson01.QUERIES)


def test_explore_map(settings, marks):
    ecm = fit(CLOUD, **settings)
    explorer = maps.explore_map(ecm, CLOUD[0])
    for expected in tour(explorer, ecm):
        assert marks[-1][1] == levels(expected, maps.PLANE)
    for assessor in ("forest", "svm"):
        choices = {"assessor": assessor, "guard": not ecm.guard}
        explorer.move_to(**choices)
        assert marks[-1][1] == levels(expected.retune(**choices), maps.PLANE)


def test_explore_jumps(marks):
    steps = {"Mine": [[0, 1, 2], [1, 0, 2], [1, 1, 2]]}
    explorer = lesson07.explore_jumps(steps, range(80, 77, -1), np.ones((3, 6)), "m")
    assert explorer.text.startswith("From 80% to 79%:\nMine: 1 worse, 1 better.")
    explorer.move_to(percent=78)
    assert explorer.text.startswith("From 79% to 78%:\nMine: 1 worse, 0 better.")
    assert [codes for _, codes in marks] == steps["Mine"][1:]


def test_explore_live(settings, marks):
    ecm, other = fit(CLOUD, **settings), fit(cloud_data(2, 120), **settings)
    runs = {
        (REGRESSORS[0], TASKS[0]): (ecm, X_TEST, Y_TEST),
        (REGRESSORS[1], TASKS[1]): (other, *CLOUD),
    }
    explorer = lesson08.explore_live(runs)
    for expected in tour(explorer, ecm):
        assert marks[-2] == predictions_and_levels(expected, X_TEST)
    explorer.move_to(regressor=REGRESSORS[1], task=TASKS[1])
    expected = other.retune(n_neighbors=expected.n_neighbors, cutoffs=expected.cutoffs)
    assert marks[-2] == predictions_and_levels(expected, CLOUD[0])


@pytest.mark.parametrize(
    ("splitter", "sizes"),
    [
        (
            None,
            {
                "Random, h = 3": 3,
                "Random, h = 5": 5,
                "Random, h = 10": 10,
                "Projection, 1st component": 5,
                "Projection, 2nd component": 5,
            },
        ),
        (
            [ProjectionSplitter((3,)), ProjectionSplitter((7, 2), 3), RandomSplitter((4, 4))],
            {"Projection, 2nd component": 3, "Random, h = 4": 4, "Random, h = 4, again": 4},
        ),
        (KFold(3), {"KFold": 3}),
    ],
)
def test_explore_cuts(splitter, sizes, monkeypatch):
    X, ecm = CLOUD[0], fit(CLOUD, splitter=splitter, n_neighbors=7)
    families = lesson06.families_of(ecm, X)
    assert {name: len(cuts) for name, cuts in families.items()} == sizes
    explorer, drawn = lesson06.explore_cuts(ecm, X), []
    monkeypatch.setattr(drawing, "points", lambda ax, x, y, *_, **__: drawn.append((x, y)))
    records = ecm.rehearsal_
    m1 = average_distance(records.near.nearest(7))
    for name, size in sizes.items():
        explorer.move_to(family=name, bucket=10)  # the slider stops at the last bucket
        assert explorer.controls["bucket"].value == size
        chosen = records.cut == families[name][-1]
        np.testing.assert_array_equal(drawn[-2], X[records.row[chosen]].T)
        np.testing.assert_array_equal(drawn[-1], (m1[chosen], records.errors[chosen]))
        if "2nd" in name:
            *_, (_, last_bucket) = ProjectionSplitter((2,), size).split(X)
            assert sorted(records.row[chosen]) == sorted(last_bucket)


def test_explore_shift(settings, marks):
    ecm = fit(BEAM, **settings)
    lesson09.explore_shift(ecm).move_to(hidden=2, visible=4)
    batches = [lesson09.shifted_beam(0, 0), lesson09.shifted_beam(2, 4)]
    assert marks == [(list(y), levels(ecm, X)) for X, y in batches]


def test_explore_bad_cell(settings, marks):
    ecm, (X, y), queries = fit(CLOUD, **settings), CLOUD, maps.PLANE * [1, 4]
    explorer = lesson09.explore_bad_cell(ecm, X, y, lambda _, rows: np.zeros(len(rows), bool))
    assert marks[-1][1] == levels(ecm, queries)
    explorer.move_to(mistake=30)
    spoilt = X.copy()
    spoilt[0, 1] += 30
    expected = clone(ecm).fit(spoilt, y)
    assert marks[-2][1] == levels(expected.retune(guard=False), queries)
    assert marks[-1][1] == levels(expected, queries)


def test_explore_costs():
    ecm = fit(CLOUD, assessor=DecisionTreeRegressor(max_depth=3))
    X = X_TEST * [1, 2]  # the guard stops some of these rows, whatever their risk
    assessed = ecm.assess(X)
    errors = abs(assessed["prediction"] - Y_TEST)
    explorer = lesson13.explore_costs(ecm, errors, assessed["risk"], X)
    review = explorer.controls["review_cost"]
    for review_cost, error_cost in [(review.value, 1), (review.max, 0.1), (review.min, 2)]:
        explorer.move_to(review_cost=review_cost, error_cost=error_cost)
        limit = review_cost / error_cost
        trusted = ecm.retune(tolerance=(limit, limit)).assess(X)["level"] == "Trusted"
        rules = {"Chow's rule": assessed["risk"] <= limit, "the tolerance": trusted}
        for name, is_accepted in rules.items():
            bill = np.where(is_accepted, error_cost * errors, review_cost).mean()
            assert f"{bill:.3g} with {name}" in explorer.text


def test_explore_rule(quick_jobs, marks):
    job, told = Job(), []
    lines = ["a,b,y", *(f"{a},{b},{y}" for (a, b), y in zip(*CLOUD, strict=True))]
    job.load("cloud.csv", "\n".join(lines).encode)
    job.fit()
    ecm, X = job.model("trial"), job.features.loc[job.held_out]

    def shows(**settings):
        return marks[-2] == predictions_and_levels(ecm.retune(**settings), X)

    job.rule = Rule((0.6, 0.9))
    explorer = lesson13.explore_rule(job, then=lambda: told.append(job.rule))
    assert shows(cutoffs=(0.6, 0.9))
    for cutoffs in [(50, 70), (60, 90)]:  # the second is a revisit, which must reach the job too
        explorer.move_to(cutoffs=cutoffs)
        assert shows(cutoffs=(cutoffs[0] / 100, cutoffs[1] / 100))
    assert told == [Rule((0.6, 0.9)), Rule((0.5, 0.7)), Rule((0.6, 0.9))]

    job.rule = Rule(costs=(20, 12))
    lesson13.explore_rule(job, then=lambda: None)
    assert job.rule == Rule(costs=(20, 12))
    assert shows(tolerance=(20 / 12, 40 / 12))
