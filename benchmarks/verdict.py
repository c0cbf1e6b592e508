"""Store the talk's experiment on 24 more data sets, with one split of each task.

The kinds of data that lesson 08b compares were fixed with the sets: few or many features, and
a target that the best of the three regressors predicts well or badly.
"""

import pandas as pd
from joblib import Parallel, delayed
from named_sets import VERDICT, load
from sklearn.model_selection import KFold, cross_val_score

from ecm_lite.evaluation.grid import KEY, RESULTS
from ecm_lite.evaluation.measures import score
from ecm_lite.evaluation.methods import run_methods
from ecm_lite.evaluation.regressors import REGRESSORS, make_regressor
from ecm_lite.evaluation.tasks import task_splits

N_ROWS, FEW_FEATURES, GOOD_FIT = 600, 10, 0.7
METHODS = ["ecm", "talk", "baseline", "meta_random", "meta_projection"]
METHODS += ["residual_forest", "gaussian_process", "recommended"]
MEASURES = ["skill", "mse_trusted", "mse_warned", "share_trusted"]


def trial(dataset: str) -> pd.DataFrame:
    X, y = load(dataset, N_ROWS)
    splits = list(task_splits(X))
    clusters = sorted((e for e in splits if e.task == "cluster"), key=lambda e: len(e.test))
    wanted = [("standard", 0, 0), ("interpolation", 1, 2), ("extrapolation", 1, 4)]
    rows = []
    for split in [clusters[2], *(each for each in splits if each[:3] in wanted)]:
        for name in REGRESSORS:
            given = X[split.train], y[split.train], X[split.test]
            assessed, large = run_methods(make_regressor(name), *given, METHODS)
            for method, table in assessed.items():
                key = dict(zip(KEY, (dataset, name, *split[:3], method), strict=True))
                rows.append(key | score(table, y[split.test], large))
    folds = KFold(3, shuffle=True, random_state=0)
    fit = max(cross_val_score(make_regressor(e), X, y, cv=folds).mean() for e in REGRESSORS)
    return pd.DataFrame(rows)[KEY + MEASURES].assign(
        features="few" if X.shape[1] <= FEW_FEATURES else "many",
        noise="low" if fit >= GOOD_FIT else "high",
    )


if __name__ == "__main__":
    results = pd.concat(Parallel(-1, verbose=10)(map(delayed(trial), VERDICT)))
    results.to_csv(RESULTS.with_stem("verdict"), index=False, float_format="%.4g")
