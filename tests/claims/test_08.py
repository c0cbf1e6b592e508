"""What lessons 08 and 08b say."""

import re
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from named_sets import VERDICT
from sklearn.linear_model import LinearRegression

from ecm_lite import EmpiricalConfidenceRegressor, load_dataset
from ecm_lite.course import lesson08, races
from ecm_lite.course.exercises.lesson08b import mean_cost
from ecm_lite.course.toys import small_forest
from ecm_lite.evaluation.measures import by_level
from ecm_lite.evaluation.regressors import REGRESSORS, make_regressor
from ecm_lite.evaluation.summaries import (
    load_results,
    paired_difference,
    pooled_levels,
    side_by_side,
)
from ecm_lite.evaluation.tasks import TASKS, task_splits

RESULTS = load_results().query("method != 'recommended'")
SKILL = side_by_side(RESULTS, "skill")
THREE = RESULTS[RESULTS["method"].isin(["ecm", "talk", "baseline"])]
TRUSTED, WARNED = (side_by_side(THREE, f"mse_{key}") for key in ("trusted", "warned"))
MORE = load_results("verdict")
LESSON_08B = Path(__file__).parents[2] / "notebooks/08b_comparing_fairly.ipynb"
seeds = pytest.mark.parametrize("seed", range(3))


def arrays(name):
    return [part.to_numpy() for part in load_dataset(name)]


def linear_ecm(seed, **settings):
    return EmpiricalConfidenceRegressor(LinearRegression(), random_state=seed, **settings)


def above(a, b):
    return (a > b).where(a.notna() & b.notna()).astype(float)


def by_task(table):
    return table.groupby(["task", "dataset"]).mean().groupby("task").mean()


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


@pytest.mark.parametrize("method", ["ecm", "talk"])
def test_08_claim_2_holds_in_a_minority(method):
    wins = above(TRUSTED["baseline"], TRUSTED[method]) * above(WARNED[method], WARNED["baseline"])
    assert (by_task(wins) < 0.4).all()


def test_08_trusted_rows_get_worse_under_shift():
    means = TRUSTED.groupby(["dataset", "regressor", "task"]).mean()
    growth = means / means.xs("standard", level="task")
    assert set(growth["ecm"].groupby("task").median().drop("standard").round(1)) == {1.3, 1.4}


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


def lead(rows, method, other):
    return paired_difference(rows, method, other).round(2).tolist()


def is_clear(rows, method, other):
    _, low, high = paired_difference(rows, method, other)
    return low * high > 0


def test_08_the_ecm_has_no_general_lead():
    by_dataset = SKILL.groupby("dataset").mean()
    leads = by_dataset["ecm"] - by_dataset["baseline"]
    assert set(leads.index[leads > 0]) == {"energy", "yacht"}
    assert leads.std() < by_dataset[["ecm", "baseline"]].std().min() / 2
    assert lead(RESULTS, "ecm", "baseline") == [-0.01, -0.09, 0.07]
    assert lead(RESULTS, "talk", "baseline")[2] < 0
    assert lead(MORE, "ecm", "baseline") == [0.04, -0.02, 0.09]
    assert set(MORE["dataset"]) == set(VERDICT)
    for task in TASKS:
        six, more = (each[each["task"] == task] for each in (RESULTS, MORE))
        for rows in (six, more):
            assert (lead(rows, "ecm", "baseline")[0] > 0) == (task in ("cluster", "extrapolation"))
        assert is_clear(more, "ecm", "baseline") == task.endswith("polation")


def run_08b(seed):
    cells = nbformat.read(LESSON_08B, 4).cells
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    *lines, _ = "\n".join(code).replace("random_state=0", f"random_state={seed}").splitlines()
    exec(re.sub(r"(?m)^(races|lesson08b)\..*", "", "\n".join(lines)), names := {})
    return names


@pytest.mark.slow
def test_08b_projection_cuts_help_and_recommended_leads():
    lesson = run_08b(0)
    first, second = (pd.DataFrame(lesson[name]).T for name in ("first", "second"))
    assert (first["low"] < 0).all()
    losing = first.index[first["difference"] < -0.04]
    assert list(losing) == ["ordinary rows", "few features", "high noise"]
    assert round(second.loc["all", "difference"], 2) == 0.04
    assert second.loc["all", "low"] > 0
    assert second.loc["shifted rows", "difference"] > second.loc["ordinary rows", "difference"]
    assert second["difference"][3:].between(0.03, 0.06).all()
    for leads in lesson["leads"].values():
        talk, rival, process, best = leads.values()
        assert talk["high"] < 0 < best["low"]
        assert rival["low"] < 0 < rival["high"]
        assert round(best["difference"], 1) == 0.1
        assert 0 < best["difference"] - process["difference"] < 0.04


@pytest.mark.long
@seeds
def test_08b_the_decision(seed):
    lesson = run_08b(seed)
    errors, risk, ends = lesson["errors"], lesson["calibration"]["risk"], lesson["intervals"]
    assert 1.05 < risk.mean() / errors.mean() < 1.5
    assert lesson["y_new"].between(ends["lower"], ends["upper"]).mean() == pytest.approx(0.9, 0.06)

    def costs(check):
        return pd.Series({k: mean_cost(errors, e, check, 100) for k, e in lesson["warned"].items()})

    assert costs(150)[2.0:3.5].max() < min(150, 100 * errors.mean())
    assert [costs(check).idxmin() for check in range(50, 300, 25)] == sorted(
        costs(check).idxmin() for check in range(50, 300, 25)
    )
    assert costs(50).min() > 49


@pytest.mark.parametrize("n", [1, 5, 17])
def test_any_number_of_entrants_can_race(n):
    random = np.random.default_rng(0)
    risks = pd.DataFrame(random.random((40, n))).add_prefix("entrant ")
    explorer = races.explore_coverage(random.random(40), risks, "dB")
    explorer.controls["percent"].value = 50
    assert explorer.text.count("entrant") == n
    looks = {(line.get_color(), line.get_linestyle()) for line in explorer.figure.axes[0].lines}
    assert len(looks) == min(n, len(races.STYLES)) + 1
