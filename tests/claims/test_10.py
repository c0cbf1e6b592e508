"""What lesson 10, the README and docs/results.md say."""

import re
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from report import tables
from sklearn.model_selection import KFold

from ecm_lite import recommendation as r
from ecm_lite.course.toys import small_forest
from ecm_lite.evaluation.grid import prepared
from ecm_lite.evaluation.measures import skill
from ecm_lite.evaluation.peers import PEERS, Given, gaussian_process
from ecm_lite.evaluation.summaries import load_results, paired_difference, side_by_side
from ecm_lite.meta_features import SIX

ROOT = Path(__file__).parents[2]
RESULTS = load_results()
SKILL = side_by_side(RESULTS, "skill")


def test_the_docs_quote_the_stored_grid():
    page = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    assert [name for name, table in tables().items() if table not in page] == []
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    for method in ("recommended", "gaussian_process", "ecm", "slides", "baseline"):
        assert f"| {SKILL[method].mean():.2f} | {SKILL[method][:, 'forest'].mean():.2f} |" in readme


def test_10_recommended_leads_every_peer_but_not_beyond_doubt():
    assert SKILL[list(PEERS)].mean().idxmax() == "gaussian_process"
    assert SKILL["recommended"].mean() >= 1.02 * SKILL["gaussian_process"].mean()
    for by in ("task", "regressor"):
        means = SKILL.groupby(by).mean()
        lead = means["recommended"] - means[list(PEERS)].max(axis=1)
        assert list(lead.index[lead < 0.005]) == (["interpolation"] if by == "task" else [])
        assert lead.min() > -0.005
    assert means["recommended"].idxmin() == "forest"
    for _, rows in RESULTS.groupby("regressor"):
        assert paired_difference(rows, "recommended", "gaussian_process")["low"] < 0.005
    trusted = side_by_side(RESULTS.query("task == 'standard'"), "share_trusted")["recommended"]
    assert trusted.groupby(["dataset", "regressor"]).mean().between(0.7, 0.9).all()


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
        "no challengers": without(r.expected_error, r.consensus_gap, r.challenger_gap),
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
    assert (gain.abs() < 0.05).sum() >= 3  # "a small change either way is the usual fate"
    assert gain.max() > 0  # "on other splits it can do a little better"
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
