"""How time and memory grow with the data, and what n_jobs and Dask give."""

import tracemalloc
from functools import partial
from typing import Any

import joblib
import numpy as np
from dask.distributed import Client
from sklearn.linear_model import LinearRegression
from timing import seconds

from ecm_lite import EmpiricalConfidenceRegressor, load_dataset
from ecm_lite.evaluation.regressors import make_regressor


def data(n_rows: int, n_features: int = 5) -> tuple[np.ndarray, np.ndarray]:
    """Draw a linear target with uneven noise."""
    random = np.random.default_rng(0)
    X = random.normal(size=(n_rows, n_features))
    return X, X.sum(axis=1) + random.normal(0, np.exp(X[:, 0] / 2))


def fit_and_assess(n_rows: int, n_features: int = 5, **settings: Any) -> Any:
    """Fit on some rows and assess as many."""
    X, y = data(n_rows, n_features)
    ecm = EmpiricalConfidenceRegressor(LinearRegression(), **settings).fit(X, y)
    ecm.assess(X + 0.1)
    return ecm


def time_for(n_rows: int, n_features: int = 5, **settings: Any) -> float:
    """Time `fit_and_assess` once."""
    return seconds(lambda: fit_and_assess(n_rows, n_features, **settings), repeats=1)


def peak_memory(n_rows: int) -> float:
    """Return the most that Python and NumPy hold at once, in MB."""
    tracemalloc.start()
    fit_and_assess(n_rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def growth() -> None:
    """Compare 5,000 rows with 50,000, with 100 features and with the SVM assessor."""
    ecm = fit_and_assess(5000)
    small, large = time_for(5000), time_for(50_000)
    print(f"5,000 to 50,000 rows: {small:.1f} to {large:.1f} s, {large / small:.1f}x the time")
    low, high = peak_memory(5000), peak_memory(50_000)
    print(f"    {low:.0f} to {high:.0f} MB, {high / low:.1f}x the memory")
    print(f"100 features, 5,000 rows: {time_for(5000, 100) / small:.1f}x the time of 5 features")
    print(
        f"SVM assessor, 50,000 rows: {time_for(50_000, assessor='svm') / large:.1f}x the forest's"
    )
    compare_with_predict("linear, 5,000 rows", ecm, data(10_000)[0] + 0.1)


def compare_with_predict(name: str, ecm: Any, queries: np.ndarray) -> None:
    """Set `assess` beside the regressor's bare `predict`."""
    for batch in (queries[:1], queries):
        assess = seconds(partial(ecm.assess, batch), 7)
        bare = seconds(partial(ecm.estimator_.predict, batch), 7)
        print(f"assess {len(batch)} ({name}): {1000 * assess:.0f} ms, {assess / bare:.1f}x predict")


def parallel() -> None:
    """Fit a 100-tree forest on Airfoil with one job, with two, and on a local Dask cluster."""
    X, y = (each.to_numpy() for each in load_dataset("airfoil"))
    ecm = EmpiricalConfidenceRegressor(make_regressor("forest"))
    one = seconds(lambda: ecm.fit(X, y), 1)
    expected = ecm.assess(X * 1.01)
    compare_with_predict("forest, Airfoil", ecm, np.resize(X * 1.01, (10_000, X.shape[1])))
    two = seconds(lambda: ecm.set_params(n_jobs=2).fit(X, y), 3)
    print(f"n_jobs=2: {one / two:.2f}x as fast")
    cluster = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with Client(dashboard_address=None, **cluster), joblib.parallel_config(backend="dask"):
        ecm.set_params(n_jobs=-1).fit(X, y)
    print("Dask gives the same results:", ecm.assess(X * 1.01).equals(expected))


if __name__ == "__main__":
    growth()
    parallel()
