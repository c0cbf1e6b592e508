"""The ablation of `recommended`, and the peers' settings, as mean skill on the tuning sets.

Usage: tuning.py [FOLDER of further CSV files]. The forest has 30 trees here, to save time.
"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from tuning_sets import tuning_splits

from ecm_lite import recommendation as r
from ecm_lite.course.toys import small_forest
from ecm_lite.evaluation.measures import skill
from ecm_lite.evaluation.methods import out_of_fold, shared_challengers
from ecm_lite.evaluation.peers import PEERS
from ecm_lite.evaluation.regressors import make_regressor
from ecm_lite.meta_features import SIX, MetaFeature, Neighbourhood, original_features

CHALLENGERS = ("extra trees", "boosting", "kernel", "network", "linear")
GAPS = (r.consensus_gap, r.challenger_gap)
NEIGHBOURS, LEAVES = (10, 25, 50), (1, 3, 8)


def without(*dropped: MetaFeature) -> list[MetaFeature]:
    """List the recommended meta-features, less some."""
    return [each for each in r.RECOMMENDED if each not in dropped]


def without_challenger(position: int) -> list[MetaFeature]:
    """List the recommended meta-features, with one challenger unheard."""

    def gaps(near: Neighbourhood) -> np.ndarray:
        near = replace(near, challengers=np.delete(near.challengers, position, axis=1))
        return np.column_stack([each(near) for each in GAPS])

    return [*without(*GAPS), gaps]


ABLATIONS: dict[str, Any] = {
    "recommended": r.RECOMMENDED,
    "without any challenger": without(*GAPS),
    "without the gap to their mean": without(r.consensus_gap),
    "without the gap to each": without(r.challenger_gap),
    "without the features": without(original_features),
    "without the prediction": without(r.predicted_value),
    "without the six": without(*SIX),
    "the six alone": SIX,
    **{f"without {name}": without_challenger(i) for i, name in enumerate(CHALLENGERS)},
}


def score_split(X: np.ndarray, y: np.ndarray, queries: np.ndarray, truth: np.ndarray) -> list[Any]:
    """Return each candidate's skill, for each regressor."""
    challengers, rows = shared_challengers(), []
    for regressor in (make_regressor("linear"), small_forest(), make_regressor("svr")):
        ecm = r.recommended(regressor, challengers=challengers).fit(X, y)
        models = {name: ecm.retune(meta_feature_functions=f) for name, f in ABLATIONS.items()}
        models["a classifier as assessor"] = ecm.retune(assessor="forest")
        models["the slides' method"] = ecm.retune(assessor="forest", meta_feature_functions=SIX)
        risks = {name: model.assess(queries)["risk"] for name, model in models.items()}
        for name, peer in PEERS.items():
            is_forest = name in ("residual_forest", "crepes_variance", "mapie")
            for setting in LEAVES if is_forest else NEIGHBOURS:
                risks[f"{name} {setting}"] = peer(X, y, out_of_fold(ecm), queries, setting)
        errors = ecm.predict(queries) - truth
        rows.append({name: skill(errors, risk) for name, risk in risks.items()})
    return rows


splits = tuning_splits(Path(sys.argv[1]) if sys.argv[1:] else None)
scored = Parallel(-1)(delayed(score_split)(*arrays) for _, _, arrays in splits)
print(pd.DataFrame([row for rows in scored for row in rows]).mean().round(3).to_string())
