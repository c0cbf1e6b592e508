"""What lessons 08 and 08b say."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split

from ecm_lite import EmpiricalConfidenceRegressor, RandomSplitter, load_dataset
from ecm_lite.course import lesson08, races
from ecm_lite.course.toys import small_forest
from ecm_lite.evaluation.measures import by_level, risk_coverage, skill
from ecm_lite.evaluation.regressors import REGRESSORS, make_regressor
from ecm_lite.evaluation.summaries import (
    load_results,
    paired_difference,
    pooled_levels,
    side_by_side,
)
from ecm_lite.evaluation.tasks import task_splits
from ecm_lite.meta_features import original_features

RESULTS = load_results().query("method != 'recommended'")
SKILL = side_by_side(RESULTS, "skill")
THREE = RESULTS[RESULTS["method"].isin(["ecm", "talk", "baseline"])]
TRUSTED, CAUTIONED, NOT_TRUSTED, WARNED = (
    side_by_side(THREE, f"mse_{key}") for key in ("trusted", "cautioned", "not_trusted", "warned")
)
SHARE = side_by_side(THREE, "share_trusted")
seeds = pytest.mark.parametrize("seed", range(3))


def arrays(name):
    return [part.to_numpy() for part in load_dataset(name)]


def linear_ecm(seed, **settings):
    return EmpiricalConfidenceRegressor(LinearRegression(), random_state=seed, **settings)


def above(a, b):
    return (a > b).where(a.notna() & b.notna()).astype(float)


def by_task(table):
    return table.groupby(["task", "dataset"]).mean().groupby("task").mean()


def test_08_the_live_interpolation_split_is_the_only_one_mostly_warned():
    mostly_warned = SHARE["ecm"]["airfoil"].xs("interpolation", level="task").unstack(0) < 0.5
    assert mostly_warned.iloc[0].all()
    assert not mostly_warned.iloc[1:].any(axis=None)


@pytest.mark.long
@seeds
@pytest.mark.parametrize("name", REGRESSORS)
def test_08_trusted_beats_cautioned_and_a_lower_cutoff_lowers_its_mse(name, seed):
    X, y = arrays("airfoil")
    *_, train, test = next(task_splits(X, seed))
    regressor = small_forest(seed) if name == "forest" else make_regressor(name)
    ecm = EmpiricalConfidenceRegressor(regressor, random_state=seed).fit(X[train], y[train])
    mse = by_level(ecm.assess(X[test]), y[test])["mse"]
    assert mse["Trusted"] < mse["Cautioned"]
    usual, strict = (
        by_level(ecm.retune(cutoffs=(cutoff, 0.95)).assess(X[test]), y[test]).loc["Trusted"]
        for cutoff in (0.8, 0.5)
    )
    assert (strict < usual).all()


def test_08_claim_1_holds_and_the_baseline_passes_too():
    mild = by_task(above(WARNED, TRUSTED))
    assert (mild > 0.5).all(axis=None)
    assert (mild["ecm"] > 0.8).all()
    assert (mild["talk"] < mild["ecm"]).all()
    in_order = by_task(above(CAUTIONED, TRUSTED) * above(NOT_TRUSTED, CAUTIONED))
    assert (in_order < mild).all(axis=None)


@pytest.mark.parametrize("method", ["ecm", "talk"])
def test_08_claim_2_holds_in_a_minority(method):
    wins = above(TRUSTED["baseline"], TRUSTED[method]) * above(WARNED[method], WARNED["baseline"])
    assert (by_task(wins) < 0.4).all()
    trusts_more = SHARE[method] > SHARE["baseline"] + 0.1
    for mse in (TRUSTED, WARNED):
        assert above(mse[method], mse["baseline"])[trusts_more].mean() > 0.5


def test_08_trusted_rows_get_worse_under_shift():
    means = TRUSTED.groupby(["dataset", "regressor", "task"]).mean()
    growth = means / means.xs("standard", level="task")
    assert (growth.groupby("task").median().drop("standard") > 1.2).all(axis=None)
    far = growth.xs("extrapolation", level="task")
    assert far.median()[["ecm", "baseline"]].round(1).tolist() == [1.5, 3.0]
    assert growth.xs("cluster", level="task")["ecm"].quantile(0.75) > 2
    share = by_task(SHARE)
    assert (share["ecm"] < share["baseline"] - 0.1)[["cluster", "extrapolation"]].all()


def test_08_the_stored_bars_add_up():
    for _, rows in THREE.groupby(["dataset", "regressor", "task", "method"]):
        share, mse = pooled_levels(rows)[:3].to_numpy().T
        whole = np.average(rows["mse"], weights=rows["n_test"])
        assert whole == pytest.approx(np.nansum(share * mse), rel=1e-3)
        assert lesson08._whole_percents(share).sum() == 100


@pytest.mark.long
@seeds
def test_08_the_share_warned_forecasts_a_batch_only_weakly(seed):
    X, y = arrays("energy")
    found = []
    for task, _, _, train, test in task_splits(X):
        if task != "standard":
            batch = linear_ecm(seed).fit(X[train], y[train]).assess(X[test])
            squared = (batch["prediction"] - y[test]) ** 2
            found.append([(batch["level"] != "Trusted").mean(), squared.mean()])
    batches = pd.DataFrame(found, columns=["warned", "mse"])
    assert 0 < batches.corr("spearman").loc["warned", "mse"] < 0.8
    best_first = batches.sort_values("mse")["warned"].tolist()
    assert best_first[1] > 0.8 > best_first[-3]


@pytest.mark.long
@seeds
def test_08b_strictness_wins_on_trusted_mse_but_not_on_skill(seed):
    X, X_test, y, y_test = train_test_split(*arrays("airfoil"), random_state=seed)
    ecm = linear_ecm(seed).fit(X, y)
    plain = {"meta_feature_functions": [original_features], "splitter": RandomSplitter()}
    baseline = linear_ecm(seed, guard=False, **plain).fit(X, y)
    usual, strict, base = (
        m.assess(X_test) for m in (ecm, ecm.retune(cutoffs=(0.5, 0.95)), baseline)
    )
    assert np.argmin([by_level(t, y_test)["mse"]["Trusted"] for t in (usual, strict, base)]) == 1
    errors = np.abs(usual["prediction"] - y_test)
    assert strict["risk"].equals(usual["risk"])
    is_below = risk_coverage(errors, usual["risk"]) < risk_coverage(errors, base["risk"])
    assert 0.1 < is_below.mean() < 0.9  # the curves cross


@pytest.mark.long
@seeds
def test_08b_luck_gives_large_leads_on_few_rows(seed):
    X, X_test, y, y_test = train_test_split(*arrays("airfoil"), random_state=seed)
    twins = [linear_ecm(4 * seed + i).fit(X, y).assess(X_test) for i in range(4)]
    errors = np.abs(twins[0]["prediction"].to_numpy() - y_test)
    risks, random = np.array([twin["risk"] for twin in twins]), np.random.default_rng(seed)

    def gap(size):
        kept = random.choice(len(errors), size, replace=False)
        return np.ptp([skill(errors[kept], r[kept]) for r in random.choice(risks, 2, False)])

    gaps = np.array([[gap(size) for _ in range(300)] for size in (10, 30, 300)])
    assert 0.01 < np.mean(gaps[0] > 0.1) < 0.25
    assert np.quantile(gaps[1], 0.95) < 0.05
    assert (np.diff(np.quantile(gaps, 0.95, axis=1)) < 0).all()


@pytest.mark.long
@seeds
def test_08b_thirty_rows_can_move_the_lead_of_one_method_over_another(seed):
    X, X_test, y, y_test = train_test_split(*arrays("airfoil"), random_state=seed)
    baseline = {"meta_feature_functions": [original_features], "splitter": RandomSplitter()}
    ours, theirs = (linear_ecm(seed, **each).fit(X, y).assess(X_test) for each in ({}, baseline))
    errors, random = np.abs(ours["prediction"] - y_test), np.random.default_rng(seed)
    samples = [random.choice(len(errors), 30, replace=False) for _ in range(300)]
    leads = np.array(
        [skill(errors[s], ours["risk"][s]) - skill(errors[s], theirs["risk"][s]) for s in samples]
    )
    assert np.mean(np.abs(leads - leads.mean()) > 0.1) > 1 / 20


def test_08b_the_ecm_has_no_clear_lead():
    by_dataset = SKILL.groupby("dataset").mean()
    lead = by_dataset["ecm"] - by_dataset["baseline"]
    assert set(lead.index[lead < 0]) == {"concrete", "power_plant", "wine"}
    for method in ("ecm", "baseline"):
        assert lead.std() < by_dataset[method].std() / 2
    assert paired_difference(RESULTS, "ecm", "baseline").round(2).tolist() == [-0.01, -0.09, 0.07]
    for task, rows in RESULTS.groupby("task"):
        difference, low, high = paired_difference(rows, "ecm", "baseline")
        assert low < 0
        assert (high < 0) == (task == "standard")
        assert (difference > 0) == (task in ("cluster", "extrapolation"))


def test_08b_the_ablation():
    swap = paired_difference(RESULTS, "meta_random", "baseline")
    cuts = paired_difference(RESULTS, "meta_projection", "meta_random")
    guard = paired_difference(RESULTS, "ecm", "meta_projection")
    for step in (swap, cuts, guard):
        assert step["low"] < 0 < step["high"]


def test_08b_the_rivals():
    mean = SKILL.mean()
    assert mean.idxmax() == "gaussian_process"
    assert (mean[["residual_forest", "quantile_forest", "extra_trees_gap"]] > mean["ecm"]).all()
    assert paired_difference(RESULTS, "gaussian_process", "talk").round(2)["difference"] == 0.19
    assert paired_difference(RESULTS, "gaussian_process", "ecm").round(2)["difference"] == 0.11
    for method in ("talk", "ecm"):
        assert paired_difference(RESULTS, "gaussian_process", method)["low"] > 0.05
    assert paired_difference(RESULTS, "gaussian_process", "baseline")["low"] > 0
    for method in ("residual_forest", "quantile_forest", "extra_trees_gap"):
        assert paired_difference(RESULTS, method, "ecm")["low"] < 0
    assert paired_difference(RESULTS, "ecm", "neighbour_distance")["low"] > 0


@pytest.mark.parametrize("n", [1, 5, 17])
def test_08b_any_number_of_entrants_can_race(n):
    random = np.random.default_rng(0)
    risks = pd.DataFrame(random.random((40, n))).add_prefix("entrant ")
    explorer = races.explore_coverage(random.random(40), risks, "dB")
    explorer.controls["percent"].value = 50
    assert explorer.text.count("entrant") == n
    looks = {(line.get_color(), line.get_linestyle()) for line in explorer.figure.axes[0].lines}
    assert len(looks) == min(n, len(races.STYLES)) + 1
