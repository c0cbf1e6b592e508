"""An assessor that predicts the size of the error, and cuts levels from that."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ecm_lite.assessor import apply_guard
from ecm_lite.labels import above_noise, error_thresholds, label_errors
from ecm_lite.rehearsal import Rehearsal
from ecm_lite.seeding import seeded

MAX_RECORDS = 50_000
FORECAST = "expected_error"  # the meta-feature that is itself a forecast of the error


class RiskAssessor:
    """A regressor from meta-features to the absolute error.

    Trees answer in steps and cannot extrapolate. So if the challengers' own forecast is among the
    meta-features, the risk is the mean of the regressor's answer and a line through that forecast.

    The cut-offs apply to its held-out risks on the easiest splitter's records, which by default are
    the random cuts. So on ordinary rows the levels come out near 80/15/5.

    Attributes
    ----------
    ordinary_risks : ndarray
        Those held-out risks.
    risk_thresholds : ndarray of shape (2,)
        The largest risks that are Trusted and Cautioned, in the target's units.
    top_risk : float
        The largest rehearsed error.
    """

    line: LinearRegression | None = None

    def __init__(
        self,
        regressor: Any,
        table: pd.DataFrame,
        records: Rehearsal,
        cutoffs: Sequence[float],
        seed: int,
    ) -> None:
        errors = np.where(records.errors > records.noise, records.errors, 0)
        self.unit, self.top_risk = errors.mean() or 1.0, errors.max() or 1.0
        kept = np.sort(np.random.default_rng(seed).permutation(len(errors))[:MAX_RECORDS])
        # Scaled and rounded, so that the target's units cannot change the trees.
        table, target = table.iloc[kept], (errors[kept] / self.unit).round(6)
        self.model = make_pipeline(StandardScaler(), seeded(regressor, seed))
        self.model.fit(table.to_numpy(), target)
        if FORECAST in table:
            self.line = LinearRegression(positive=True).fit(table[[FORECAST]] / self.unit, target)
        # A row recurs in several records, so it must be held out with all of them.
        folds = list(GroupKFold(3).split(table, groups=records.row[kept]))
        # With metadata routing on, scikit-learn 1.6 fails unless it is given `params`.
        held_out = cross_val_predict(self.model, table.to_numpy(), target, cv=folds, params={})
        self.ordinary_risks = self._risk(table, held_out)[
            records.splitter[kept] == records.splitter[0]
        ]
        self.risk_thresholds = above_noise(
            error_thresholds(self.ordinary_risks, cutoffs), records.noise
        )

    def judge(self, table: pd.DataFrame, excess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each query's level, and its risk: the expected absolute error."""
        risk = self._risk(table, self.model.predict(table.to_numpy()))
        levels = label_errors(risk, self.risk_thresholds)
        levels, ranked_last = apply_guard(levels, risk, excess, self.top_risk)
        # The challengers' forecast already grows with distance, so it needs no lift to the top.
        return levels, ranked_last if self.line is None else risk * (1 + excess.clip(0))

    def _risk(self, table: pd.DataFrame, answers: np.ndarray) -> np.ndarray:
        if self.line is not None:
            answers = (answers + self.line.predict(table[[FORECAST]] / self.unit).clip(0)) / 2
        return self.unit * answers
