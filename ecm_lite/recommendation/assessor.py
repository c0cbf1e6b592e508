"""An assessor that predicts the size of the error, and cuts levels from that."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ecm_lite.labels import above_noise, error_thresholds, label_errors
from ecm_lite.rehearsal import Rehearsal
from ecm_lite.seeding import seeded

MAX_RECORDS = 50_000


class RiskAssessor:
    """A regressor from meta-features to the absolute error.

    The cut-offs apply to its held-out risks on the easiest splitter's records, which by default are
    the random cuts. So on ordinary rows the levels come out near 80/15/5.

    Attributes
    ----------
    ordinary_risks : ndarray
        Those held-out risks.
    risk_thresholds : ndarray of shape (2,)
        The largest risks that are Trusted and Cautioned, in the target's units.
    top_risk : float
        The largest rehearsed error. Guarded queries rank above it.
    """

    def __init__(
        self,
        regressor: Any,
        table: ArrayLike,
        records: Rehearsal,
        cutoffs: Sequence[float],
        seed: int,
    ) -> None:
        errors = np.where(records.errors > records.noise, records.errors, 0)
        self.unit, self.top_risk = errors.mean() or 1.0, errors.max() or 1.0
        kept = np.sort(np.random.default_rng(seed).permutation(len(errors))[:MAX_RECORDS])
        # Scaled and rounded, so that the target's units cannot change the trees.
        table, target = np.asarray(table)[kept], (errors[kept] / self.unit).round(6)
        self.model = make_pipeline(StandardScaler(), seeded(regressor, seed)).fit(table, target)
        # A row recurs in several records, so it must be held out with all of them.
        folds = GroupKFold(3).split(table, groups=records.row[kept])
        held_out = cross_val_predict(self.model, table, target, cv=list(folds))
        self.ordinary_risks = self.unit * held_out[records.splitter[kept] == records.splitter[0]]
        self.risk_thresholds = above_noise(
            error_thresholds(self.ordinary_risks, cutoffs), records.noise
        )

    def predict_levels(self, table: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Return each query's level, and its risk: the expected absolute error."""
        risk = self.unit * self.model.predict(np.asarray(table))
        return label_errors(risk, self.risk_thresholds), risk
