"""Our strongest configuration of the pipeline. docs/results.md has the ablation behind it."""

from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline

import ecm_lite  # not its estimator, which imports this package's parts
from ecm_lite.meta_features import SIX, Neighbourhood, original_features


def consensus_gap(near: Neighbourhood) -> np.ndarray:
    """How far the prediction is from what the challenger models say."""
    return np.abs(near.prediction - near.challengers.mean(axis=1))


def challenger_gap(near: Neighbourhood) -> np.ndarray:
    """How far the prediction is from each challenger's, in one column for each."""
    return np.abs(near.prediction[:, None] - near.challengers)


def predicted_value(near: Neighbourhood) -> np.ndarray:
    """How high the prediction itself is."""
    return near.prediction


RECOMMENDED = (*SIX, consensus_gap, challenger_gap, predicted_value, original_features)


def quick_challengers() -> list[Any]:
    """Make five quick models that go wrong in different ways.

    Examples
    --------
    >>> len(quick_challengers())
    5
    """
    return [
        ExtraTreesRegressor(n_estimators=30),
        HistGradientBoostingRegressor(
            max_iter=60,
            learning_rate=0.2,
            max_leaf_nodes=12,
            min_samples_leaf=5,
            max_bins=63,
            early_stopping=False,
        ),
        make_pipeline(Nystroem(n_components=150), RidgeCV(np.logspace(-4, 1, 6))),
        MLPRegressor(hidden_layer_sizes=(32,), solver="lbfgs", alpha=0.3, max_iter=120),
        Ridge(),
    ]


def recommended(
    estimator: Any, random_state: int | None = 0, **settings: Any
) -> "ecm_lite.EmpiricalConfidenceRegressor":
    """Configure an ECM for use at work.

    Beside the six meta-features it uses the disagreement with five challenger models, the
    prediction and the features. Its assessor is a regressor, so `risk` is the expected absolute
    error, and the cut-offs are the shares of ordinary rows to trust.

    Parameters
    ----------
    estimator : regressor
        Any scikit-learn regressor or Pipeline.
    random_state : int or None, default=0
        The seed.
    **settings
        Other parameters of `EmpiricalConfidenceRegressor`, such as `n_jobs`.

    Returns
    -------
    EmpiricalConfidenceRegressor
        Unfitted.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> from ecm_lite import load_dataset
    >>> X, y = load_dataset("yacht")
    >>> ecm = recommended(LinearRegression()).fit(X, y)
    >>> ecm.assess(100 * X[:1])["level"].tolist()
    ['Not trusted']
    """
    ours = {
        "assessor": ExtraTreesRegressor(n_estimators=50, min_samples_leaf=20, max_features=0.33),
        "meta_feature_functions": RECOMMENDED,
        "challengers": quick_challengers(),
    }
    settings = ours | settings
    return ecm_lite.EmpiricalConfidenceRegressor(estimator, random_state=random_state, **settings)
