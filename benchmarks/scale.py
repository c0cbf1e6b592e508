"""How time and memory grow with the data, and what n_jobs and Dask give.

Usage: scale.py [million] [ten_columns] [growth] [parallel]. The default is all four.
"""

import resource
import sys
import tracemalloc
from functools import partial
from typing import Any

import joblib
import numpy as np
from dask.distributed import Client
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from timing import compare, seconds

from ecm_lite import EmpiricalConfidenceRegressor, load_dataset, recommended
from ecm_lite.evaluation.regressors import make_regressor


def data(n_rows: int, n_features: int = 5) -> tuple[np.ndarray, np.ndarray]:
    """Draw a linear target with uneven noise."""
    random = np.random.default_rng(0)
    X = random.normal(size=(n_rows, n_features))
    return X, X.sum(axis=1) + random.normal(0, np.exp(X[:, 0] / 2))


def fit_and_assess(
    n_rows: int, n_features: int = 5, make: Any = EmpiricalConfidenceRegressor, **settings: Any
) -> Any:
    """Fit on some rows and assess as many."""
    X, y = data(n_rows, n_features)
    ecm = make(LinearRegression(), **settings).fit(X, y)
    ecm.assess(X + 0.1)
    return ecm


def peak_memory(action: Any) -> float:
    """Return the most that Python and NumPy hold at once, in MB."""
    tracemalloc.start()
    action()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def growth() -> None:
    """Compare 5,000 rows with 50,000, with 100 features and with the SVM assessor."""
    ecm = fit_and_assess(5000)
    small, large = partial(fit_and_assess, 5000), partial(fit_and_assess, 50_000)
    for make in (EmpiricalConfidenceRegressor, recommended):
        few, many = partial(small, make=make), partial(large, make=make)
        print(f"{make.__name__}, 50,000 rows over 5,000: {compare(many, few, 2)}")
        low, high = peak_memory(few), peak_memory(many)
        print(f"    {low:.0f} to {high:.0f} MB, {high / low:.1f}x the memory")
    print(f"100 features over 5, at 5,000 rows: {compare(partial(small, 100), small, 3)}")
    svm = partial(large, assessor="svm")
    print(f"SVM assessor over forest, at 50,000 rows: {compare(svm, large, 2)}")
    compare_with_predict("linear, 5,000 rows", ecm, data(10_000)[0] + 0.1)


def ten_columns() -> None:
    """Compare 2,000 rows of 10 columns with 20,000."""
    few, many = partial(fit_and_assess, 2000, 10), partial(fit_and_assess, 20_000, 10)
    print(f"10 columns, 20,000 rows over 2,000: {compare(many, few, 3)}")


def million() -> None:
    """Fit and assess a million rows of 10 columns, and give this process's peak memory (Linux)."""
    print(f"A million rows: {seconds(partial(fit_and_assess, 1_000_000, 10), 1):.0f} s")
    print(f"    {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB at most")


def compare_with_predict(name: str, ecm: Any, queries: np.ndarray) -> None:
    """Set `assess` beside the regressor's bare `predict`."""
    for batch in (queries[:1], queries):
        ratio = compare(partial(ecm.assess, batch), partial(ecm.estimator_.predict, batch), 9)
        print(f"assess over predict, {len(batch)} queries ({name}): {ratio}")


def parallel() -> None:
    """Fit a 100-tree forest on Airfoil with one job, with two, and on a local Dask cluster."""
    X, y = (each.to_numpy() for each in load_dataset("airfoil"))
    ecm = EmpiricalConfidenceRegressor(make_regressor("forest"))
    expected = ecm.fit(X, y).assess(X * 1.01)
    compare_with_predict("forest, Airfoil", ecm, np.resize(X * 1.01, (10_000, X.shape[1])))
    two_jobs = clone(ecm).set_params(n_jobs=2)
    print(f"One job over two: {compare(partial(ecm.fit, X, y), partial(two_jobs.fit, X, y), 3)}")
    cluster = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with Client(dashboard_address=None, **cluster), joblib.parallel_config(backend="dask"):
        ecm.set_params(n_jobs=-1).fit(X, y)
    print("Dask gives the same results:", ecm.assess(X * 1.01).equals(expected))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (million, ten_columns, growth, parallel)}
    for name in sys.argv[1:] or parts:
        parts[name]()
