"""Run every method on one split. Nothing here is shown a test row's target."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_predict

from ecm_lite import EmpiricalConfidenceRegressor, RandomSplitter, recommended
from ecm_lite.assessor import predict_levels
from ecm_lite.evaluation.peers import PEERS, Given
from ecm_lite.evaluation.sharing import Shared
from ecm_lite.meta_features import original_features

# The guard is our addition, so it is off in all four cells of the talk's 2x2.
_FEATURES = {"meta_feature_functions": [original_features]}
_RANDOM = {"splitter": RandomSplitter(), "guard": False}
VARIANTS: dict[str, dict[str, Any]] = {
    # The talk's method exactly: an off-the-shelf forest's plain vote, with no guard.
    "talk": {"assessor": RandomForestClassifier(), "guard": False},
    "ecm": {},
    "ecm_svm": {"assessor": "svm"},
    "ecm_euclidean": {"distance": "euclidean"},
    "meta_projection": {"guard": False},
    "meta_random": _RANDOM,
    "features_projection": _FEATURES | {"guard": False},
    "baseline": _FEATURES | _RANDOM,
}
METHODS = ("recommended", *VARIANTS, *PEERS)


def run_methods(
    regressor: Any,
    X: np.ndarray,
    y: np.ndarray,
    queries: np.ndarray,
    methods: Sequence[str],
) -> tuple[dict[str, pd.DataFrame], float]:
    """Fit the methods on X and y, sharing the regressor's fits, and assess the queries.

    Parameters
    ----------
    regressor : regressor
        Unfitted and seeded.
    X, y, queries : ndarray
        The training rows, their targets, and the test rows.
    methods : sequence of str
        Names from `METHODS`.

    Returns
    -------
    assessed : dict of str to DataFrame
        Each method's `prediction` and `risk`, and its `level` unless it is a peer. If its
        Trusted makes a promise, also its first `threshold`.
    large : float
        The default ECM's first threshold, above which an error is large for every method.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> X = np.random.default_rng(0).normal(size=(80, 2))
    >>> assessed, _ = run_methods(LinearRegression(), X, X[:, 0] ** 2, X[:5], ["baseline"])
    >>> list(assessed["baseline"])
    ['prediction', 'level', 'risk', 'threshold']
    """
    shared = Shared(regressor)
    ecm = EmpiricalConfidenceRegressor(shared).fit(X, y)
    ten_folds = list(RandomSplitter().split(X))[-10:]  # the ECM has fitted these already
    given = Given(
        X, y, cross_val_predict(shared, X, y, cv=ten_folds), queries, ecm.predict(queries)
    )
    # Variants with the same cuts and distance share one rehearsal.
    fits = {(None, "auto"): ecm}
    assessed = {}
    for name in methods:
        if name in PEERS:
            risk = PEERS[name](given)
            assessed[name] = pd.DataFrame({"prediction": given.prediction, "risk": risk})
            continue
        if name == "recommended":
            model = recommended(shared).fit(X, y)
        else:
            settings = dict(VARIANTS[name])
            splitter, distance = settings.pop("splitter", None), settings.pop("distance", "auto")
            if (splitter, distance) not in fits:
                variant = EmpiricalConfidenceRegressor(shared, distance=distance, splitter=splitter)
                fits[splitter, distance] = variant.fit(X, y)
            model = fits[splitter, distance].retune(**settings)
        assessed[name] = model.assess(queries)
        assessor: Any = model.assessor_
        if name == "talk":  # it has no risk, so its rows are ordered by the classifier's votes
            assessed[name]["risk"] = predict_levels(assessor.model, model.meta_features(queries))[1]
        elif not assessor.learns_labels:  # a classifier's Trusted promises nothing
            assessed[name]["threshold"] = model.thresholds_[0]
    return assessed, ecm.thresholds_[0]
