"""What decks 5 to 8 say, held over several seeds. The simulations are the decks' own."""

from functools import cache
from itertools import permutations
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pytest
from scipy import stats

from ecm_lite import audit
from ecm_lite.evaluation.measures import risk_coverage, skill
from ecm_lite.evaluation.tasks import task_splits

pytestmark = pytest.mark.long
DECKS = Path(__file__).parents[2] / "teaching" / "decks"
seeds = pytest.mark.parametrize("seed", range(5))


@cache
def deck(number):
    """Give the names that a deck's first cell defines."""
    [path] = DECKS.glob(f"{number}_*.ipynb")
    names = {}
    exec(nbformat.read(path, as_version=4).cells[0].source, names)
    return SimpleNamespace(**names)


def area(squared_errors):
    return risk_coverage(np.sqrt(squared_errors), np.arange(len(squared_errors))).mean()


@seeds
def test_5_warned_flights_are_worse(seed):
    ecm = deck(5).quick_ecm().fit(*deck(5).flights(seed))
    X, y = deck(5).flights(seed + 1)
    assessed = ecm.assess(X)
    squared, is_trusted = (assessed["prediction"] - y) ** 2, assessed["level"] == "Trusted"
    assert squared[~is_trusted].mean() > squared[is_trusted].mean()


@seeds
def test_5_the_first_component_follows_the_wind(seed):
    X, _ = deck(5).flights(seed)
    ends = [s.test for s in task_splits(X) if s.task == "extrapolation" and s.component == 1]
    calm, windy = sorted((X["wind"][rows] for rows in ends), key=np.mean)
    assert calm.max() < 4
    assert windy.min() > 8


def test_5_an_early_swap_costs_nine_times_as_much_as_a_late_one():
    perfect = area(np.arange(1, 11))
    assert area([2, 1, *range(3, 11)]) - perfect == pytest.approx(1 / 10)
    assert area([*range(1, 9), 10, 9]) - perfect == pytest.approx(1 / 90)


def test_5_the_last_four_places_cost_more_than_the_other_fifteen():
    at = {place: area(np.insert(np.arange(1, 20), place - 1, 100)) for place in (1, 5, 20)}
    assert at[1] - at[5] > at[5] - at[20]


@seeds
def test_5_the_sorted_order_is_best_and_chance_is_the_mse(seed):
    squared = np.random.default_rng(seed).exponential(size=5)
    areas = [area(order) for order in permutations(squared)]
    assert min(areas) == pytest.approx(area(np.sort(squared)))
    assert np.mean(areas) == pytest.approx(squared.mean())


@seeds
def test_5_the_reversed_risk_has_a_skill_below_minus_1(seed):
    X, errors = deck(5).line_errors(seed)[1]
    assert skill(errors, X["wind"]) == pytest.approx(0.8, abs=0.07)
    assert skill(errors, -X["wind"]) < -1


@seeds
def test_5_wind_and_gusts_replace_each_other(seed):
    full, no_wind, no_gusts, neither = deck(5).ablation(seed).values()
    assert [no_wind, no_gusts] == pytest.approx([full, full], abs=0.03)
    assert full > 0.7
    assert abs(neither) < 0.15


@seeds
def test_6_high_tide_is_trusted_and_has_the_largest_error(seed):
    ecm, hours, readings = deck(6).capped_ecm(seed)
    queries = np.linspace(0, 12, 49)
    assessed = ecm.assess(queries[:, None])
    errors = np.abs(assessed["prediction"] - deck(6).tide(queries))
    assert queries[errors.argmax()] == 6
    assert errors.max() == pytest.approx(0.7)
    assert (assessed["level"][abs(queries - 6) <= 1] == "Trusted").all()
    assert (assessed["level"] == "Trusted").mean() > 0.9
    assert np.ptp(readings[np.argsort(abs(hours - 6))[:5]]) == 0


def test_6_one_reading_gives_the_derived_mean_and_variance():
    mean, std = deck(6).process(np.zeros(1), np.array([1.2]), np.array([6.0]))
    assert mean.item() == pytest.approx(-1.2 / (1 + 0.15**2))
    assert std.item() ** 2 == pytest.approx(1 - 1 / (1 + 0.15**2))


@seeds
@pytest.mark.parametrize(("wait", "largest_std"), [(3, 0.15), (9, 0.15), (6, 1), (12, 1)])
def test_6_a_second_reading_helps_most_after_3_or_9_hours(seed, wait, largest_std):
    random, times = np.random.default_rng(seed), np.arange(25)
    angles = 2 * np.pi * times / 12
    tides = random.normal(size=(4000, 2)) @ [np.cos(angles), np.sin(angles)]
    readings = random.normal(tides[:, [0, wait]], deck(6).NOISE)
    means, std = deck(6).process(np.array([0, wait]), readings, times)
    assert std.max() == pytest.approx(largest_std, abs=0.005)
    assert (means - tides).std(axis=0) == pytest.approx(std, rel=0.05)


