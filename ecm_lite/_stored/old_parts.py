"""The guard of formats 1 and 2, and the assessors of formats 1 to 3. They keep a model's levels.

A `retune` that changes the thresholds, or what the assessor sees, trains today's assessor.
"""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

from ecm_lite.assessor import cost_of_votes, predict_levels
from ecm_lite.guard import Guard, Reason
from ecm_lite.inputs.encoding import Encoded
from ecm_lite.inputs.noise import differ
from ecm_lite.labels import CAUTIONED, LEVELS, NOT_TRUSTED, TRUSTED, label_errors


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


@dataclass
class StoredClassifier:
    """A classifier of labels whose two warnings vote together. Its vote becomes a risk."""

    model: Any
    learns_labels: ClassVar[bool] = True

    def price_votes(self, table: pd.DataFrame, errors: np.ndarray) -> Self:
        self.costs = cost_of_votes(predict_levels(self.model, table)[1], errors)
        return self

    def judge(self, table: pd.DataFrame, thresholds: Any) -> tuple[np.ndarray, np.ndarray]:
        levels, votes = predict_levels(self.model, table)
        if hasattr(self.model, "predict_proba"):
            belief = np.zeros((len(table), len(LEVELS)))
            belief[:, self.model.classes_] = self.model.predict_proba(table.to_numpy())
            is_worst = belief[:, NOT_TRUSTED] > belief[:, CAUTIONED]
            warning = np.where(is_worst, NOT_TRUSTED, CAUTIONED)
            levels = np.where(belief[:, TRUSTED] >= 0.5, TRUSTED, warning)
        return levels, np.polyval(self.costs, votes)


class StoredRegressor:
    """A regressor of the error, whose levels change at two fixed risks."""

    learns_labels = True  # its two risks came from the cut-offs
    line: LinearRegression | None = None
    model: Any
    unit: float
    scale: float
    forecast: int
    risk_thresholds: np.ndarray

    def judge(self, table: pd.DataFrame, thresholds: Any) -> tuple[np.ndarray, np.ndarray]:
        values = table.to_numpy()
        answers = self.model.predict(values)
        if self.line is not None:
            on_line = (
                values[:, [self.forecast]] / self.unit @ self.line.coef_ + self.line.intercept_
            )
            answers = (answers + on_line.clip(0)) / 2
        risk = self.scale * answers
        return label_errors(risk, self.risk_thresholds), risk


class AsArray:
    """A step inside the distances of format 1."""

    def transform(self, X: Any) -> np.ndarray:
        return np.asarray(X, dtype=float)
