"""Score 90% intervals beside crepes and MAPIE. Usage: intervals.py [--stored].

Every method trains on half of a set, calibrates on a quarter, and is scored on the rest.
The rivals' settings and the shared regressor are chosen on the tuning sets.
"""

import sys
import warnings
from collections.abc import Iterator
from copy import copy
from functools import partial
from itertools import chain, product
from typing import Any

import numpy as np
import pandas as pd
from crepes import ConformalRegressor
from lightgbm import LGBMRegressor
from mapie.regression import ConformalizedQuantileRegressor
from named_sets import SETS, TEST, TUNING, load
from quantile_forest import RandomForestQuantileRegressor
from scipy import stats
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import cross_val_predict

from ecm_lite import EmpiricalConfidenceRegressor, recommended
from ecm_lite.conformal import conformal_intervals
from ecm_lite.evaluation.grid import RESULTS

STORED = RESULTS.with_name("intervals.csv")
CONFIDENCE, LARGE_ROWS = 0.9, 2000
QUANTILES = (0.05, 0.95, 0.5)  # in the order that MAPIE asks for
boosted = partial(LGBMRegressor, learning_rate=0.05, verbose=-1, n_jobs=1, random_state=0)
forest = partial(RandomForestRegressor, 60, max_features=0.5, random_state=0)
REGRESSORS = {"boosted": partial(boosted, num_leaves=16), "forest": forest}
OURS: dict[str, Any] = {"recommended": recommended, "default": EmpiricalConfidenceRegressor}
Intervals = Iterator[tuple[str, str, Any]]  # a method, its setting, and its bounds


def boosted_quantiles(X: np.ndarray, y: np.ndarray, **settings: Any) -> list[Any]:
    """Fit boosted trees for each quantile."""
    return [boosted(objective="quantile", alpha=each, **settings).fit(X, y) for each in QUANTILES]


def forest_quantiles(X: np.ndarray, y: np.ndarray, leaf: int) -> list[Any]:
    """Fit one quantile forest, and give a view of it for each quantile."""
    trees = RandomForestQuantileRegressor(
        min_samples_leaf=leaf, max_samples_leaf=None, max_features=0.5, random_state=0
    ).fit(X, y)
    return [copy(trees).set_params(default_quantiles=each) for each in QUANTILES]


QUANTILE_MODELS = {
    f"{n} boosted trees, {leaves} leaves": partial(
        boosted_quantiles, n_estimators=n, num_leaves=leaves
    )
    for n, leaves in product((300, 800), (4, 16))
} | {f"quantile forest, leaves of {n}": partial(forest_quantiles, leaf=n) for n in (1, 2, 5)}


