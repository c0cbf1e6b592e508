"""What lessons 11 to 13 say, held over several seeds."""

from pathlib import Path

import nbformat
import numpy as np
import pytest
from crepes import ConformalRegressor
from refresh_notebooks import worked_solution
from scipy.stats import beta
from sklearn.model_selection import GroupShuffleSplit

from ecm_lite import read_table, recommended
from ecm_lite.conformal import conformal_intervals
from ecm_lite.course import capstone, intervals, lesson12, lesson13
from ecm_lite.course.intervals import is_inside, noisy_beam
from ecm_lite.course.toys import small_forest

pytestmark = pytest.mark.long
seeds = pytest.mark.parametrize("seed", range(3))
ONE, BY_LEVEL, BY_RISK = "One width", "A width for each level", "In proportion to the risk"


def run_lesson_11(namespace, *marks):
    """Run the cells that contain a mark, without the pictures that they end with."""
    path = Path(__file__).parents[2] / "notebooks" / "11_levels_to_guarantees.ipynb"
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "code" and any(mark in cell.source for mark in marks):
            exec(cell.source.split("intervals.plot_")[0], namespace)
    return namespace


@pytest.fixture(scope="module")
def lesson_11():
    return run_lesson_11({}, "import ", "ecm = ", "def in_proportion", "kinds = ")


@pytest.fixture(scope="module")
def beam_ecms():
    return [recommended(small_forest(seed), seed).fit(*noisy_beam(seed, 400)) for seed in range(5)]


@seeds
def test_11_each_kind_keeps_its_own_guarantee(lesson_11, beam_ecms, seed):
    table = intervals.over_draws([beam_ecms[seed]] * 20, lesson_11["kinds"])
    means = table.groupby(["kind", "group"]).mean()
    coverage, width = means["coverage"].unstack(), means["width"].unstack()
    assert coverage["All rows"].between(89, 91).all()
    assert coverage.loc[ONE, "Trusted"] > 90
    assert coverage.loc[ONE, ["Cautioned", "Not trusted"]].max() < 70
    assert coverage.loc[BY_LEVEL].min() > 88
    assert coverage.loc[BY_RISK].min() > 80
    assert width.loc[BY_LEVEL, "Trusted"] < width.loc[ONE, "Trusted"]
    assert width.loc[BY_LEVEL, ["Cautioned", "Not trusted"]].min() > 1.5 * width.loc[ONE].max()


@seeds
def test_11_where_on_the_beam_each_kind_misses(lesson_11, beam_ecms, seed):
    ecm, (X, y) = beam_ecms[seed], noisy_beam(100 + seed, 6000)
    assessed, tonnes = ecm.assess(X), np.floor(X[:, 0])
    held = [noisy_beam(50 + draw, 1000) for draw in range(5)]
    calibrations = [(ecm.assess(X_cal), y_cal) for X_cal, y_cal in held]
    coverage = {}
    for name, kind in lesson_11["kinds"].items():
        inside = sum(is_inside(y, kind(*each, assessed, 0.9)) for each in calibrations) / 5
        coverage[name] = inside.groupby(tonnes).mean()
    noisy = [6, 7]
    is_noisy = np.isin(tonnes, noisy)
    assert assessed["risk"][is_noisy].mean() > 2 * assessed["risk"][~is_noisy].mean()
    assert coverage[ONE][noisy].between(0.45, 0.65).all()
    assert (coverage[ONE].drop(noisy) > 0.97).sum() >= 7  # "most ranges", of eight
    if (assessed["level"][is_noisy] != "Trusted").mean() > 0.5:
        assert coverage[BY_LEVEL].between(0.8, 0.98).all()
    else:
        assert seed != 0  # the lesson's own ECM warns them
        assert coverage[BY_LEVEL][noisy].max() < 0.8
    assert coverage[BY_RISK].between(0.8, 0.98).all()
    assert coverage[BY_RISK][noisy].mean() < 0.9
    assert all((each["level"] == "Not trusted").sum() < 99 for each, _ in calibrations)


