"""What lessons 02 to 07 say, held over several seeds."""

import runpy
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict, train_test_split

from ecm_lite import EmpiricalConfidenceRegressor, RandomSplitter, load_dataset
from ecm_lite import meta_features as m
from ecm_lite.assessor import fit_assessor
from ecm_lite.course import cases, lesson03, maps, profiles, scoreboard, write_my_ecm
from ecm_lite.course.exercises.checker import all_exercises
from ecm_lite.course.machinery.drawing import codes_of
from ecm_lite.course.toys import cloud_data, look_around, small_forest
from ecm_lite.evaluation.measures import skill
from ecm_lite.evaluation.tasks import task_splits
from ecm_lite.labels import error_thresholds, label_errors

pytestmark = pytest.mark.long
seeds = pytest.mark.parametrize("seed", range(4))


@cache
def airfoil(seed):
    X, X_test, y, y_test = train_test_split(*load_dataset("airfoil"), random_state=seed)
    ecm = EmpiricalConfidenceRegressor(small_forest(seed), random_state=seed).fit(X, y)
    return ecm, X_test, np.abs(ecm.predict(X_test) - y_test), np.abs(ecm.predict(X) - y)


@cache
def cloud(seed, **settings):
    ecm = EmpiricalConfidenceRegressor(small_forest(seed), random_state=seed, **settings)
    return ecm.fit(*cloud_data(seed))


@seeds
def test_02_thresholds_tell_models_apart_and_climb_in_the_tail(seed):
    X, y = load_dataset("airfoil")
    folds = KFold(5, shuffle=True, random_state=seed)
    forest, guess = (
        np.abs(cross_val_predict(model, X, y, cv=folds) - y)
        for model in (small_forest(seed), DummyRegressor())
    )
    assert error_thresholds(guess)[0] > error_thresholds(forest)[1]
    assert np.ptp(error_thresholds(forest, (0.5, 0.6))) < 0.5
    assert np.ptp(error_thresholds(forest, (0.89, 0.99))) > 2
    assert (airfoil(seed)[0].thresholds_ > error_thresholds(forest)).all()


@seeds
def test_02_levels_forecast_labels_with_both_kinds_of_mistake(seed):
    ecm, X_test, errors, _ = airfoil(seed)
    large, warned = label_errors(errors, ecm.thresholds_) > 0, codes_of(ecm.assess(X_test)) > 0
    assert 0 < 2 * large[~warned].mean() < large[warned].mean() < 1
    assert large.mean() < 0.2
    assert large[warned].mean() > 2 * large.mean()
    assert large[~warned].mean() <= 0.25
    strict = codes_of(ecm.retune(cutoffs=(0.6, 0.95)).assess(X_test)) > 0
    assert strict[large].mean() > warned[large].mean()
    assert large.mean() < large[strict].mean() < large[warned].mean()


@cache
def lesson_cases():
    """Collect the cases as the lessons write them, without drawing them."""
    found = {}
    for path in sorted((Path(__file__).parents[2] / "notebooks").glob("0[345]_*.ipynb")):
        cells = [c.source for c in nbformat.read(path, as_version=4).cells if c.cell_type == "code"]
        with patch.object(cases, "plot_case", lambda case: found.update({case.caught_by: case})):
            last = max(i for i, source in enumerate(cells) if "plot_case" in source)
            exec("\n".join(cells[: last + 1]), {})
    return found


@seeds
@pytest.mark.parametrize("code", cases.CODES)
def test_each_meta_feature_catches_a_case_that_another_misses(code, seed):
    case = lesson_cases()[code]
    table = cases.run_case(case, seed)[0]
    calm, trouble = table.loc["calm"], table.loc["trouble"]
    assert trouble["error"] > 3 * calm["error"]
    assert trouble[code] > 5 * calm[code]
    assert trouble[case.missed_by] < trouble[code] / 3


@seeds
def test_05_with_least_squares_m4_notices_the_glitches_too(seed):
    robust = lesson_cases()["M5"]
    m4 = [
        cases.run_case(case, seed)[0].loc["trouble", "M4"]
        for case in (robust, replace(robust, regressor=LinearRegression()))
    ]
    assert m4[1] > 1.5 * m4[0]


