"""The guard and the assessors of models stored in formats 1 and 2, which keep their answers.

Such a model uses these until it is fitted again, in `retune` too.
"""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_regressor
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ecm_lite.assessor import fit_assessor, label_weights
from ecm_lite.guard import GuardScale, Reason, Remoteness, apply_guard
from ecm_lite.inputs.encoding import differ
from ecm_lite.inputs.seeding import seeded
from ecm_lite.labels import above_noise, error_thresholds, label_errors
from ecm_lite.rehearsal import Rehearsal


class OneViewGuard:
    """Stop a query that is beyond the reach, or holds a value that training never showed."""

    scale: GuardScale
    remoteness: Remoteness
    reach: float

    def inspect(self, X: Any, near: Any = None) -> tuple[np.ndarray, list[Reason]]:
        """Say how far each query is beyond the reach, and why it is stopped."""
        is_new = self._new_values(X)
        excess = self.remoteness.of(self.scale.transform(X)) - self.reach
        excess = np.where(is_new.any(axis=1), np.maximum(excess, 1), excess)
        reasons: list[Reason] = [None] * len(X)
        for i in np.flatnonzero(excess > 0):
            columns = np.flatnonzero(is_new[i]).tolist()
            reasons[i] = "rare" if columns else "distance", columns
        return excess, reasons

    def _new_values(self, X: Any) -> np.ndarray:
        numbers, _, support = self.scale.encoder.encode(X)
        is_new, was_constant = support == 0, np.isinf(self.scale.spreads)
        is_new[:, self.scale.encoder.measured] |= was_constant & differ(numbers, self.scale.centres)
        return is_new


class PooledRiskAssessor:
    """A regressor of the error, with one scale for the records of all the cuts."""

    line: LinearRegression | None = None

    def __init__(
        self, regressor: Any, table: pd.DataFrame, records: Rehearsal, cutoffs: Any, seed: int
    ) -> None:
        errors = np.where(records.errors > records.noise, records.errors, 0)
        self.unit, self.top_risk = errors.mean() or 1.0, errors.max() or 1.0
        kept = np.sort(np.random.default_rng(seed).permutation(len(errors))[:50_000])
        table, target = table.iloc[kept], (errors[kept] / self.unit).round(6)
        self.model = make_pipeline(StandardScaler(), seeded(regressor, seed))
        self.model.fit(table.to_numpy(), target)
        if "expected_error" in table:
            forecast = table[["expected_error"]] / self.unit
            self.line = LinearRegression(positive=True).fit(forecast, target)
        folds = list(GroupKFold(3).split(table, groups=records.row[kept]))
        held_out = cross_val_predict(self.model, table.to_numpy(), target, cv=folds, params={})
        is_ordinary = records.splitter[kept] == records.splitter[0]
        self.ordinary_risks = self._risk(table, held_out)[is_ordinary]
        thresholds = error_thresholds(self.ordinary_risks, cutoffs)
        self.risk_thresholds = above_noise(thresholds, records.noise)

    def judge(self, table: pd.DataFrame, excess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each query's level and risk."""
        risk = self._risk(table, self.model.predict(table.to_numpy()))
        levels = label_errors(risk, self.risk_thresholds)
        levels, ranked_last = apply_guard(levels, risk, excess, self.top_risk)
        return levels, ranked_last if self.line is None else risk * (1 + excess.clip(0))

    def _risk(self, table: pd.DataFrame, answers: np.ndarray) -> np.ndarray:
        if self.line is not None:
            on_line = self.line.predict(table[["expected_error"]] / self.unit).clip(0)
            answers = (answers + on_line) / 2
        return self.unit * answers


def train_assessor(ecm: Any, labels: np.ndarray, earlier: Any) -> Any:
    """Train the assessor that the releases trained."""
    assessor = ecm.assessor
    if assessor not in ("forest", "svm") and is_regressor(assessor):
        return PooledRiskAssessor(assessor, ecm._table, ecm.rehearsal_, ecm.cutoffs, ecm._seed)
    if assessor == "forest":
        assessor = RandomForestClassifier(
            n_estimators=30,
            min_samples_leaf=min(len(labels) // 20 + 1, 30),
            max_features=None,
            max_samples=min(int(0.4 * len(labels)) + 1, 10_000),
            class_weight=label_weights(labels),
        )
    return fit_assessor(ecm._table, labels, assessor, ecm._seed)
