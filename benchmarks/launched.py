"""Wrap a trained model, beside crepes, MAPIE and NannyML's method, all on the same held-out rows.

Usage: launched.py [--stored | --keep-rivals].
It also counts true causes, and the audit's false alarms.
Each rival's setting is chosen on the tuning sets. Only the test sets are reported.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from lightgbm import LGBMRegressor
from named_sets import SETS, TEST, TUNING, load
from reasons import becomes_trusted
from sklearn.linear_model import LinearRegression

from ecm_lite import EmpiricalConfidenceRegressor, audit, recommended
from ecm_lite.evaluation import peers
from ecm_lite.evaluation.grid import RESULTS
from ecm_lite.evaluation.measures import skill
from ecm_lite.evaluation.peers import Given

STORED = RESULTS.with_name("launched.csv")
LARGE_ROWS = 6000
boosted = partial(LGBMRegressor, verbose=-1, n_jobs=1, random_state=0)
MODELS = {"LightGBM": boosted, "linear": LinearRegression}
OURS: dict[str, Any] = {"recommended": recommended, "default": EmpiricalConfidenceRegressor}


def nannyml(given: Given, **settings: Any) -> np.ndarray:
    """Predict the absolute error from the features and the prediction, with LightGBM."""
    model = boosted(**settings).fit(np.c_[given.X, given.held_out], abs(given.y - given.held_out))
    return np.asarray(model.predict(np.c_[given.queries, given.prediction]))


def mapie_with_prediction(given: Given, leaf: int) -> np.ndarray:
    """Let MAPIE's forest see the prediction too."""
    X, queries = np.c_[given.X, given.held_out], np.c_[given.queries, given.prediction]
    return peers.mapie(Given(X, given.y, given.held_out, queries, given.prediction), leaf)


def settings_of(function: Callable[..., Any], name: str, *values: int) -> dict[str, Any]:
    """Name a rival at each of some settings."""
    return {f"{function.__name__}, {name}={v}": partial(function, **{name: v}) for v in values}


slow = partial(nannyml, learning_rate=0.03, colsample_bytree=0.7, min_child_samples=10)
RIVALS = {
    "crepes": settings_of(peers.crepes_distance, "k", 10, 25, 50)
    | settings_of(peers.crepes_targets, "k", 10, 25, 50)
    | settings_of(peers.crepes_residuals, "k", 10, 25, 50)
    | settings_of(peers.crepes_variance, "leaf", 1, 5),
    "MAPIE": settings_of(peers.mapie, "leaf", 8, 20)
    | settings_of(mapie_with_prediction, "leaf", 3, 8, 20, 40),
    "NannyML": {"LightGBM's defaults": nannyml}
    | {f"slow, {n} leaves": partial(slow, num_leaves=n) for n in (4, 16, 31)}
    | {f"{n} trees": partial(nannyml, n_estimators=n) for n in (30, 300)},
}


def trials(name: str, seeds: int) -> Iterator[tuple[str, Any, Given, np.ndarray]]:
    """Train a model on 45% of the rows. Hold out 25% for every method, and test on the rest."""
    X, y = load(name, LARGE_ROWS if SETS[name].is_large else None)
    for seed in range(seeds):
        order = np.random.default_rng(seed).permutation(len(y))
        train, held, test = np.split(order, [int(0.45 * len(y)), int(0.7 * len(y))])
        for kind, make in MODELS.items():
            model = make().fit(X[train], y[train])
            given = Given(X[held], y[held], model.predict(X[held]), X[test], model.predict(X[test]))
            yield kind, model, given, y[test]


def tune(name: str) -> list[dict[str, float]]:
    """Score every setting of every rival on one tuning set."""
    warnings.simplefilter("ignore")
    every = {label: rival for settings in RIVALS.values() for label, rival in settings.items()}
    return [
        {label: skill(given.prediction - truth, rival(given)) for label, rival in every.items()}
        for _, _, given, truth in trials(name, seeds=1)
    ]


def run(name: str, chosen: dict[str, str]) -> list[dict[str, Any]]:
    """Score us and the chosen rivals on one test set."""
    warnings.simplefilter("ignore")
    rows = []
    for kind, model, given, truth in trials(name, seeds=2):
        errors, row = given.prediction - truth, dict[str, Any](dataset=name, model=kind)
        for rival, label in chosen.items():
            row[f"{rival} ({label})"] = skill(errors, RIVALS[rival][label](given))
        X, queries = pd.DataFrame(given.X), pd.DataFrame(given.queries)
        for method, make in OURS.items():
            ecm = make(model, prefit=True).fit(X, given.y)
            assessed, found = ecm.assess(queries), becomes_trusted(ecm, X, queries)
            row[method] = skill(errors, assessed["risk"])
            row[f"{method}: alarm"] = int(audit(assessed, truth)["alarm"].item())
            row[f"{method}: rows"] = len(queries)
            for by, part in [("guard", found["stopped"]), ("assessor", ~found["stopped"])]:
                row[f"{method}: warned by {by}"] = part.sum()
                row[f"{method}: cleared by {by}"] = found.loc[part, "cleared"].sum()
            row[f"{method}: cited by guard"] = found.loc[found["stopped"], "n_cited"].sum()
        rows.append(row)
    return rows


def measure() -> pd.DataFrame:
    """Choose the rivals' settings, and then run the test sets."""
    tuned = pd.DataFrame(chain(*Parallel(-1)(map(delayed(tune), TUNING)))).mean()
    chosen = {rival: tuned[list(settings)].idxmax() for rival, settings in RIVALS.items()}
    return pd.DataFrame(chain(*Parallel(-1)(delayed(run)(name, chosen) for name in TEST)))


def measure_ours() -> pd.DataFrame:
    """Run only our methods, and keep the rivals' stored scores."""
    ours = pd.DataFrame(chain(*Parallel(-1)(delayed(run)(name, {}) for name in TEST)))
    return pd.read_csv(STORED).assign(**ours)


if __name__ == "__main__":
    if "--keep-rivals" in sys.argv:
        measure_ours().to_csv(STORED, index=False, float_format="%.4g")
    elif "--stored" not in sys.argv:
        measure().to_csv(STORED, index=False, float_format="%.4g")
    table = pd.read_csv(STORED, index_col=["dataset", "model"])
    counts = table.filter(like=": ")
    skills = table.drop(columns=counts.columns)
    by_set = skills.groupby("dataset").mean()
    leads = by_set.rsub(by_set["recommended"], axis=0)
    summary = skills.groupby("model").mean().T.assign(both=skills.mean(), lead=leads.mean())
    summary["margin"], summary["sets led"] = 2.23 * leads.sem(), (leads > 0).sum()  # t, 11 sets
    print(summary.round(2).to_string(), f"{len(table)} runs", counts.sum().to_string(), sep="\n\n")
