"""Store what depends on the seed: lesson 01's proof of concept, and the levels on real data."""

import warnings
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split

from ecm_lite import EmpiricalConfidenceRegressor, recommended
from ecm_lite.course.toys import gap_data, small_forest
from ecm_lite.datasets import DATASETS
from ecm_lite.evaluation.grid import RESULTS, prepared

GAP = np.linspace(3.8, 6.2, 49)  # the middle 80% of it
DATA = np.r_[np.linspace(0, 3.5, 70), np.linspace(6.5, 10, 70)]
METHODS: dict[str, Any] = {"ecm": EmpiricalConfidenceRegressor, "recommended": recommended}


def proof_of_concept(seed: int) -> list[dict[str, Any]]:
    """Give the share warned in the gap and among the data, as lesson 01's seed slider shows it."""
    rows = []
    for name, regressor in {"forest": small_forest(), "line": LinearRegression()}.items():
        ecm = EmpiricalConfidenceRegressor(regressor).fit(*gap_data(seed=seed))
        for guard in (True, False):
            row = {"seed": seed, "regressor": name, "guard": guard}
            for place, x in {"gap": GAP, "data": DATA}.items():
                levels = ecm.set_params(guard=guard).assess(x[:, None])["level"]
                row[place] = (levels != "Trusted").mean()
            rows.append(row)
    return rows


def stability(dataset: str, method: str) -> dict[str, Any]:
    """Change only the ECM's seed, and compare the levels of each pair of seeds."""
    X, queries, y, _ = train_test_split(*prepared(dataset), random_state=0)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        ecms = [METHODS[method](small_forest(), random_state=seed).fit(X, y) for seed in range(3)]
    pairs = permutations([ecm.assess(queries)["level"] for ecm in ecms], 2)
    first, second = np.hstack([np.array(pair) for pair in pairs])
    is_worst = first == "Not trusted"
    return {
        "dataset": dataset,
        "method": method,
        "changed": np.mean(first != second),
        "still Not trusted": np.mean(second[is_worst] == "Not trusted") if any(is_worst) else None,
    }


if __name__ == "__main__":
    toys = Parallel(-1)(delayed(proof_of_concept)(seed) for seed in range(100))
    real = Parallel(-1)(delayed(stability)(name, each) for name in DATASETS for each in METHODS)
    stored = {"proof_of_concept": [row for rows in toys for row in rows], "stability": real}
    for name, rows in stored.items():
        output = RESULTS.with_name(f"{name}.csv")
        pd.DataFrame(rows).to_csv(output, index=False, float_format="%.4f")
