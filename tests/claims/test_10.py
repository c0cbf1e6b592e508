"""What lesson 10, the README and docs/results.md say."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from report import tables
from sklearn.model_selection import KFold

from ecm_lite import recommendation as r
from ecm_lite.course.toys import small_forest
from ecm_lite.evaluation.grid import prepared
from ecm_lite.evaluation.measures import skill
from ecm_lite.evaluation.peers import PEERS
from ecm_lite.evaluation.summaries import load_results, paired_difference, side_by_side
from ecm_lite.meta_features import SIX, original_features

ROOT = Path(__file__).parents[2]
RESULTS = load_results()
SKILL = side_by_side(RESULTS, "skill")


def test_the_docs_quote_the_stored_grid():
    page = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    assert [name for name, table in tables().items() if table not in page] == []
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    for method in ("recommended", "residual_forest", "ecm", "baseline"):
        assert f"| {SKILL[method].mean():.2f} | {SKILL[method][:, 'forest'].mean():.2f} |" in readme


def test_10_recommended_leads_every_peer():
    assert SKILL["recommended"].mean() >= 1.15 * SKILL[list(PEERS)].mean().max()
    for by in ("task", "regressor"):
        means = SKILL.groupby(by).mean()
        assert (means["recommended"] > means[list(PEERS)].max(axis=1)).all()
    assert means["recommended"].idxmin() == "forest"
    forest = RESULTS.query("regressor == 'forest'")
    assert paired_difference(forest, "recommended", "residual_forest")["low"] < 0
    trusted = side_by_side(RESULTS.query("task == 'standard'"), "share_trusted")["recommended"]
    assert trusted.groupby(["dataset", "regressor"]).mean().between(0.7, 0.9).all()


def local_bias(near):
    return np.abs((near.weights * (near.targets - near.fitted)).sum(axis=1))


@pytest.mark.slow
def test_10_the_race_on_other_seeds():
    def without(*removed):
        return [each for each in r.RECOMMENDED if each not in removed]

    entrants = {
        "all": r.RECOMMENDED,
        "six": SIX,
        "seven": [*SIX, local_bias],
        "no six": without(*SIX),
        "no challengers": without(r.consensus_gap, r.challenger_gap),
        "no features": without(original_features, r.predicted_value),
    }
    X, y = prepared("concrete")
    skills = []
    for seed in range(1, 5):
        train, test = next(KFold(3, shuffle=True, random_state=seed).split(X))
        ecm = r.recommended(small_forest(seed), seed, n_jobs=2).fit(X[train], y[train])
        risks = ecm.meta_features(X[test])[["average_training_error", "consensus_gap"]]
        for name, functions in entrants.items():
            risks[name] = ecm.retune(meta_feature_functions=functions).assess(X[test])["risk"]
        errors = ecm.predict(X[test]) - y[test]
        skills.append({name: skill(errors, risk) for name, risk in risks.items()})
    mean = pd.DataFrame(skills).mean()
    assert mean["seven"] == pytest.approx(mean["six"], abs=0.04)
    assert mean["all"] > mean["seven"] + 0.1
    assert mean["no six"] == pytest.approx(mean["all"], abs=0.03)
    assert mean["no challengers"] < mean["no features"] < mean["all"]
    assert mean["consensus_gap"] < mean["average_training_error"]
