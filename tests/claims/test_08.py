"""What lessons 08 and 08b say."""

import pytest

from ecm_lite.evaluation.summaries import load_results, paired_difference, side_by_side

RESULTS = load_results()
SKILL = side_by_side(RESULTS, "skill")


def test_08_the_scorecard():
    trusted, warned = (side_by_side(RESULTS, f"mse_{key}") for key in ("trusted", "warned"))
    ratio = (warned["ecm"] / trusted["ecm"]).dropna()
    assert ((ratio > 1).groupby("task").mean() > 0.8).all()
    wins = (trusted["ecm"] < trusted["baseline"]) & (warned["ecm"] > warned["baseline"])
    assert (wins.groupby("task").mean() < 0.4).all()
    _, low, high = paired_difference(RESULTS, "ecm", "baseline")
    assert low < 0 < high
    share = side_by_side(RESULTS, "share_trusted").groupby("task").mean()
    assert share["ecm"]["standard"] > share["baseline"]["standard"]
    assert (share["ecm"] < share["baseline"] - 0.1)[["cluster", "extrapolation"]].all()


def test_08_the_ablation():
    mean, by_task = SKILL.mean(), SKILL.groupby("task").mean()
    assert mean["meta_random"] < mean["baseline"]
    assert mean["meta_projection"] == pytest.approx(mean["baseline"], abs=0.02)
    assert mean["ecm_euclidean"] == pytest.approx(mean["ecm"], abs=0.02)
    assert mean.drop("recommended").idxmax() == "residual_forest"
    lead = by_task["ecm"] - by_task["baseline"]
    assert lead["extrapolation"] > 0 > max(lead["standard"], lead["interpolation"])
    assert set(SKILL["ecm"].groupby("dataset").mean().nsmallest(2).index) == {"wine", "power_plant"}