@seeds
def test_6_agreeing_with_an_unsure_process_is_riskier(seed):
    monday, friday = np.random.default_rng(seed).normal([0.3, 0], [0.2, 0.5], (50_000, 2)).T
    assert [np.mean(monday**2), np.mean(friday**2)] == pytest.approx([0.13, 0.25], abs=0.01)
    assert [abs(monday).mean(), abs(friday).mean()] == pytest.approx([0.31, 0.4], abs=0.01)


def misses(seed, **settings):
    """Give the shares above and below the band, and the half-width, as means of 40 draws."""
    draws = [deck(7).conformal(40 * seed + i, **settings) for i in range(40)]
    return np.mean([[np.mean(y > f + q), np.mean(y < f - q), q] for _, y, f, q in draws], axis=0)


@seeds
def test_7_a_poor_regressor_keeps_its_coverage_with_three_times_the_width(seed):
    line, poor = misses(seed), misses(seed, regressor="Always the mean")
    assert [line[:2].sum(), poor[:2].sum()] == pytest.approx([0.1, 0.1], abs=0.02)
    assert 2.5 < poor[2] / line[2] < 3.5


@seeds
def test_7_with_skewed_noise_nearly_all_misses_are_above(seed):
    above, below, _ = misses(seed, delays=True)
    assert above == pytest.approx(0.1, abs=0.02)
    assert below < 0.01


@seeds
def test_7_the_ends_are_best_for_a_line_and_worst_for_a_curve(seed):
    middle, even, ends = (deck(7).fitted_lines(plan, 0, seed)[1] for plan in deck(7).PLANS)
    assert ends < even < middle
    middle, even, ends = (deck(7).fitted_lines(plan, 600, seed)[1] for plan in deck(7).PLANS)
    assert even < middle < ends


@seeds
@pytest.mark.parametrize(("plan", "spread"), [("Evenly spread", 0.112), ("At the two ends", 0.24)])
def test_7_the_derived_variance_of_a_line(seed, plan, spread):
    lines, _ = deck(7).fitted_lines(plan, 0, seed)
    derived = 8**2 / 6 + (deck(7).THICKNESSES - 0.3) ** 2 * 8**2 / spread
    assert lines.var(axis=1) == pytest.approx(derived, rel=0.12)


@cache
def launch(seed):
    X, assessed, weights = deck(8).launch(seed)
    return X, assessed, weights, (assessed["prediction"] - weights).abs()


@seeds
def test_8_the_risk_follows_the_blur_and_has_the_size_of_the_error(seed):
    X, assessed, _, errors = launch(seed)
    assert X["blur"].corr(assessed["risk"]) > 0.5
    assert errors.mean() == pytest.approx(assessed["risk"].mean(), rel=0.15)
    assert (assessed["level"] != "Trusted").mean() > 0.2


def test_8_the_upper_quartile_of_a_bell_curves_errors_is_above_their_mean():
    assert round(stats.halfnorm.ppf(0.75) / stats.halfnorm.mean(), 1) == 1.4


@seeds
def test_8_an_exact_scale_is_used_for_most_animals_and_a_poor_scale_for_few(seed):
    risk = launch(seed)[1]["risk"]
    assert (risk > 12).mean() > 0.6
    assert (risk > 30).mean() < 0.1


@seeds
def test_8_weighing_loses_money_at_a_risk_of_16_and_saves_money_at_20(seed):
    sizes = np.abs(np.random.default_rng(seed).normal(size=(3, 20_000))) / stats.halfnorm.mean()
    at_16, at_20, of_scale = sizes.mean(axis=1) * [16, 20, 6]
    assert 3 * at_16 < 36 + 3 * of_scale < 3 * at_20


@seeds
def test_8_nearly_half_of_the_errors_are_above_their_risk(seed):
    _, assessed, _, errors = launch(seed)
    assert 0.35 < (errors > assessed["risk"]).mean() < 0.52
    assert stats.halfnorm.sf(stats.halfnorm.mean()) == pytest.approx(0.42, abs=0.01)


@seeds
def test_8_replacing_predictions_turns_the_levels_upside_down(seed):
    _, assessed, weights, errors = launch(seed)
    logs = {percent: deck(8).overwritten(assessed, weights, percent) for percent in (0, 25, 100)}
    assert audit(logs[0], weights)["verdict"].item().startswith("Warned rows have larger errors.")
    assert audit(logs[100], weights)["verdict"].item().startswith("Alarm. The levels are upside")
    is_warned = assessed["level"] != "Trusted"
    saved = (logs[25]["prediction"] - weights).abs()
    real_gap, saved_gap = (e[is_warned].mean() - e[~is_warned].mean() for e in (errors, saved))
    assert saved_gap < 0.7 * real_gap