class Trial:
    """One shuffle of one set, and each method's intervals for its test rows."""

    def __init__(self, name: str) -> None:
        X, y = load(name, LARGE_ROWS if SETS[name].is_large else None)  # already shuffled
        ends = [len(y) // 2, 3 * len(y) // 4]
        self.name = name
        self.X, self.X_cal, self.X_test = np.split(X, ends)
        self.y, self.y_cal, self.y_test = np.split(y, ends)

    def ours(self, regressor: str) -> Intervals:
        """Try both ECMs, with each kind of interval."""
        for method, make in OURS.items():
            ecm = make(REGRESSORS[regressor]()).fit(self.X, self.y)
            given = ecm.assess(self.X_cal), self.y_cal, ecm.assess(self.X_test), CONFIDENCE
            yield method, "by risk", conformal_intervals(*given)
            yield method, "by level", conformal_intervals(*given, by_level=True, by_risk=False)
            yield method, "by both", conformal_intervals(*given, by_level=True)
        yield "one width", "plain", conformal_intervals(*given, by_risk=False)

    def crepes(self, regressor: str) -> Intervals:
        """Take the sigmas from a forest of the out-of-fold errors, plus a share of their mean."""
        model = REGRESSORS[regressor]().fit(self.X, self.y)
        out_of_fold = cross_val_predict(model, self.X, self.y)
        errors = np.abs(self.y - out_of_fold)
        on_cal, on_test = model.predict(self.X_cal), model.predict(self.X_test)
        for leaf in (1, 5, 20):
            trees = forest(min_samples_leaf=leaf).fit(np.c_[self.X, out_of_fold], errors)
            known = trees.predict(np.c_[self.X_cal, on_cal])
            asked = trees.predict(np.c_[self.X_test, on_test])
            for share in (0.01, 0.25, 1):
                added = share * errors.mean()
                library = ConformalRegressor().fit(self.y_cal - on_cal, sigmas=known + added)
                bounds = library.predict_int(on_test, sigmas=asked + added, confidence=CONFIDENCE)
                yield "crepes", f"{regressor}, leaves of {leaf}, {share} added", bounds

    def mapie(self, chosen: str | None = None) -> Intervals:
        """Conformalise quantile regression, with boosted trees or a quantile forest."""
        for name, fit in QUANTILE_MODELS.items():
            if chosen and not chosen.startswith(f"{name},"):
                continue
            library = ConformalizedQuantileRegressor(fit(self.X, self.y), CONFIDENCE, prefit=True)
            library.conformalize(self.X_cal, self.y_cal)
            for kind, is_symmetric in {"symmetric": True, "asymmetric": False}.items():
                _, found = library.predict_interval(self.X_test, symmetric_correction=is_symmetric)
                yield "MAPIE", f"{name}, {kind}", np.sort(found[:, :, 0])

    def scored(self, *methods: Intervals) -> pd.DataFrame:
        """Give the coverage and the interval score: the width, plus 20 times any miss."""
        rows = []
        for method, setting, bounds in chain(*methods):
            lower, upper = np.asarray(bounds).T
            miss = np.maximum(lower - self.y_test, self.y_test - upper).clip(0)
            score = np.mean(upper - lower + 2 / (1 - CONFIDENCE) * miss)
            rows.append((self.name, method, setting, np.mean(miss == 0), score))
        return pd.DataFrame(rows, columns=["dataset", "method", "setting", "coverage", "score"])


def best_settings(table: pd.DataFrame) -> pd.DataFrame:
    """Name each method's setting with the lowest geometric mean score on the tuning sets."""
    tuning = table[table["dataset"].isin(TUNING)]
    means = tuning.groupby(["method", "setting"])["score"].agg(stats.gmean)
    return means.groupby("method").idxmin().str[1].rename("setting").reset_index()


def measure() -> pd.DataFrame:
    """Run every setting on the tuning sets. Give us the regressor that suits crepes best."""
    warnings.simplefilter("ignore")
    tuning, tests = [Trial(name) for name in TUNING], [Trial(name) for name in TEST]
    rivals = pd.concat(t.scored(*map(t.crepes, REGRESSORS), t.mapie()) for t in tuning)
    best = best_settings(rivals)
    chosen = best.set_index("method")["setting"]
    regressor = chosen["crepes"].split(",")[0]
    tested = pd.concat(t.scored(t.crepes(regressor), t.mapie(chosen["MAPIE"])) for t in tests)
    rivals = pd.concat([rivals, tested]).merge(best)
    return pd.concat([rivals, *(t.scored(t.ours(regressor)) for t in tuning + tests)])


def summary(table: pd.DataFrame) -> str:
    """Compare each method with `recommended` on the test sets, with a paired 95% interval."""
    table = table.merge(best_settings(table))
    tests = table[table["dataset"].isin(TEST)].pivot(index="dataset", columns="method")
    lines = ["| Method | Coverage | Score ratio | Sets where it is better |", "| --- " * 4 + "|"]
    lines.append(f"| recommended | {tests['coverage']['recommended'].mean():.1%} | 1 | |")
    for method in ("default", "crepes", "MAPIE", "one width"):
        logs = np.log(tests["score"][method] / tests["score"]["recommended"])
        margin = stats.t.isf(0.025, len(logs) - 1) * logs.sem()
        low, ratio, high = np.exp(logs.mean() + np.array([-margin, 0, margin]))
        coverage = tests["coverage"][method].mean()
        lines.append(
            f"| {method} | {coverage:.1%} | {ratio:.2f} ({low:.2f}, {high:.2f}) "
            f"| {(logs < 0).sum()} of {len(logs)} |"
        )
    return "\n".join(lines)


if __name__ == "__main__":
    if "--stored" not in sys.argv:
        measure().to_csv(STORED, index=False, float_format="%.5g")
    stored = pd.read_csv(STORED)
    print(best_settings(stored).to_string(), summary(stored), sep="\n\n")
