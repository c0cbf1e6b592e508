"""Store the skill, the mean risk and the time of `recommended` and its rivals on the named sets.

Usage: twenty_sets.py [--keep-rivals]. That option reuses the rivals' stored scores.
A small set gets three random folds, and one split that
extrapolates. A large set gets one random split, with 10,000 training rows.
The whole of Power Plant is run too, with 7,500 training rows, and is stored as a part of its own.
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

from ecm_lite import EmpiricalConfidenceRegressor, ProjectionSplitter, load_dataset, recommended
from ecm_lite.evaluation.grid import RESULTS
from ecm_lite.evaluation.measures import skill
from ecm_lite.evaluation.peers import Given, gaussian_process
from ecm_lite.recommendation.gaussian_process import expected_gap

STORED = RESULTS.with_name("twenty_sets.csv")
KEY = ["dataset", "task", "fold", "regressor"]
RIVALS = ["gaussian_process", "catboost", "tree_gap", "error_trees", "both_trees"]
LARGE_TRAINING = 10_000
WHOLE, WHOLE_TRAINING = "power_plant", 7500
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
    if name == WHOLE or SETS[name].is_large:
        n_training = WHOLE_TRAINING if name == WHOLE else LARGE_TRAINING
        yield "large", np.arange(n_training), np.arange(n_training, len(X))
        return
    for train, test in KFold(3).split(X):
        yield "small", train, test
    yield "shifted", *next(ProjectionSplitter((1,)).split(X))


def shuffled(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Load a named set, or the whole of Power Plant."""
    if name != WHOLE:
        return load(name)
    table = pd.concat(load_dataset(name), axis=1).drop_duplicates().sample(frac=1, random_state=0)
    return table.to_numpy()[:, :-1], table.to_numpy()[:, -1]


def score_rivals(regressor: Any, given: Given, errors: np.ndarray) -> dict[str, float]:
    """Give each rival's skill."""
    given.held_out = cross_val_predict(regressor, given.X, given.y, cv=4)
    risks = {"gaussian_process": gaussian_process(given), "catboost": catboost(given)}
    return {name: skill(errors, risk) for name, risk in (risks | tree_peers(given)).items()}


def score_ours(name: str, ecm: Any, assessed: pd.DataFrame, errors: np.ndarray) -> dict[str, float]:
    """Give the skill, and count the Trusted rows and those among them that keep the promise."""
    is_trusted = assessed["level"] == "Trusted"
    return {
        name: skill(errors, assessed["risk"]),
        f"{name}_risk": assessed["risk"].mean(),
        f"{name}_trusted": is_trusted.sum(),
        f"{name}_within": (errors[is_trusted] <= ecm.thresholds_[0]).sum(),
    }


def run(name: str, kept: dict[Any, Any]) -> list[dict[str, Any]]:
    """Score every method on each split of one set. `kept` has the rivals' scores to reuse."""
    warnings.simplefilter("ignore", UserWarning)
    (X, y), rows = shuffled(name), []
    part = "whole" if name == WHOLE else "test" if name in TEST else "tuning"
    for fold, (task, train, test) in enumerate(splits(name, X)):
        for kind, regressor in REGRESSORS.items():
            key = name, task, fold, kind
            row: dict[str, Any] = {"part": part, **dict(zip(KEY, key, strict=True))}
            started = process_time()
            ecm = recommended(regressor).fit(X[train], y[train])
            assessed = ecm.assess(X[test])
            row["seconds"] = process_time() - started
            prediction, risk = assessed["prediction"].to_numpy(), assessed["risk"].to_numpy()
            errors = np.abs(prediction - y[test])
            row |= score_ours("recommended", ecm, assessed, errors)
            given = Given(X[train], y[train], np.empty(0), X[test], prediction)
            row |= kept.get(key) or score_rivals(regressor, given, errors)
            if part != "tuning":
                default = EmpiricalConfidenceRegressor(regressor).fit(X[train], y[train])
                row |= score_ours("ecm", default, default.assess(X[test]), errors)
            row |= {"n_test": len(test), "error": errors.mean()}
            for tenth, each in enumerate(np.array_split(np.argsort(risk), 10), 1):
                row |= {f"error_{tenth}": errors[each].mean(), f"risk_{tenth}": risk[each].mean()}
            rows.append(row)
    return rows


if __name__ == "__main__":
    kept = {}
    if "--keep-rivals" in sys.argv:
        kept = pd.read_csv(STORED, index_col=KEY)[RIVALS].to_dict("index")
    largest_first = [WHOLE, *sorted(SETS, key=lambda name: not SETS[name].is_large)]
    scored = Parallel(-1)(delayed(run)(name, kept) for name in largest_first)
    table = pd.DataFrame([row for rows in scored for row in rows])
    table.to_csv(STORED, index=False, float_format="%.5g")
