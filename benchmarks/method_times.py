"""Store how long each method takes alone, to fit on 804 Concrete rows and assess 201."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from contest import given_to_peers
from sklearn.base import clone
from threadpoolctl import threadpool_limits
from timing import seconds

from ecm_lite import EmpiricalConfidenceRegressor, recommended
from ecm_lite.evaluation.grid import RESULTS, prepared
from ecm_lite.evaluation.methods import METHODS, VARIANTS
from ecm_lite.evaluation.peers import PEERS, Given
from ecm_lite.evaluation.regressors import make_regressor
from ecm_lite.evaluation.tasks import task_splits

OUT_OF_FOLD = ("residual_forest", "crepes_residuals", "mapie")
table, targets = prepared("concrete")
split = next(task_splits(table))
X, y, queries = table[split.train], targets[split.train], table[split.test]


def run(method: str, regressor: Any) -> None:
    """Do all that a method needs, the regressor's fits included."""
    if method in OUT_OF_FOLD:
        PEERS[method](given_to_peers(clone(regressor), X, y, queries))
    elif method in PEERS:
        prediction = clone(regressor).fit(X, y).predict(queries)
        PEERS[method](Given(X, y, np.empty(0), queries, prediction))
    else:
        make = recommended if method == "recommended" else EmpiricalConfidenceRegressor
        make(regressor, **VARIANTS.get(method, {})).fit(X, y).assess(queries)


with threadpool_limits(1):
    # Every method runs once in each round, so that a drift in speed touches all alike.
    rounds = [
        {method: seconds(partial(run, method, make_regressor("linear")), 1) for method in METHODS}
        for _ in range(8)
    ]
# Other work on the machine only ever adds time, so the quickest round is the truest.
times = pd.DataFrame(rounds).min().rename("seconds").rename_axis("method")
times.to_csv(RESULTS.with_name("times.csv"), float_format="%.3f")