@seeds
def test_03_units_matter_only_when_raw_and_the_regressors_neighbours_agree_better(seed):
    random = np.random.default_rng(seed)
    X = random.uniform([30, 0], [130, 3], size=(80, 2))
    rent = 12 * X[:, 0] - 20 * X[:, 1] + random.normal(200, 40, len(X))
    in_km, in_m = lesson03.distance_weights(X, rent), lesson03.distance_weights(X * [1, 1000], rent)

    def spread(weights):
        lengths = np.linalg.norm((X[:, None] - X) * weights, axis=2)
        return np.ptp(rent[lengths.argsort()[:, :5]], axis=1).mean()

    assert spread(in_m["Raw numbers"] * [1, 1000]) > 3 * spread(in_km["Raw numbers"])
    for name in ("Standardised", "Linear model's", "Forest's"):
        np.testing.assert_allclose(in_m[name] * [1, 1000], in_km[name], rtol=0.1)
        assert spread(in_km[name]) <= spread(in_km["Standardised"])


def test_03_to_07_the_scoreboard():
    stored = pd.read_csv(scoreboard.STORED)
    X, y = (part.to_numpy() for part in load_dataset("airfoil"))
    *_, train, test = next(task_splits(X))
    again = scoreboard.on_one_split(small_forest(), X[train], y[train], X[test], y[test])
    assert again == pytest.approx(stored.iloc[0].drop("rows").to_dict(), abs=0.03)
    ordinary, shifted = stored.groupby("rows").mean().to_numpy()
    rival, m1, three, six, projected, ecm = ordinary
    assert 3 * m1 < three < six < rival < six + 0.06
    assert abs(projected - six) < 0.02
    assert round(rival, 2) - round(ecm, 2) == pytest.approx(0.01)
    rival, m1, three, six, projected, ecm = shifted
    assert ordinary[1] < m1 < rival < ordinary[0] - 0.2
    assert six < three < m1 + 0.05 < projected < rival
    assert round(ecm - rival, 2) == 0.02
    assert (stored["With projection cuts"] > 0).all()


@seeds
def test_02_the_rival_and_the_ecm_are_far_from_chance_and_from_perfect(seed):
    X, _, y, _ = train_test_split(*load_dataset("airfoil"), random_state=seed)
    ecm, X_test, errors, _ = airfoil(seed)
    held_out = cross_val_predict(
        small_forest(seed), X, y, cv=KFold(5, shuffle=True, random_state=0)
    )
    rival = RandomForestRegressor(min_samples_leaf=3, random_state=0).fit(X, abs(held_out - y))
    ours, theirs = skill(errors, ecm.assess(X_test)["risk"]), skill(errors, rival.predict(X_test))
    assert 0.4 < min(ours, theirs) <= max(ours, theirs) < 0.85
    assert seed or ours == pytest.approx(theirs, abs=0.05)  # the lesson's own split


@seeds
def test_04_the_bump_and_the_cliff(seed, given_to_profiles):
    def at(query, k=5):
        near = look_around(*given_to_profiles("04", seed), query, k)[0]
        return m.meta_feature_table(near).iloc[0, 1:3].to_numpy()

    assert at(2.5)[1] > 2 > 0.1 > at(2.5)[0]
    assert at(6.5)[0] > 3 * at(5)[0]
    assert at(7, k=10)[0] > 1.5 * at(7)[0]
    assert at(2.5, k=10)[1] > 0.7 * at(2.5)[1]


@seeds
def test_05_memorising_hides_m4_and_m5_but_not_m6(seed, given_to_profiles):
    def table(depth, noise, k=5):
        near = look_around(*given_to_profiles("05", seed)(depth, noise), profiles.GRID, k)[0]
        return m.meta_feature_table(near).iloc[:, 3:].to_numpy()

    shallow, deep, stump = table(3, 1.5), table(20, 1.5), table(1, 0.1)
    assert (shallow[101:].mean(axis=0) > shallow[:100].mean(axis=0)).all()
    assert not deep[:, :2].any()
    np.testing.assert_array_equal(deep[:, 2], shallow[:, 2])
    assert stump[:, 0].mean() > 2 * np.sqrt(stump[:, 2]).mean()
    assert np.diff(table(3, 1.5, 2)[:, 2]).std() > 2 * np.diff(table(3, 1.5, 10)[:, 2]).std()


@seeds
def test_06_what_projection_cuts_rehearse_buy_and_cost(seed):
    ecm, random_only = cloud(seed), cloud(seed, splitter=RandomSplitter(random_state=seed))
    records = ecm.rehearsal_
    m1, ends = m.average_distance(records.near.nearest(5)), np.isin(records.cut, [18, 22])
    assert m1[ends].max() > 2 * m1[records.splitter == 0].max()
    assert np.corrcoef(m1[ends], records.errors[ends])[0, 1] > 0.3
    assert ecm.thresholds_[0] > random_only.thresholds_[0]
    assert ecm.reach_ > 2 * random_only.reach_


