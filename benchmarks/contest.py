"""What the small benchmarks share: `recommended` and the strongest peers, on one split."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import KFold, cross_val_predict

from ecm_lite import recommended
from ecm_lite.course.toys import small_forest
from ecm_lite.evaluation.peers import PEERS, Given
from ecm_lite.evaluation.regressors import make_regressor

STRONGEST = ("gaussian_process", "residual_forest", "extra_trees_gap")


def regressors() -> dict[str, Any]:
    """Make the three regressors. The forest has 30 trees here, to save time."""
    return {
        "linear": make_regressor("linear"),
        "forest": small_forest(),
        "svr": make_regressor("svr"),
    }


def given_to_peers(regressor: Any, X: np.ndarray, y: np.ndarray, queries: np.ndarray) -> Given:
    """Make the regressor's 10-fold predictions, and those for the queries."""
    held_out = cross_val_predict(regressor, X, y, cv=KFold(10, shuffle=True, random_state=0))
    return Given(X, y, held_out, queries, regressor.fit(X, y).predict(queries))


def contest(
    X: np.ndarray, y: np.ndarray, queries: np.ndarray
) -> Iterator[tuple[str, np.ndarray, dict[str, Any]]]:
    """Yield each regressor's name, its predictions, and each method's risk."""
    for name, regressor in regressors().items():
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            risks = {"recommended": recommended(regressor).fit(X, y).assess(queries)["risk"]}
        given = given_to_peers(regressor, X, y, queries)
        yield name, given.prediction, risks | {peer: PEERS[peer](given) for peer in STRONGEST}
