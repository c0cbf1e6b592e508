"""Store the skill, the mean risk and the time of `recommended` and its rivals on the named sets.

Usage: twenty_sets.py [OUTPUT.csv]. A small set gets three random folds, and one split that
extrapolates. A large set gets one random split, with 10,000 training rows.
"""

import sys
import warnings
from collections.abc import Iterator
from functools import partial
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from catboost import CatBoostRegressor
from joblib import Parallel, delayed
from named_sets import SETS, TEST, load
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict

from ecm_lite import ProjectionSplitter, recommended
from ecm_lite.evaluation.grid import RESULTS
from ecm_lite.evaluation.measures import skill
from ecm_lite.evaluation.peers import Given, gaussian_process
from ecm_lite.recommendation.gaussian_process import expected_gap

LARGE_TRAINING = 10_000
REGRESSORS = {
    "linear": LinearRegression(),
    "boosted": HistGradientBoostingRegressor(random_state=0),
}


def catboost(given: Given) -> np.ndarray:
    """Give the expected error under CatBoost's own mean and variance, stopped early."""
    model = CatBoostRegressor(
        loss_function="RMSEWithUncertainty",
        iterations=600,
        learning_rate=0.06,
        border_count=63,
        early_stopping_rounds=30,
        thread_count=1,
        allow_writing_files=False,
        verbose=False,
    )
    n = len(given.y) // 6
    model.fit(given.X[n:], given.y[n:], eval_set=(given.X[:n], given.y[:n]))
    mean, variance = model.predict(given.queries).T
    return expected_gap(mean - given.prediction, np.sqrt(variance))


def tree_peers(given: Given) -> dict[str, np.ndarray]:
    """Give the mean gap to each of 60 extra trees, extra trees of the error, and their mean."""
    trees = partial(ExtraTreesRegressor, 60, random_state=0)
    of_target = trees(min_samples_leaf=2).fit(given.X, given.y)
    gap = np.mean([np.abs(each.predict(given.queries) - given.prediction) for each in of_target], 0)
    of_error = trees(min_samples_leaf=5)
    of_error.fit(np.c_[given.X, given.held_out], np.abs(given.y - given.held_out))
    error = of_error.predict(np.c_[given.queries, given.prediction])
    return {"tree_gap": gap, "error_trees": error, "both_trees": (gap + error) / 2}


def splits(name: str, X: np.ndarray) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Yield (task, training rows, test rows). The rows are already shuffled."""
    if SETS[name].is_large:
        yield "large", np.arange(LARGE_TRAINING), np.arange(LARGE_TRAINING, len(X))
        return
    for train, test in KFold(3).split(X):
        yield "small", train, test
    yield "shifted", *next(ProjectionSplitter((1,)).split(X))


def run(name: str) -> list[dict[str, Any]]:
    """Score every method on each split of one set."""
    warnings.simplefilter("ignore", UserWarning)
    (X, y), rows = load(name), []
    for task, train, test in splits(name, X):
        for kind, regressor in REGRESSORS.items():
            started = process_time()
            assessed = recommended(regressor).fit(X[train], y[train]).assess(X[test])
            seconds = process_time() - started
            prediction, risk = assessed["prediction"].to_numpy(), assessed["risk"].to_numpy()
            held_out = cross_val_predict(regressor, X[train], y[train], cv=4)
            given = Given(X[train], y[train], held_out, X[test], prediction)
            risks = {"recommended": risk, "gaussian_process": gaussian_process(given)}
            risks |= {"catboost": catboost(given)} | tree_peers(given)
            errors = np.abs(prediction - y[test])
            row: dict[str, Any] = {"part": "test" if name in TEST else "tuning"}
            row |= {"dataset": name, "task": task}
            row |= {"regressor": kind, **{e: skill(errors, each) for e, each in risks.items()}}
            row |= {"seconds": seconds, "error": errors.mean(), "risk": risk.mean()}
            for tenth, part in enumerate(np.array_split(np.argsort(risk), 10), 1):
                row |= {f"error_{tenth}": errors[part].mean(), f"risk_{tenth}": risk[part].mean()}
            rows.append(row)
    return rows


if __name__ == "__main__":
    largest_first = sorted(SETS, key=lambda name: not SETS[name].is_large)
    scored = Parallel(-1)(delayed(run)(name) for name in largest_first)
    table = pd.DataFrame([row for rows in scored for row in rows])
    output = sys.argv[1] if sys.argv[1:] else RESULTS.with_name("twenty_sets.csv")
    table.to_csv(output, index=False, float_format="%.5g")
