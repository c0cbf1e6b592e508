"""What lesson 10, the README, docs/results.md and benchmarks/README.md say."""

import re
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from report import promise_shares, tables
from sklearn.model_selection import KFold

from ecm_lite import EmpiricalConfidenceRegressor
from ecm_lite import recommendation as r
from ecm_lite.course.toys import small_forest
from ecm_lite.evaluation.grid import prepared
from ecm_lite.evaluation.measures import skill
from ecm_lite.evaluation.peers import PEERS, Given, gaussian_process
from ecm_lite.evaluation.summaries import load_results, paired_difference, side_by_side
from ecm_lite.meta_features import SIX, original_features
from ecm_lite.recommendation.gaussian_process import expected_gap
from ecm_lite.risk_assessor import predicted_value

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


def local_bias(near):
    return np.abs((near.weights * (near.targets - near.fitted)).sum(axis=1))


@pytest.mark.long
def test_10_the_steps_on_other_seeds():
    X, y = prepared("concrete")
    skills = []
    for seed in range(1, 5):
        train, test = next(KFold(3, shuffle=True, random_state=seed).split(X))
        best = r.recommended(small_forest(seed), seed).fit(X[train], y[train])
        own = EmpiricalConfidenceRegressor(small_forest(seed), distance="euclidean", guard=False)
        inputs = [*SIX, original_features, predicted_value]
        entrants = {
            "own": own.fit(X[train], y[train]),
            "seven": own.retune(meta_feature_functions=[*SIX, local_bias]),
            1: best.retune(assessor="forest", meta_feature_functions=SIX),
            2: best.retune(assessor="forest", meta_feature_functions=inputs),
            3: best.retune(assessor="forest"),
            4: best,
            "no six": best.retune(
                meta_feature_functions=[e for e in r.RECOMMENDED if e not in SIX]
            ),
        }
        prediction = best.predict(X[test])
        risks = {name: ecm.assess(X[test])["risk"] for name, ecm in entrants.items()}
        risks["GP"] = gaussian_process(Given(X[train], y[train], None, X[test], prediction))
        skills.append({name: skill(prediction - y[test], risk) for name, risk in risks.items()})
    by_split = pd.DataFrame(skills)
    assert ((by_split["seven"] - by_split["own"]).abs() < 0.05).all()
    assert by_split[["own", 1, 2, 3, 4]].mean().diff().idxmax() == 3
    assert (by_split[4] > by_split["GP"]).all()
    assert ((by_split[4] - by_split["no six"]).abs() < 0.03).all()


@pytest.mark.long
@pytest.mark.parametrize("seed", [3, 4, 5])
def test_10_noise_lowers_the_ceiling(seed):
    cells = nbformat.read(ROOT / "notebooks/10_better_meta_features.ipynb", as_version=4).cells
    code, lesson = [cell.source for cell in cells if cell.cell_type == "code"], {}
    exec(code[0], lesson)
    for name in ("process_risk", "world"):
        exec(re.search(rf"def {name}\(.*?\n\n\n", "\n\n\n".join(code), re.S)[0], lesson)
    calm, noisy = (list(lesson["world"](noise, seed).values()) for noise in (0.1, 1))
    assert min(calm) > 0.8 > 0.5 > max(noisy)
    assert calm[1] == pytest.approx(calm[0], abs=0.1)
