"""Our strongest configuration of the pipeline. benchmarks/README.md has the ablation behind it."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from ecm_lite.estimator import EmpiricalConfidenceRegressor
from ecm_lite.meta_features import SIX, Neighbourhood, original_features
from ecm_lite.recommendation.gaussian_process import expected_gap
from ecm_lite.recommendation.noisy_process import NoisyProcess, Unskew
from ecm_lite.recommendation.tree_spread import TreeSpread
from ecm_lite.risk_assessor import error_forecast, predicted_value
from ecm_lite.splitters import ForwardSplitter, ProjectionSplitter, RandomSplitter


@error_forecast
def expected_error(near: Neighbourhood) -> np.ndarray:
    """The error that other models expect of this prediction."""
    return challenger_error(near).mean(axis=1)


@error_forecast
def challenger_error(near: Neighbourhood) -> np.ndarray:
    """The error that each of the other models expects of this prediction."""
    gaps, stated = challenger_gap(near), np.isfinite(near.doubts).all(axis=0)
    if not stated.any():
        return gaps
    return expected_gap(gaps[:, stated], near.doubts[:, stated])


def consensus_gap(near: Neighbourhood) -> np.ndarray:
    """How far the prediction is from the average of other models."""
    return np.abs(near.prediction - near.challengers.mean(axis=1))


def challenger_gap(near: Neighbourhood) -> np.ndarray:
    """How far the prediction is from each of the other models."""
    if not near.challengers.size:
        raise ValueError("This meta-feature needs challengers. Pass some, or use `recommended`.")
    return np.abs(near.prediction[:, None] - near.challengers)


RECOMMENDED = (
    *SIX,
    expected_error,
    challenger_error,
    consensus_gap,
    challenger_gap,
    predicted_value,
    original_features,
)


def quick_challengers() -> list[Any]:
    """Make two Gaussian processes, one of them on data without its skew, and extra trees.

    Examples
    --------
    >>> len(quick_challengers())
    3
    """
    process = partial(NoisyProcess, rows_if_large=1000)  # there, more rows add only time
    return [
        # Seeds of their own, so that each finds its settings on another sample of the rows.
        process(random_state=0),
        process(features=Unskew(), target=Unskew(), random_state=2),
        TreeSpread(n_trees=40),
    ]


def recommended(
    estimator: Any, random_state: int | None = 0, **settings: Any
) -> EmpiricalConfidenceRegressor:
    """Configure an ECM for use at work.

    Most of its skill comes from challenger models, which say how large an error they expect. It
    rehearses on seven cuts. Its levels and its risk mean the same as those of the default.

    Parameters
    ----------
    estimator : regressor
        Any scikit-learn regressor or Pipeline.
    random_state : int or None, default=0
        The seed.
    **settings
        Other parameters of `EmpiricalConfidenceRegressor`, such as `n_jobs`. With `prefit=True`,
        `estimator` is a trained model, and `fit` takes rows that are new to it.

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
        "assessor": ExtraTreesRegressor(n_estimators=30, min_samples_leaf=10, max_features=0.33),
        "meta_feature_functions": RECOMMENDED,
        "challengers": quick_challengers(),
        "splitter": [
            RandomSplitter((4,), random_state=None),
            ProjectionSplitter((1,), 3),
            ForwardSplitter(),
        ],
    }
    settings = ours | settings
    return EmpiricalConfidenceRegressor(estimator, random_state=random_state, **settings)
