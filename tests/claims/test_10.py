"""What lesson 10, the README, docs/results.md and benchmarks/README.md say."""

import re
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from report import promise_shares, tables
from sklearn.model_selection import KFold

from ecm_lite import recommendation as r
from ecm_lite.course.toys import small_forest
from ecm_lite.evaluation.grid import prepared
from ecm_lite.evaluation.measures import skill
from ecm_lite.evaluation.peers import PEERS, Given, gaussian_process
from ecm_lite.evaluation.summaries import load_results, paired_difference, side_by_side
from ecm_lite.meta_features import SIX
from ecm_lite.recommendation.gaussian_process import expected_gap

ROOT = Path(__file__).parents[2]
RESULTS = load_results()
SKILL = side_by_side(RESULTS, "skill")


def test_the_docs_quote_the_stored_grid():
    pages = [ROOT / "docs/results.md", ROOT / "benchmarks/README.md"]
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    assert [name for name, table in tables().items() if text.count(table) != 1] == []
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    for method in ("recommended", "gaussian_process", "ecm", "talk", "baseline"):
        assert f"| {SKILL[method].mean():.2f} | {SKILL[method][:, 'forest'].mean():.2f} |" in readme


def test_10_recommended_leads_every_peer_but_not_beyond_doubt():
    assert SKILL[list(PEERS)].mean().idxmax() == "gaussian_process"
    assert SKILL["recommended"].mean() >= 1.02 * SKILL["gaussian_process"].mean()
    for by in ("task", "regressor"):
        means = SKILL.groupby(by).mean()
        lead = means["recommended"] - means[list(PEERS)].max(axis=1)
        assert (lead > 0).all()
    assert means["recommended"].idxmin() == "forest"
    for _, rows in RESULTS.groupby("regressor"):
        assert paired_difference(rows, "recommended", "gaussian_process")["low"] < 0


def test_trusted_keeps_its_promise_on_every_test_set():
    within = promise_shares().filter(like="within")
    assert within.shape == (17, 2)
    assert (within >= 0.75).all(axis=None)
    assert [within.min(axis=None).round(2), within.max(axis=None).round(2)] == [0.81, 1]


def test_10_the_expected_error_under_a_bell_curve():
    targets = np.random.default_rng(0).normal(10, 2, 200_000)
    for prediction, risk in [(10, 1.6), (15, 5)]:
        assert expected_gap(np.array(prediction - 10.0), np.array(2.0)).round(1) == risk
        assert np.abs(prediction - targets).mean().round(1) == risk


def test_10_skill_sees_only_the_order_of_the_risks():
    errors, risk = np.random.default_rng(0).exponential(size=(2, 200))
    assert skill(errors, 2 * risk) == skill(errors, risk)
    assert skill(errors, np.full(200, errors.mean())) == pytest.approx(0, abs=1e-9)


@pytest.mark.long
@pytest.mark.parametrize("seed", [4, 5, 6])
def test_10_the_risk_is_about_calibrated_and_a_little_high_in_the_lowest_bin(seed):
    X, y = prepared("concrete")
    folds = []
    for train, test in KFold(3, shuffle=True, random_state=seed).split(X):
        assessed = r.recommended(small_forest(seed), seed).fit(X[train], y[train]).assess(X[test])
        folds.append(assessed.assign(error=np.abs(assessed["prediction"] - y[test])))
    tested = pd.concat(folds, ignore_index=True)[["risk", "error"]]
    bins = tested.groupby(pd.qcut(tested["risk"], 5, labels=False)).mean()
    ratio = bins["error"] / bins["risk"]
    assert bins["error"].is_monotonic_increasing
    assert 0.65 < ratio[0] < 1
    assert ratio[1:].between(0.8, 1.2).all()
    assert (tested["error"] > 3 * tested["risk"]).any()


def local_bias(near):
    return np.abs((near.weights * (near.targets - near.fitted)).sum(axis=1))


@pytest.mark.long
def test_10_the_race_on_other_seeds():
    def without(*removed):
        return [each for each in r.RECOMMENDED if each not in removed]

    entrants = {
        "all": r.RECOMMENDED,
        "six": SIX,
        "seven": [*SIX, local_bias],
        "no six": without(*SIX),
        "no challengers": without(
            r.expected_error, r.challenger_error, r.consensus_gap, r.challenger_gap
        ),
    }
    X, y = prepared("concrete")
    skills = []
    for seed in range(1, 5):
        train, test = next(KFold(3, shuffle=True, random_state=seed).split(X))
        ecm = r.recommended(small_forest(seed), seed).fit(X[train], y[train])
        prediction = ecm.predict(X[test])
        risks = {"GP": gaussian_process(Given(X[train], y[train], None, X[test], prediction))}
        for name, functions in entrants.items():
            risks[name] = ecm.retune(meta_feature_functions=functions).assess(X[test])["risk"]
        skills.append({name: skill(prediction - y[test], risk) for name, risk in risks.items()})
    by_split = pd.DataFrame(skills)
    gain = by_split["seven"] - by_split["six"]
    assert (gain.abs() < 0.05).sum() >= 3  # it changes the skill "a little"
    assert gain.max() > 0  # "on other splits, it can raise the skill a little"
    lead = by_split.rsub(by_split["all"], axis=0)
    assert (lead["GP"] > 0).all()
    assert (by_split["GP"] > by_split[["six", "seven"]].max(axis=1) + 0.1).all()
    assert (lead["no six"].abs() < 0.03).all()
    assert (lead["no challengers"] > 0.05).all()


@pytest.mark.long
@pytest.mark.parametrize("seed", [3, 4, 5])
def test_10_noise_lowers_the_ceiling(seed):
    cells = nbformat.read(ROOT / "notebooks/10_better_meta_features.ipynb", as_version=4).cells
    code, lesson = [cell.source for cell in cells if cell.cell_type == "code"], {}
    exec(code[0], lesson)
    for name in ("run", "world"):
        exec(re.search(rf"def {name}\(.*?\n\n\n", "\n\n\n".join(code), re.S)[0], lesson)
    calm, noisy = (list(lesson["world"](noise, seed).values()) for noise in (0.1, 1))
    assert min(calm) > 0.8 > 0.5 > max(noisy)
    assert calm[1] == pytest.approx(calm[0], abs=0.1)
