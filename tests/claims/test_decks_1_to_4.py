"""What decks 1 to 4 say. Each deck's own code is run with several seeds."""

from functools import cache
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import nbformat
import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from ecm_lite import EmpiricalConfidenceRegressor, ProjectionSplitter
from ecm_lite.assessor import TRUSTED_SHARE
from ecm_lite.course.exercises.lesson07 import level_by_vote
from ecm_lite.labels import CAUTIONED, error_thresholds, label_errors
from ecm_lite.meta_features import Neighbourhood, meta_feature_table

DECKS = Path(__file__).parents[2] / "teaching" / "decks"
pytestmark = pytest.mark.long
seeds = pytest.mark.parametrize("seed", range(5))


@cache
def run(number, seed=0):
    """Run a deck with another seed, without showing its pictures, and give its variables."""
    [path] = DECKS.glob(f"{number}_*.ipynb")
    cells = nbformat.read(path, as_version=4).cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    assert code.count("\nseed = 0\n") == 1
    variables = {}
    with (
        patch("ecm_lite.course.machinery.drawing.show"),
        patch("ecm_lite.course.machinery.explorer.Explorer"),
    ):
        exec(code.replace("\nseed = 0\n", f"\nseed = {seed}\n"), variables)
    return SimpleNamespace(**variables)


def test_1_random_checks_leave_the_mse_as_it_was():
    for errors, best in ([5, 5, 5, 5], 25), ([1, 1, 7, 7], 1):
        left = [np.mean(np.square(pair)) for pair in combinations(errors, 2)]
        assert (np.mean(left), min(left)) == (25, best)


@seeds
def test_1_high_predictions_have_larger_errors(seed):
    deck = run(1, seed)
    low, middle, high = (deck.errors[rows].mean() for rows in deck.thirds)
    assert low < middle < high
    assert high > 1.3 * low


@seeds
def test_1_the_riskiest_mix_is_warned_and_its_neighbours_are_further_from_the_prediction(seed):
    deck = run(1, seed)
    assert list(deck.two["level"] == "Trusted") == [True, False]
    safest, riskiest = np.abs(deck.nearby - deck.two[["prediction"]].to_numpy()).mean(axis=1)
    assert riskiest > safest


@seeds
def test_1_the_two_causes_add_as_squares(seed):
    noise = np.random.default_rng(seed).normal(0, 3, 100_000)
    assert np.sqrt(np.mean((4 - noise) ** 2)) == pytest.approx(5, abs=0.05)


@seeds
def test_1_more_rows_or_less_noise_lower_the_epistemic_term(seed):
    deck = run(1, seed)

    def epistemic(rows, noise):
        *_, curves = deck.simulate(rows, noise)
        return np.mean((curves - deck.true_mean(deck.days)) ** 2)

    assert epistemic(80, 6) < epistemic(5, 6) / 8
    assert epistemic(5, 3) < epistemic(5, 6) / 2


def test_2_the_thresholds_and_labels_by_hand():
    thresholds = error_thresholds([1, 2, 2, 3, 4, 4, 5, 6, 7, 10, 14])
    assert thresholds == pytest.approx([7, 12])
    assert list(label_errors([7, 10, 14, 451 - 443], thresholds)) == [0, 1, 2, 1]


@seeds
def test_2_the_second_threshold_varies_more_and_both_settle_with_more_errors(seed):
    few, many = (run(2, seed).sampled_thresholds(n).std(axis=1) for n in (100, 1000))
    assert few[1] > 1.2 * few[0]
    assert (many < few / 2).all()


@seeds
def test_2_sixteen_times_the_rows_halve_m1_with_four_even_features(seed):
    deck = run(2, seed)
    for p in (2, 3, 4):
        share = deck.mean_m1(deck.even[:8000, :p], deck.even[8000:, :p])[-1]
        assert share == pytest.approx(16 ** (-1 / p), abs=0.04)


@seeds
def test_2_the_plants_m1_falls_faster_because_its_features_are_related(seed):
    deck = run(2, seed)
    real = deck.mean_m1(deck.X, deck.X_new)[-1]
    unrelated = np.random.default_rng(seed).permuted(deck.hours, axis=0)
    assert 0.35 < real < 0.43
    assert deck.mean_m1(unrelated[:8000], unrelated[8000:])[-1] > real + 0.05
    assert deck.mean_m1(deck.X[:, :2], deck.X_new[:, :2])[-1] == pytest.approx(1 / 4, abs=0.04)


