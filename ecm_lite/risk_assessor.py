"""An assessor that predicts the size of the error, and cuts levels from that.

The default ECM does not use it. `recommended` does.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ecm_lite.inputs.seeding import seeded
from ecm_lite.labels import above_noise, error_thresholds, label_errors
from ecm_lite.meta_features import MetaFeature, Neighbourhood, meta_feature_table
from ecm_lite.rehearsal import Rehearsal

MAX_RECORDS = 50_000
FEW_ROWS = 20


def error_forecast(function: MetaFeature) -> MetaFeature:
    """Mark a meta-feature that is itself a forecast of the error."""
    vars(function)["forecasts_error"] = True
    return function


def forecast_column(functions: Sequence[MetaFeature], near: Neighbourhood) -> int | None:
    """Find the position, in the table of meta-features, of the first that is so marked."""
    for position, function in enumerate(functions):
        if getattr(function, "forecasts_error", False):
            return meta_feature_table(near, functions[: position + 1]).shape[1] - 1
    return None


@dataclass
class RiskAssessor:
    """A regressor from meta-features to the absolute error.

    Trees answer in steps and cannot extrapolate. So if the challengers' own forecast is among the
    meta-features, the risk is the mean of the regressor's answer and a line through that forecast.

    The ordinary records are those of the easiest splitter, which by default makes the random cuts.
    The risk is scaled so that on them, held out, its mean is the mean error. The cut-offs apply to
    the same held-out risks, so on ordinary rows the levels come out near 80/15/5.

    Attributes
    ----------
    ordinary_risks : ndarray
        Those held-out risks.
    risk_thresholds : ndarray of shape (2,)
        The largest risks that are Trusted and Cautioned, in the target's units.
    top_risk : float or None
        The largest rehearsed error. With a forecast, the risk has no upper limit.
    """

    regressor: Any
    functions: Sequence[MetaFeature]
    cutoffs: Sequence[float]
    seed: int = 0

    def fit(self, table: pd.DataFrame, records: Rehearsal, labels: np.ndarray) -> Self:
        """Learn the errors. The labels are not used."""
        errors = np.where(records.errors > records.noise, records.errors, 0)
        self.unit = errors.mean() or 1.0
        self.forecast = forecast_column(self.functions, records.near)
        self.top_risk = (errors.max() or 1.0) if self.forecast is None else None
        kept = np.sort(np.random.default_rng(self.seed).permutation(len(errors))[:MAX_RECORDS])
        # Scaled and rounded, so that the target's units cannot change the trees.
        values, target = table.iloc[kept].to_numpy(), (errors[kept] / self.unit).round(6)
        regressor = seeded(self.regressor, self.seed)
        self._train(regressor, values, target, records.row[kept], records.is_ordinary[kept])
        thresholds = error_thresholds(self.ordinary_risks, self.cutoffs)
        self.risk_thresholds = above_noise(thresholds, records.noise)
        if (n_rows := len(np.unique(records.row))) < FEW_ROWS:
            warnings.warn(
                f"Only {n_rows} rows gave rehearsed errors, too few to learn where the levels "
                "should change. Bring more rows.",
                stacklevel=5,
            )
        return self

    def _train(
        self,
        regressor: Any,
        values: np.ndarray,
        target: np.ndarray,
        row: np.ndarray,
        is_ordinary: np.ndarray,
    ) -> None:
        """Fit the regressor and the line, and find the scale and the held-out ordinary risks."""
        scaler = StandardScaler().set_output(transform="default")
        self.model = make_pipeline(scaler, regressor).fit(values, target)
        if self.forecast is not None:
            forecasts = values[:, [self.forecast]] / self.unit
            self.line = LinearRegression(positive=True)
            self.line.fit(forecasts[is_ordinary], target[is_ordinary])
        # A row recurs in several records, so it must be held out with all of them.
        folds = list(GroupKFold(3).split(values, groups=row))
        # With metadata routing on, scikit-learn 1.6 fails unless it is given `params`.
        answers = cross_val_predict(self.model, values, target, cv=folds, params={})
        held_out = self._blend(values, answers)[is_ordinary]
        self.scale = self.unit
        if held_out.mean() > 0 and target[is_ordinary].any():
            self.scale *= target[is_ordinary].mean() / held_out.mean()
        self.ordinary_risks = self.scale * held_out

    def judge(self, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Return each query's level, and its risk: the expected absolute error."""
        values = table.to_numpy()
        risk = self.scale * self._blend(values, self.model.predict(values))
        return label_errors(risk, self.risk_thresholds), risk

    def _blend(self, values: np.ndarray, answers: np.ndarray) -> np.ndarray:
        if self.forecast is None:
            return answers
        on_line = self.line.predict(values[:, [self.forecast]] / self.unit).clip(0)
        return (answers + on_line) / 2
