"""The method on one page: the five steps of lesson 07, on rows that are already checked.

`EmpiricalConfidenceRegressor` runs this very code. Each step calls a stage, which is a file of its
own: `splitters`, `rehearsal` (with `distances`, `neighbours` and `meta_features`), `labels` and
`assessor`. The guard is our own addition, so it is not here: the estimator applies `guard` after
step 5.

The rows come as a `Table`. Its `X` is what the user gave, for the regressor, and `y` is the target.
Its `features` are standardised once, over all the training rows, so that the distances of
different cuts can be compared.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from ecm_lite.assessor import Assessor, ErrorForest
from ecm_lite.inputs.settings import Tolerance
from ecm_lite.inputs.table import Table
from ecm_lite.labels import above_noise, error_thresholds, label_errors
from ecm_lite.meta_features import SIX, MetaFeature, Neighbourhood, meta_feature_table
from ecm_lite.rehearsal import Learner, record_cuts
from ecm_lite.splitters import default_splitters, draw_cuts


class Description(NamedTuple):
    """What is known about some queries before the assessor is asked."""

    near: Neighbourhood  # the predictions, and the neighbours' distances and targets
    neighbour_rows: np.ndarray  # the neighbours' positions among the training rows
    meta_features: pd.DataFrame


@dataclass
class Method:
    """An Empirical Confidence Model. Steps 1 to 4 fit it, and step 5 uses it.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> X = np.linspace(-1, 1, 200).reshape(-1, 1)
    >>> noise = np.random.default_rng(0).normal(0, np.where(X[:, 0] > 0.7, 1, 0.01))
    >>> rows = Table.of(X, y=2 * X[:, 0] + noise)
    >>> method = Method(Learner(LinearRegression())).fit(rows)
    >>> queries = Table.of(np.array([[0.0], [0.9]]), rows.standardiser)
    >>> levels, risk = method.assess(method.describe(queries))
    >>> (levels > 0).tolist()  # only the query in the noisy part is warned
    [False, True]
    """

    learner: Learner  # the regressor, with the distance that finds its neighbours
    splitters: Sequence[Any] = field(default_factory=default_splitters)
    k: int = 5
    functions: Sequence[MetaFeature] = SIX
    cutoffs: Sequence[float] = (0.80, 0.95)
    tolerance: Tolerance | None = None  # two thresholds, given in place of the cut-offs
    assessor: Assessor = field(default_factory=ErrorForest)

    def fit(self, rows: Table, n_jobs: int | None = None, progress: bool = False) -> Self:
        """Run steps 1 to 4 on the training rows."""
        # 1. Cut the training rows many times, at random and along principal components.
        cuts, made_by = draw_cuts(self.splitters, rows, self.k)

        # Step 5 needs the regressor fitted on all the rows. A broken regressor fails here, at once.
        self.model = self.learner.fit(rows)

        # 2. Rehearse: fit the regressor on each base. Record each validation row's neighbours
        # in that base, and its error.
        self.records = record_cuts(self.learner, rows, cuts, made_by, n_jobs, progress)

        self.label()
        self.train()
        return self

    def label(self) -> None:
        """3. Label the errors of all the cuts together, using the two cut-offs."""
        records = self.records
        if self.tolerance:
            self.thresholds = np.array(self.tolerance.limits)
        else:
            thresholds = error_thresholds(records.errors, self.cutoffs)
            self.thresholds = above_noise(thresholds, records.noise)
        self.labels = label_errors(records.real_errors, self.thresholds_for(records.near))

    def train(self) -> None:
        """4. Train the assessor on the meta-features. The default learns from the errors alone."""
        near = self.records.near.nearest(self.k)
        self.meta_features = meta_feature_table(near, self.functions)
        self.assessor.fit(self.meta_features, self.records, self.labels)

    def describe(self, queries: Table) -> Description:
        """Predict, and compute each query's meta-features from its k nearest training rows."""
        near, neighbour_rows = self.model.describe(queries, self.k)
        return Description(near, neighbour_rows, meta_feature_table(near, self.functions))

    def assess(self, queries: Description) -> tuple[np.ndarray, np.ndarray]:
        """5. Assess: the assessor gives each query a level and a risk."""
        return self.assessor.judge(queries.meta_features, self.thresholds_for(queries.near))

    def thresholds_for(self, near: Neighbourhood) -> np.ndarray:
        """Give the two thresholds of each prediction, in the target's units."""
        if self.tolerance and self.tolerance.is_relative:
            return np.outer(np.abs(near.prediction), self.thresholds)
        return np.tile(self.thresholds, (len(near.prediction), 1))