def test_3_the_sums_by_hand_and_what_changes_them():
    deck = run(3)
    [by_hand] = deck.six(deck.minutes)
    assert by_hand == pytest.approx([6.25, 18.75, 2.6, 4, 5, 398])

    def changed(**setting):
        same = np.isclose(deck.six(deck.minutes, **setting)[0], by_hand)
        return [f"M{position + 1}" for position in np.flatnonzero(~same)]

    assert changed(factor=2) == ["M1"]
    assert changed(prediction=80) == ["M2", "M3"]
    assert [changed(prediction=each) for each in (60, 70, 75)] == [["M3"]] * 3


def test_3_seconds_multiply_m4_by_60_and_m6_by_3600():
    deck = run(3)
    distances = np.abs(deck.trips - deck.query)
    parts = distances, 60 * deck.minutes, 60 * deck.f(deck.trips)
    near = Neighbourhood(np.array([60 * 65]), *np.atleast_2d(*parts))
    ratios = meta_feature_table(near).to_numpy() / deck.six(deck.minutes)
    assert ratios[0] == pytest.approx([1, 60, 60, 60, 3600, 3600])


@seeds
def test_3_a_perfect_regressors_m3_and_m4_are_in_proportion_to_the_noise(seed):
    deck = run(3, seed)
    for values in deck.means[:, 2:4].T:
        assert values[-1] > 1
        assert values == pytest.approx(values[-1] * deck.sigmas / deck.sigmas[-1], abs=1e-9)


@seeds
def test_3_m6_is_the_variance_of_the_noise_on_average(seed):
    deck = run(3, seed)
    assert deck.with_k_minus_1 == pytest.approx([16] * len(deck.ks), rel=0.04)
    assert deck.with_k == pytest.approx(16 * (deck.ks - 1) / deck.ks, rel=0.04)


@seeds
@pytest.mark.parametrize("correlation", [0.3, 0.5, 0.7, 0.9])
def test_4_the_axis_stays_at_45_degrees_and_gives_the_packages_buckets(seed, correlation):
    cloud, axis = run(4, seed).cloud_and_axis(correlation)
    assert axis == pytest.approx([0.5**0.5] * 2)
    assert np.var(cloud @ axis) == pytest.approx(1 + correlation, abs=0.15)
    buckets = np.array_split(np.argsort(cloud @ axis), 5)
    cuts = ProjectionSplitter(components=(1,)).split(cloud)
    assert [set(validation) for _, validation in cuts] == [set(rows) for rows in buckets]


@pytest.mark.parametrize("n", [300, 3000])
def test_4_there_are_29_fits_and_5n_records(n):
    X = np.random.default_rng(n).normal(size=(n, 3))
    fit = LinearRegression.fit
    with patch.object(LinearRegression, "fit", autospec=True, side_effect=fit) as counted:
        ecm = EmpiricalConfidenceRegressor(LinearRegression()).fit(X[:, :2], X.sum(axis=1))
    assert counted.call_count == 29
    assert len(ecm.rehearsal_.errors) == 5 * n


@seeds
def test_4_a_lower_cutoff_lowers_no_bar_and_warns_in_more_of_the_eight_leaves(seed):
    deck = run(4, seed)
    assert np.corrcoef(deck.length, deck.height)[0, 1] > 0.8
    shares = np.array([deck.large_shares(percent) for percent in range(90, 49, -10)])
    assert shares.shape == (5, 8)
    assert (np.diff(shares, axis=0) >= 0).all()
    assert np.sum(shares[0] > 1 / 4) < np.sum(shares[-1] > 1 / 4)


def test_4_the_package_warns_as_if_a_miss_costs_3():
    assert 1 - TRUSTED_SHARE == 1 / (1 + 3)


def test_4_the_level_and_the_risk_by_hand():
    errors, votes = np.array([0.1, 0.1, 0.2, 0.7, 0.9]), np.full(5, 1 / 5)
    assert level_by_vote(errors, votes, (0.5, 0.8)) == CAUTIONED
    assert votes @ errors == pytest.approx(0.4)
