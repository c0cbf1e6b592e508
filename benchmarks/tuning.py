"""Store the ablation of `recommended`, as mean skill on the tuning sets."""

from copy import copy
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from tuning_sets import tuning_trials

from ecm_lite import EmpiricalConfidenceRegressor
from ecm_lite import recommendation as r
from ecm_lite.evaluation.grid import RESULTS
from ecm_lite.evaluation.measures import skill
from ecm_lite.evaluation.peers import Given, gaussian_process
from ecm_lite.meta_features import SIX, original_features

REMOVED = {
    "without the six": SIX,
    "without the features and the prediction": (original_features, r.predicted_value),
    "without the challengers": (
        r.expected_error,
        r.challenger_error,
        r.consensus_gap,
        r.challenger_gap,
    ),
}


def score_split(regressor: Any, arrays: tuple[np.ndarray, ...]) -> dict[str, float]:
    """Return each candidate's skill."""
    X, y, queries, truth = arrays
    ecm = r.recommended(regressor).fit(X, y)
    models = {"recommended": ecm, "without the guard": copy(ecm).set_params(guard=False)}
    for name, removed in REMOVED.items():
        kept = [each for each in r.RECOMMENDED if each not in removed]
        models[name] = ecm.retune(meta_feature_functions=kept)
    risks = {name: model.assess(queries)["risk"] for name, model in models.items()}
    risks["expected_error alone"] = ecm.meta_features(queries)["expected_error"]
    prediction = ecm.predict(queries)
    risks["gaussian_process"] = gaussian_process(Given(X, y, np.empty(0), queries, prediction))
    default = EmpiricalConfidenceRegressor(regressor).fit(X, y)
    risks["ecm"] = default.assess(queries)["risk"]
    risks["ecm without the guard"] = default.retune(guard=False).assess(queries)["risk"]
    return {name: skill(prediction - truth, risk) for name, risk in risks.items()}


scored = Parallel(-1)(delayed(score_split)(*each) for each in tuning_trials())
means = pd.DataFrame(scored).mean().rename("skill").rename_axis("method")
means.to_csv(RESULTS.with_name("tuning.csv"), float_format="%.4f")
