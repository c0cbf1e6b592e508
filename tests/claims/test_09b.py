"""What lesson 09b says, tried with the lesson's own functions on seeds that it does not show."""

import ast
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.neighbors import KNeighborsRegressor

from ecm_lite import EmpiricalConfidenceRegressor
from ecm_lite.course import lesson09b
from ecm_lite.course.toys import gap_data, small_forest, true_line

pytestmark = pytest.mark.slow
NOTEBOOK = Path(__file__).parents[2] / "notebooks/09b_gaussian_process.ipynb"
SEEDS = range(10, 18)
seeds = pytest.mark.parametrize("seed", SEEDS)
AT_2_AND_5 = np.array([2.0, 5.0])


@pytest.fixture(scope="module")
def lesson():
    """Run the lesson's imports, assignments and definitions, and draw nothing."""
    cells = nbformat.read(NOTEBOOK, as_version=4).cells
    code = ast.parse("\n".join(cell.source for cell in cells if cell.cell_type == "code"))
    code.body = [each for each in code.body if not isinstance(each, ast.Expr)]
    names = {}
    exec(compile(code, NOTEBOOK.name, "exec"), names)
    return SimpleNamespace(**names)


@pytest.fixture(scope="module")
def measured(lesson):
    return pd.concat({seed: lesson.measure(seed) for seed in SEEDS}).swaplevel()


def test_09b_the_hand_example(lesson):
    half_similar = np.sqrt(2 * np.log(2))
    queries = np.array([0, half_similar, 50])
    mean, curve, new = lesson.gp(np.zeros(1), np.array([21.0]), queries, 1, 2)
    assert mean == pytest.approx([20, 15.5, 11])
    assert curve**2 == pytest.approx([3.6, 27.9, 36])
    assert new**2 == pytest.approx([7.6, 31.9, 40])
    assert round(lesson.kernel(np.zeros(1), np.array([1.5]), 1.5).item() / 36, 2) == 0.61


@seeds
@pytest.mark.parametrize(("length", "noise"), [(0.25, 3), (1.5, 1), (8, 0.25)])
def test_09b_it_agrees_with_scikit_learn(lesson, seed, length, noise):
    X, y = gap_data(seed=seed)
    theirs = GaussianProcessRegressor(36 * RBF(length) + WhiteKernel(noise**2), optimizer=None)
    their_mean, their_std = theirs.fit(X, y - 11).predict(lesson.loads[:, None], return_std=True)
    mean, _, new = lesson.gp(X[:, 0], y, lesson.loads, length, noise)
    assert mean == pytest.approx(11 + their_mean, abs=1e-6)
    assert new == pytest.approx(their_std, abs=1e-6)


@seeds
def test_09b_what_the_sliders_do(lesson, seed):
    def at(length=1.5, noise=1, rows=150, gap=3):
        X, y = gap_data(gap, seed=seed)
        return lesson.gp(X[:rows, 0], y[:rows], AT_2_AND_5, length, noise)

    _, curve, new = at()
    _, few_curve, few_new = at(rows=10)
    assert few_curve[0] / curve[0] > 2 * few_new[0] / new[0]
    assert 1 < new[0] < 1.1
    assert at(gap=6)[1][1] > 2 * curve[1]
    short_mean, short_curve, _ = at(length=0.25)
    assert (short_mean[1], short_curve[1]) == pytest.approx((11, 6), abs=0.01)
    long_new = at(length=8)[2]
    assert long_new[1] < 1.05 * long_new[0]


@seeds
def test_09b_the_width_ignores_the_targets_so_too_little_noise_misses_most_rows(lesson, seed):
    X, y = gap_data(seed=seed)
    x = X[:, 0]
    mean, _, new = lesson.gp(x, y, x, 1.5, 0.25)
    assert np.mean(np.abs(y - mean) <= 1.645 * new) < 0.5
    assert np.array_equal(new, lesson.gp(x, y[::-1], x, 1.5, 0.25)[2])


