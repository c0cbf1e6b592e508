"""The guard and the assessor of models in formats 1 and 2. They keep those models' answers."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

from ecm_lite.guard import Guard, Reason
from ecm_lite.inputs.encoding import Encoded
from ecm_lite.inputs.noise import differ
from ecm_lite.labels import NOT_TRUSTED, label_errors


class OneViewGuard(Guard):
    """Stop a query that is beyond the reach, or holds a value that training never showed."""

    def inspect(self, queries: Encoded, near: Any) -> tuple[np.ndarray, list[Reason]]:
        is_new, was_constant = queries.support == 0, np.isinf(self.scale.spreads)
        has_changed = was_constant & differ(queries.numbers, self.scale.centres)
        is_new[:, self.scale.encoder.measured] |= has_changed
        excess = self.remoteness.of(self.scale.transform(queries)) - self.reach
        excess = np.where(is_new.any(axis=1), np.maximum(excess, 1), excess)
        reasons: list[Reason] = [None] * len(excess)
        for i in np.flatnonzero(excess > 0):
            columns = np.flatnonzero(is_new[i]).tolist()
            reasons[i] = "rare" if columns else "distance", columns
        return excess, reasons

    def overrule(self, levels: Any, risk: Any, excess: Any, top_risk: Any) -> tuple[Any, Any]:
        if top_risk is not None:
            return super().overrule(levels, risk, excess, top_risk)
        return np.where(excess > 0, NOT_TRUSTED, levels), risk * (1 + excess.clip(0))


class PooledRiskAssessor:
    """A regressor of the error, with one scale for the records of all the cuts."""

    line: LinearRegression | None = None
    model: Any
    unit: float
    risk_thresholds: np.ndarray

    def judge(self, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        answers = self.model.predict(table.to_numpy())
        if self.line is not None:
            on_line = self.line.predict(table[["expected_error"]] / self.unit).clip(0)
            answers = (answers + on_line) / 2
        risk = self.unit * answers
        return label_errors(risk, self.risk_thresholds), risk


class AsArray:
    """A step inside the distances of format 1."""

    def transform(self, X: Any) -> np.ndarray:
        return np.asarray(X, dtype=float)