def test_11_after_a_shift_no_kind_can_be_relied_on(lesson_11, beam_ecms):
    shown = [lesson_11["ecm"], *run_lesson_11(lesson_11, "others = ")["others"]]
    for ecms in (shown, beam_ecms):
        table = intervals.over_draws(ecms, lesson_11["kinds"], shift=8)
        coverage = table["coverage"].xs("All rows", level="group")
        assert coverage[ONE].max() < 75
        assert coverage[BY_LEVEL].min() < 75
        assert coverage[BY_LEVEL, 0] > coverage[ONE, 0]
        assert min(coverage[BY_RISK].median(), coverage[BY_RISK, 0]) > 90
        if ecms is shown:
            assert coverage[BY_RISK].min() < 75
        for ecm in ecms:
            assert (ecm.assess(noisy_beam(2, 200, shift=8)[0])["level"] != "Trusted").mean() > 0.4


@seeds
@pytest.mark.parametrize("confidence", [0.5, 0.9, 0.99])
def test_11_the_width_in_proportion_to_the_risk_is_crepes(lesson_11, beam_ecms, seed, confidence):
    ecm, (X_cal, y_cal) = beam_ecms[seed], noisy_beam(20 + seed, 300)
    calibration, assessed = ecm.assess(X_cal), ecm.assess(noisy_beam(30 + seed, 50, shift=4)[0])
    residuals = y_cal - calibration["prediction"].to_numpy()
    library = ConformalRegressor().fit(residuals, sigmas=calibration["risk"].to_numpy())
    predictions, risks = assessed[["prediction", "risk"]].to_numpy().T
    expected = library.predict_int(predictions, sigmas=risks, confidence=confidence)
    ours = lesson_11["in_proportion"](calibration, y_cal, assessed, confidence)
    np.testing.assert_allclose(ours, expected)
    np.testing.assert_allclose(conformal_intervals(calibration, y_cal, assessed, confidence), ours)


@seeds
def test_11_the_coverage_of_one_calibration_set_varies(lesson_11, beam_ecms, seed):
    coverages = run_lesson_11(lesson_11 | {"ecm": beam_ecms[seed]}, "coverages = ")["coverages"]
    for n, shares in coverages.items():
        exact = beta(0.8 * (n + 1), 0.2 * (n + 1))  # whatever the errors' distribution
        assert shares.mean() == pytest.approx(0.8, abs=0.005)
        assert np.quantile(shares, [0.05, 0.95]) == pytest.approx(exact.ppf([0.05, 0.95]), abs=0.01)
    assert beta(8, 2).ppf([0.05, 0.95]).round(2).tolist() == [0.57, 0.96]
    assert beta(18, 2).cdf(0.84) > 0.15  # the quiz's 19 rows


def test_11_the_sliders_move_the_intervals_of_the_lessons_ecm(lesson_11, monkeypatch):
    ecm, kinds, drawn = lesson_11["ecm"], lesson_11["kinds"], []
    held = lesson_11["calibration"], lesson_11["y_cal"]
    explorer = intervals.explore_intervals(ecm, kinds, *held)
    explorer.move_to(kind=BY_LEVEL, percent=99)
    assert "Not trusted" in explorer.text.partition("Infinite")[2]
    monkeypatch.setattr(intervals, "_paint", lambda *arguments: drawn.append(arguments[-1]))
    assessed = ecm.assess(noisy_beam(2, 200, shift=3)[0])
    for name, kind in kinds.items():
        explorer.move_to(kind=name, percent=70, shift=3)
        assert drawn[-1].equals(kind(*held, assessed, 0.7))