def test_09b_the_sliders_call_the_function_that_they_are_given(lesson):
    calls = []

    def watched(x, y, queries, length, noise):
        calls.append((x, y, length, noise))
        return lesson.gp(x, y, queries, length, noise)

    explorer = lesson09b.explore_process(watched, lesson.loads)
    np.testing.assert_equal(calls[0], (lesson.x, lesson.y, 1.5, 1))
    explorer.move_to(length=8, noise=0.25, rows=10, gap=6)
    X, y = gap_data(6)
    np.testing.assert_equal(calls[-1], (X[:10, 0], y[:10], 8, 0.25))
    _, curve, new = lesson.gp(X[:10, 0], y[:10], AT_2_AND_5, 8, 0.25)
    assert f"5 tonnes: curve {curve[1]:.2f} mm, new measurement {new[1]:.2f} mm" in explorer.text


def test_09b_which_bands_react_to_the_gap(measured):
    extra = measured.loc["gap"] - measured.loc["quiet"]
    assert (extra[["Your GP", "Extra trees"]] > 2).all(axis=None)
    assert (extra["Fitted GP"].abs() < 0.5).sum() == 7
    assert 0 < extra["Forest"].mean() < extra["Extra trees"].mean() / 4
    assert extra["Quantile regression"].min() < 0 < extra["Quantile regression"].max()


def test_09b_which_bands_react_to_the_noise(measured):
    extra = measured.loc["noisy"] - measured.loc["quiet"]
    assert (extra[["Your GP", "Fitted GP"]].abs() < 0.2).all(axis=None)
    others = extra[["Forest", "Extra trees", "Quantile regression"]]
    assert (others > 0).all(axis=None)
    assert (others.mean() > 2).all()


def test_09b_the_ecm_always_warns_of_the_noise_and_less_of_the_gap_than_in_lesson_01(measured):
    warned = measured["ECM"]
    assert (warned["noisy"] - warned["quiet"] > 30).all()
    assert warned["gap"].min() < 50 < warned["gap"].max()
    gap, without_noise = np.linspace(4, 6, 21)[:, None], []
    for seed in SEEDS[:4]:
        even = EmpiricalConfidenceRegressor(small_forest()).fit(*gap_data(seed=seed))
        noisy = EmpiricalConfidenceRegressor(small_forest()).fit(*lesson09b.noisy_beam(seed))
        assert np.all(np.greater(noisy.thresholds_, even.thresholds_))
        without_noise.append(100 * (even.assess(gap)["level"] != "Trusted").mean())
    assert np.mean(without_noise) > warned["gap"].loc[list(SEEDS[:4])].mean() + 10


def test_09b_in_the_gap_the_fitted_gp_is_usually_right_and_the_trees_agree_but_are_wrong(lesson):
    gap = np.linspace(4, 6, 21)[:, None]
    truth, is_right, mostly_misses = true_line(gap[:, 0]), [], []
    for X, y in map(lesson09b.noisy_beam, SEEDS):
        fitted = GaussianProcessRegressor(36 * RBF(1.5) + WhiteKernel(1)).fit(X, y - 11)
        is_long = fitted.kernel_.k1.k2.length_scale > 3
        is_right.append(is_long and np.abs(11 + fitted.predict(gap) - truth).max() < 1)
        low, high = lesson.spread_band(small_forest().fit(X, y), gap)
        mostly_misses.append(np.mean((truth < low) | (truth > high)) > 0.5)
    assert (sum(is_right), sum(mostly_misses)) == (7, 7)


def test_09b_a_local_noise_repairs_most_of_the_coverage(lesson):
    coverages = []
    for seed in SEEDS:
        X, y = lesson09b.noisy_beam(seed)
        x, random = X[:, 0], np.random.default_rng(seed + 100)
        new_x = random.uniform(*lesson.stretches["noisy"], 2000)
        new_y = random.normal(true_line(new_x), lesson09b.noise_at(new_x))
        local = KNeighborsRegressor(15).fit(X, (y - lesson.gp(x, y, x, 1.5, 1)[0]) ** 2)
        mean, curve, new = lesson.gp(x, y, new_x, 1.5, 1)
        repaired = np.sqrt(curve**2 + local.predict(new_x[:, None]))
        coverages.append([np.mean(np.abs(new_y - mean) <= 1.645 * std) for std in (new, repaired)])
    before, after = np.mean(coverages, axis=0)
    assert before < 0.5
    assert 0.8 < after < 0.9
