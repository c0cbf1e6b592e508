"""An assessor that predicts the size of the error with a regressor, and finds levels from that.

The default ECM does not use it. `recommended` does.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.isotonic import isotonic_regression
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ecm_lite.assessor import DECIMALS, TRUSTED_SHARE
from ecm_lite.inputs.seeding import seeded
from ecm_lite.labels import label_errors
from ecm_lite.meta_features import MetaFeature, Neighbourhood, original_features, sources
from ecm_lite.rehearsal import Rehearsal

DENSE_RECORDS = 2000  # with this many ordinary records, trees can find where the errors are
BIN_RECORDS, MAX_BINS = 40, 20  # a smaller bin's upper quartile is mostly chance


def error_forecast(function: MetaFeature) -> MetaFeature:
    """Mark a meta-feature that is itself a forecast of the error."""
    vars(function)["forecasts_error"] = True
    return function


@error_forecast  # with a skewed target, the errors grow with the prediction
def predicted_value(near: Neighbourhood) -> np.ndarray:
    """The size of the prediction itself."""
    return near.prediction


class Member(NamedTuple):
    """One of the models whose answers are averaged, with the columns and records that it uses."""

    model: Any
    columns: np.ndarray
    uses: np.ndarray

    def fitted(self, values: np.ndarray, target: np.ndarray, records: np.ndarray) -> Self:
        records = records[self.uses[records]]
        model = clone(self.model).fit(values[np.ix_(records, self.columns)], target[records])
        return self._replace(model=model)


@dataclass
class RiskAssessor:
    """Regressors from meta-features to the absolute error. The risk is the mean of their answers.

    The risk is scaled so that on ordinary records, held out, its mean is the mean error. The same
    records show the upper quartile of the errors at each risk. The level is that quartile's label.
    """

    regressor: Any
    functions: Sequence[MetaFeature]
    seed: int = 0
    learns_labels: ClassVar[bool] = False

    def fit(self, table: pd.DataFrame, records: Rehearsal, labels: np.ndarray) -> Self:
        errors, values = records.real_errors, table.to_numpy()
        # Scaled and rounded, so that the target's units cannot change the trees.
        unit = errors.mean() or 1.0
        target = (errors / unit).round(DECIMALS)
        members = self._members(records)
        self.members = [each.fitted(values, target, np.arange(len(target))) for each in members]

        # A row recurs in several records, so it must be held out with all of them.
        ordinary = np.flatnonzero(records.is_ordinary)
        held_out = np.empty(len(target))
        for _, fold in GroupKFold(3).split(ordinary, groups=records.row[ordinary]):
            hidden = ordinary[fold]
            seen = np.flatnonzero(~np.isin(records.row, records.row[hidden]))
            trial = [each.fitted(values, target, seen) for each in members]
            held_out[hidden] = _mean_answer(trial, values[hidden])
        held_out, errors = held_out[ordinary], errors[ordinary]
        self.scale = errors.mean() / held_out.mean() if held_out.any() and errors.any() else unit
        self.risks, self.quartiles = upper_quartiles(self.scale * held_out, errors)
        return self

    def judge(self, table: pd.DataFrame, thresholds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        risk = self.scale * _mean_answer(self.members, table.to_numpy())
        # Beyond the riskiest bin, the quartile keeps its ratio to the risk.
        growth = np.maximum(risk / (self.risks[-1] or np.inf), 1)
        quartile = growth * np.interp(risk, self.risks, self.quartiles)
        return label_errors(quartile, thresholds), risk

    def _members(self, records: Rehearsal) -> list[Member]:
        source = sources(records.near, self.functions)
        every_record = np.ones(len(records.row), dtype=bool)
        models = [(self.regressor, np.arange(len(source)), every_record)]

        # Trees answer in steps, and cannot extrapolate. A line through any forecasts can.
        forecasts = np.flatnonzero([hasattr(each, "forecasts_error") for each in source])
        if len(forecasts):
            models.append((LinearRegression(positive=True), forecasts, records.is_ordinary))

        # Among many meta-features, trees seldom split on a row's place. These see nothing else.
        place = np.flatnonzero([each in (original_features, predicted_value) for each in source])
        if len(place) and records.is_ordinary.sum() >= DENSE_RECORDS:
            models.append((ExtraTreesRegressor(30, min_samples_leaf=5), place, records.is_ordinary))

        scaler = StandardScaler().set_output(transform="default")
        return [Member(make_pipeline(scaler, seeded(m, self.seed)), *rest) for m, *rest in models]


def _mean_answer(members: Sequence[Member], values: np.ndarray) -> np.ndarray:
    answers = [np.ravel(each.model.predict(values[:, each.columns])) for each in members]
    return np.mean(np.clip(answers, 0, None), axis=0)


def upper_quartiles(risks: np.ndarray, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sort records into bins by risk. Give each bin's mean risk, and its errors' upper quartile.

    Examples
    --------
    >>> upper_quartiles(risks=np.repeat([1.0, 5.0], 40), errors=np.r_[0:40, 100:140])
    (array([1., 5.]), array([ 30., 130.]))
    """
    n_bins = min(max(len(risks) // BIN_RECORDS, 1), MAX_BINS)
    sizes = (risks / (risks.mean() or 1)).round(DECIMALS)
    bins = np.array_split(np.argsort(sizes, kind="stable"), n_bins)
    quartiles = [np.quantile(errors[each], TRUSTED_SHARE, method="higher") for each in bins]
    rising = isotonic_regression(np.array(quartiles, dtype=float))  # a fall can only be chance
    return np.array([risks[each].mean() for each in bins]), rising
