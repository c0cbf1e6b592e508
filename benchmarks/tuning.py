"""Store the ablation of `recommended`, as mean skill on the tuning sets."""

import warnings
from copy import copy

import numpy as np
import pandas as pd
from contest import regressors
from joblib import Parallel, delayed
from tuning_sets import some_splits, tuning_sets

from ecm_lite import recommendation as r
from ecm_lite.evaluation.grid import RESULTS
from ecm_lite.evaluation.measures import skill
from ecm_lite.evaluation.peers import Given, gaussian_process
from ecm_lite.meta_features import SIX, original_features

REMOVED = {
    "without the six": SIX,
    "without the features and the prediction": (original_features, r.predicted_value),
    "without the challengers": (r.expected_error, r.consensus_gap, r.challenger_gap),
}


def score_split(
    X: np.ndarray, y: np.ndarray, queries: np.ndarray, truth: np.ndarray
) -> pd.DataFrame:
    """Return each candidate's skill, for each regressor."""
    warnings.simplefilter("ignore", UserWarning)
    rows = []
    for regressor in regressors().values():
        ecm = r.recommended(regressor).fit(X, y)
        models = {"recommended": ecm, "without the guard": copy(ecm).set_params(guard=False)}
        for name, removed in REMOVED.items():
            kept = [each for each in r.RECOMMENDED if each not in removed]
            models[name] = ecm.retune(meta_feature_functions=kept)
        risks = {name: model.assess(queries)["risk"] for name, model in models.items()}
        risks["expected_error alone"] = ecm.meta_features(queries)["expected_error"]
        prediction = ecm.predict(queries)
        risks["gaussian_process"] = gaussian_process(Given(X, y, np.empty(0), queries, prediction))
        rows.append({name: skill(prediction - truth, risk) for name, risk in risks.items()})
    return pd.DataFrame(rows)


splits = some_splits(tuning_sets())
scored = Parallel(-1)(delayed(score_split)(*arrays) for _, _, arrays in splits)
means = pd.concat(scored).mean().rename("skill").rename_axis("method")
means.to_csv(RESULTS.with_name("tuning.csv"), float_format="%.4f")