def test_06_projection_cuts_teach_the_assessor_about_distance():
    beyond = maps.PLANE[np.abs(maps.PLANE[:, 0]) > 4]

    def warned(**settings):
        ecms = [cloud(seed, **settings).retune(guard=False) for seed in range(8)]
        return np.array([(codes_of(ecm.assess(beyond)) > 0).mean() for ecm in ecms])

    assert (warned() > 0.9).all()
    assert (warned(splitter=RandomSplitter()) < 0.5).all()


@seeds
def test_07_the_classifier_is_more_accurate_misses_more_and_jumps(seed):
    ecm, X_test, errors, _ = airfoil(seed)
    table, new_table = ecm.method_.meta_features.to_numpy(), ecm.meta_features(X_test).to_numpy()
    classifier, default = [], []
    for first in (0.80, 0.79, 0.78):
        retuned = ecm.retune(cutoffs=(first, 0.95), guard=False)
        classifier.append(fit_assessor(table, retuned.method_.labels).predict(new_table))
        default.append(codes_of(retuned.assess(X_test)))
    assert np.diff(classifier, axis=0).min() < 0 == np.diff(default, axis=0).min()
    labels = label_errors(errors, ecm.thresholds_)
    large = labels > 0
    assert np.mean(default[0] == labels) < min(np.mean(classifier[0] == labels), np.mean(~large))
    assert np.mean(classifier[0][large] > 0) < min(0.5, np.mean(default[0][large] > 0))
    assert np.mean(large[default[0] == 0]) < 1 / 4


def test_07_the_vote_by_hand():
    errors, votes = np.array([1, 1, 2, 8, 2, 4]), np.array([1, 1, 1, 1, 2, 2]) / 8
    level_by_vote = all_exercises()["level_by_vote"]
    assert [level_by_vote(errors, votes, (first, 7)) for first in (5, 3)] == [0, 1]
    assert votes @ errors == 3


@seeds
def test_07_the_assessors_agree_on_the_big_picture(seed):
    ecm = cloud(seed, distance="euclidean")
    X, y = cloud_data(seed + 1, 1000)
    errors, levels = np.abs(ecm.predict(X) - y), codes_of(ecm.assess(X))
    labels = label_errors(errors, ecm.thresholds_)
    assert np.mean(levels == labels) < np.mean(labels == 0) + 0.03
    assert np.mean(errors[levels == 0] ** 2) < np.mean(errors**2) / 2
    band = np.abs(X[:, 0] - 1) < 0.5
    for assessor in ("forest", "svm"):
        warned = codes_of(ecm.retune(assessor=assessor).assess(X)) > 0
        assert warned[band].mean() > 4 * warned[~band].mean()
    at_50 = codes_of(ecm.retune(cutoffs=(0.5, 0.95)).assess(X))
    assert np.mean(at_50 == 0) < 0.1 < np.mean(levels == 0)
    for k in (2, 20):
        warned = codes_of(ecm.retune(n_neighbors=k).assess(X)) > 0
        assert warned[band].mean() > 3 * warned[~band].mean()


def test_07_a_student_who_solves_everything_builds_the_packages_ecm(tmp_path, monkeypatch, capsys):
    exercises = all_exercises()
    for path in (Path(__file__).parents[2] / "notebooks").glob("0[2-7]_*.ipynb"):
        notebook = nbformat.read(path, as_version=4)
        for cell in notebook.cells:
            if cell.cell_type == "code" and "exercise" in cell.metadata:
                cell.source = exercises[cell.metadata["exercise"]].source
        nbformat.write(notebook, tmp_path / path.name)
    monkeypatch.chdir(tmp_path)
    cells = nbformat.read("07_the_assessor.ipynb", as_version=4).cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    code = code.split("show_source(cloud_data")[0]
    names = {}
    exec(code.replace("random_state=0)\ncuts", "random_state=1)\ncuts"), names)
    printed = capsys.readouterr().out
    assert printed.count(": yours, from ") == 11
    assert printed.count("on 378 of 378 queries") == 2
    assert "Largest difference in risk: 0.0 dB" in printed

    write_my_ecm()
    tables = names["new_table"], names["record_table"], names["records"].errors
    votes = list(runpy.run_path("my_ecm.py")["votes_for"](*tables))
    np.testing.assert_array_equal(votes, names["votes"])
