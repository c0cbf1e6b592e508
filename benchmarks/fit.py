"""What an ECM adds to its regressor fits, on Airfoil with a 100-tree forest."""

import numpy as np
from sklearn.base import clone
from timing import compare

from ecm_lite import EmpiricalConfidenceRegressor, load_dataset
from ecm_lite.evaluation.regressors import make_regressor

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
