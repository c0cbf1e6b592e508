"""What an ECM adds to its regressor fits on Airfoil, and what `recommended` costs on Concrete."""

import pickle
from functools import partial

import numpy as np
from sklearn.base import clone
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import scale
from timing import compare

from ecm_lite import EmpiricalConfidenceRegressor, load_dataset, recommended
from ecm_lite.evaluation.regressors import make_regressor
from ecm_lite.recommendation.gaussian_process import SEARCH_ROWS, GaussianProcess

X, y = load_dataset("airfoil")
forest = make_regressor("forest")
ecm = EmpiricalConfidenceRegressor(forest).fit(X, y)
records = ecm.rehearsal_
bases = [np.setdiff1d(X.index, records.row[records.cut == cut]) for cut in set(records.cut)]
parts = [(X.iloc[base], y.to_numpy()[base]) for base in [*bases, X.index]]


def bare_fits() -> None:
    """Fit the ECM's own cuts. As in an ECM, each fit is dropped before the next is made."""
    for part in parts:
        clone(forest).fit(*part)


def fit() -> None:
    """Fit the ECM."""
    ecm.fit(X, y)


print(f"fit over its {len(parts)} bare regressor fits: {compare(fit, bare_fits, 7)}")
print(f"fit over a change of k: {compare(fit, lambda: ecm.retune(n_neighbors=10), 3)}")

X, y = load_dataset("concrete")
best, default = recommended(forest), EmpiricalConfidenceRegressor(forest)
ratio = compare(partial(best.fit, X, y), partial(default.fit, X, y), 3)
print(f"recommended over the default, with the forest: {ratio}")
for regressor in (LinearRegression(), forest):
    size = len(pickle.dumps(recommended(regressor).fit(X, y)))
    print(f"its pickle, with {regressor}: {size / 1e6:.1f} MB")

sample = scale(X)[:SEARCH_ROWS], scale(y)[:SEARCH_ROWS]
kernel = 1 * kernels.Matern(np.full(X.shape[1], 5.0)) + kernels.WhiteKernel(0.1)
theirs, ours = GaussianProcessRegressor(kernel), GaussianProcess()
ratio = compare(partial(theirs.fit, *sample), partial(ours.fit, *sample), 3)
print(f"scikit-learn's Gaussian process over ours: {ratio}")
