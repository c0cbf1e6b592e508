"""What lessons 11 to 13 say, held over several seeds."""

from pathlib import Path

import nbformat
import numpy as np
import pytest
from sklearn.model_selection import GroupShuffleSplit

from ecm_lite import read_table, recommended
from ecm_lite.course import capstone, lesson11, lesson12, lesson13
from ecm_lite.course.machinery.drawing import codes_of
from ecm_lite.course.toys import cloud_data, small_forest

pytestmark = pytest.mark.slow
seeds = pytest.mark.parametrize("seed", range(3))


@seeds
def test_11_coverage_holds_by_level_and_fails_under_a_shift(seed):
    ecm = recommended(small_forest(seed), seed).fit(*cloud_data(seed, 400))
    means = lesson11.over_seeds(ecm, 30).groupby(level=[0, 1]).mean()
    plain, each = means.loc["One plain interval"], means.loc["One for each level"]
    assert 89 < plain["coverage"]["All rows"] < 91
    assert plain["coverage"]["Trusted"] > 95 > 70 > plain["coverage"]["Cautioned"]
    assert each["coverage"].between(88, 95).all()
    assert each["width"]["Trusted"] < plain["width"]["Trusted"] < each["width"]["Cautioned"]
    for shift, most in [(2, 95), (8, 60)]:
        shifted = lesson11.over_seeds(ecm, 5, shift).groupby(level=[0, 1]).mean()["coverage"]
        assert shifted["One plain interval", "All rows"] < shifted["One for each level", "All rows"]
        assert shifted["One for each level", "All rows"] < most


def test_12_risk_helps_with_detail_and_not_with_noise_on_other_seeds():
    path = Path(__file__).parents[2] / "notebooks" / "12_active_learning.ipynb"
    lesson = {}
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "code" and any(
            k in cell.source for k in ("import ", "def by", "def learn")
        ):
            exec(cell.source, lesson)

    def outcome(name, strategy):
        worlds = [lesson12.World(name, seed) for seed in range(10, 16)]
        runs = [(world, *lesson["learn"](world, lesson[strategy])) for world in worlds]
        ends = [
            (c[-1], lesson12.in_patch(world.pool[known[30:]]).mean()) for world, c, known in runs
        ]
        return np.median(ends, axis=0)

    for name in lesson12.WORLDS:
        risk, distance, chance = (outcome(name, s) for s in ("by_risk", "by_distance", "at_random"))
        assert risk[1] > 1.5 * max(distance[1], chance[1])
        if name == "Detail":
            assert risk[0] < 0.6 * min(distance[0], chance[0])
        else:
            assert risk[0] > max(distance[0], 0.9 * chance[0])


@seeds
@pytest.mark.filterwarnings("ignore:Left out")
def test_13_the_warnings_help_and_the_cost_rule_lands_near_the_cheapest_point(seed):
    X, y = read_table(capstone.FLATS, "rent")
    X = X.drop(columns="Listing").drop_duplicates()
    y, groups = y[X.index], X.pop("Building")
    train, test = next(GroupShuffleSplit(1, test_size=0.25, random_state=seed).split(X, y, groups))
    ecm = recommended(capstone.table_forest(), seed, n_jobs=2)
    assessed = ecm.fit(X.iloc[train], y.iloc[train], groups.iloc[train]).assess(X.iloc[test])
    errors, risk = np.abs(assessed["prediction"] - y.iloc[test]), assessed["risk"]
    assert capstone.verdict(errors, risk, groups.iloc[test]).startswith("The warnings help")
    costs = lesson13.cost_curve(errors, risk, 100, 1)
    assert costs[(risk <= 100).sum()] < min(1.1 * costs.min(), costs[0], costs[-1])
    retuned = ecm.retune(cutoffs=capstone.cutoffs_from_costs(ecm, 100, 1))
    assert retuned.assessor_.risk_thresholds == pytest.approx([100, 200], rel=0.02)
    by_rule = (risk > 100).astype(int) + (risk > 200)
    assert (codes_of(retuned.assess(X.iloc[test])) == by_rule).mean() > 0.98