def test_12_risk_helps_with_detail_and_not_with_noise_on_other_seeds():
    path = Path(__file__).parents[2] / "notebooks" / "12_active_learning.ipynb"
    lesson = {}
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "code" and any(
            k in cell.source for k in ("import ", "def by", "def learn")
        ):
            exec(cell.source, lesson)

    exec(worked_solution(nbformat.read(path, as_version=4))[1].split("figure, panels")[0], lesson)

    def outcome(name, strategy):
        worlds = [lesson12.World(name, seed) for seed in range(10, 16)]
        runs = [(world, *lesson["learn"](world, lesson[strategy])) for world in worlds]
        ends = [
            (c[-1], lesson12.in_patch(world.pool[known[30:]]).mean()) for world, c, known in runs
        ]
        return np.transpose(ends)

    for name in lesson12.WORLDS:
        strategies = ("by_risk", "by_distance", "at_random", "by_committee")
        errors, in_corner = np.stack([outcome(name, each) for each in strategies], axis=1)
        risk, distance, chance, committee = errors
        assert (in_corner[[0, 3]] > 2 * 0.16).all()
        assert sum(in_corner[0] > 1.5 * np.maximum(in_corner[1], in_corner[2])) >= 5
        assert (in_corner[3] > 2 * in_corner[2]).all()
        if name == "Detail":
            assert (np.maximum(risk, committee) < np.minimum(distance, chance)).all()
            assert sum(np.maximum(risk, committee) < 0.6 * np.minimum(distance, chance)) == 5
        else:
            assert max(sum(risk < distance), sum(risk < chance)) < len(risk) / 2
            assert sum(committee < distance) == 0
            assert min(risk.mean(), committee.mean()) > max(distance.mean(), chance.mean())


@seeds
@pytest.mark.filterwarnings("ignore:Left out")
def test_13_the_warnings_help_and_both_cost_rules_land_near_the_cheapest_point(seed):
    X, y = read_table(capstone.FLATS, "rent")
    X = X.drop(columns="Listing").drop_duplicates()
    y, groups = y[X.index], X.pop("Building")
    train, test = next(GroupShuffleSplit(1, test_size=0.25, random_state=seed).split(X, y, groups))
    ecm = recommended(capstone.table_forest(), seed)
    assessed = ecm.fit(X.iloc[train], y.iloc[train], groups.iloc[train]).assess(X.iloc[test])
    errors, risk = np.abs(assessed["prediction"] - y.iloc[test]), assessed["risk"]
    assert capstone.verdict(assessed, y.iloc[test], groups.iloc[test]).startswith(
        "The warnings help"
    )
    costs = lesson13.cost_curve(errors, risk, 100, 1)
    by_chow = costs[(risk <= 100).sum()]
    is_trusted = ecm.retune(tolerance=(100, 200)).assess(X.iloc[test])["level"] == "Trusted"
    by_tolerance = np.where(is_trusted, errors, 100).mean()
    assert max(by_chow, by_tolerance) < min(1.1 * costs.min(), costs[0], costs[-1])
    assert is_trusted.sum() < (risk <= 100).sum()
    assert abs(by_tolerance - by_chow) < 5
    assert (errors[is_trusted] <= 100).mean() > 0.75
    is_trusted = ecm.retune(tolerance=("15%", "30%")).assess(X.iloc[test])["level"] == "Trusted"
    is_within = errors <= 0.15 * assessed["prediction"]
    assert is_within[~is_trusted].mean() < 0.75 < is_within[is_trusted].mean() < 1
    # The investigation, with visits to a third of the flats.
    kept, chance = 2 * len(test) // 3, 100 / 3 + 2 / 3 * errors.mean()
    by_rent = lesson13.cost_curve(errors, assessed["prediction"], 100, 1)[kept]
    assert chance - by_rent > 0.7 * (chance - costs[kept]) > 0
    assert abs(by_rent - costs[kept]) < 10
    newcomer = X.iloc[[0]].assign(District="Airport")
    assert ecm.assess(newcomer)["level"].tolist() == ["Not trusted"]
