"""The guards and the assessors of formats 1 to 3. They keep a model's levels.

A `retune` that changes the thresholds, or what the assessor sees, trains today's assessor.
"""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

from ecm_lite.assessor import cost_of_votes, predict_levels
from ecm_lite.guard import MINOR_WEIGHT, Inspection
from ecm_lite.inputs.encoding import Encoded
from ecm_lite.inputs.noise import ENOUGH_ROWS, ROUNDING
from ecm_lite.labels import CAUTIONED, LEVELS, NOT_TRUSTED, TRUSTED, label_errors


class OneViewGuard(SimpleNamespace):
    """Formats 1 and 2: stop a query beyond the reach, or with a value that training never had."""

    def inspect(self, queries: Encoded, near: Any) -> Inspection:
        is_new = (queries.support == 0) | _changed_constants(self.scale, queries)
        excess = self.remoteness.of(self.scale.transform(queries)) - self.reach
        return Inspection.of({"value": 2 * is_new, "distance": 1 + excess[:, None]}, is_new)


class FiveViewGuard(SimpleNamespace):
    """Format 3: stop a query with rare cells, a far value, a broken relation or a far row."""

    def inspect(self, queries: Encoded, near: Any) -> Inspection:
        is_text = np.isin(range(queries.support.shape[1]), self.scale.encoder.text)
        is_rare = queries.support < ENOUGH_ROWS
        kinds = [_changed_constants(self.scale, queries), is_rare & ~is_text, is_rare & is_text]
        rare = np.sum(kinds, axis=2).T / (self.allowed + 0.5)
        residuals = self.scale.unexplained(queries.numbers, self.relations)
        ratios = {
            "value": np.c_[rare, 2 * ((queries.support == 0) & is_text)],
            "column": _gap_ratios(self.columns, queries.numbers),
            "relation": _gap_ratios(self.residuals, residuals),
            "distance": self.remoteness.of(self.scale.points(queries))[:, None] / self.reach,
            "weighted": near.distances[:, [1]] / self.weighted_reach,
        }
        at_fault = np.any(kinds, axis=0) & (ratios["value"] > 1).any(axis=1, keepdims=True)
        partners = (ratios["relation"] > 1) @ (np.abs(self.relations) > MINOR_WEIGHT)
        at_fault[:, ~is_text] |= (ratios["column"] > 1) | partners
        return Inspection.of(ratios, at_fault)


def _changed_constants(scale: Any, queries: Encoded) -> np.ndarray:
    numbers, centres = queries.numbers, scale.centres
    with np.errstate(over="ignore"):
        is_same = (numbers.astype("f4") == centres) | (numbers == centres.astype("f4"))
    differs = ~is_same & (np.abs(numbers - centres) > ROUNDING * np.abs(centres))
    changed = np.zeros(queries.support.shape, dtype=bool)
    changed[:, scale.encoder.measured] = np.isinf(scale.spreads) & differs
    return changed


def _gap_ratios(view: Any, numbers: np.ndarray) -> np.ndarray:
    ratios, nth = np.zeros(numbers.shape), ENOUGH_ROWS
    for column, (values, asked) in enumerate(zip(view.values, numbers.T, strict=True)):
        padded = np.pad(values, nth, constant_values=(-np.inf, np.inf))
        around = np.searchsorted(values, asked)[:, None] + np.arange(2 * nth)
        gaps = np.sort(np.abs(padded[around] - asked[:, None]))[:, min(nth, len(values)) - 1]
        at_end = np.select(
            [asked < values[0], asked > values[-1]], view.end_limits[:, column], np.inf
        )
        ratios[:, column] = np.nan_to_num(gaps) / np.minimum(at_end, view.limits[column])
    return ratios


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
