"""The estimator that joins the stages."""

from collections.abc import Sequence
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ecm_lite.distances import Pairwise
from ecm_lite.explanation import Explanation, Findings, explain_rows
from ecm_lite.inputs import checks, settings
from ecm_lite.inputs.cuts import draw_cuts
from ecm_lite.inputs.wrapper import RegressorWrapper
from ecm_lite.labels import above_noise, as_names, error_thresholds, label_errors
from ecm_lite.meta_features import SIX, MetaFeature, meta_feature_table
from ecm_lite.rehearsal import rehearse


class EmpiricalConfidenceRegressor(RegressorWrapper):
    """Wrap a regressor, and mark each prediction Trusted, Cautioned or Not trusted.

    Parameters
    ----------
    estimator : regressor
        Any scikit-learn regressor or Pipeline. It is cloned, and fitted once for each cut.
    n_neighbors : int, default=5
        k, the number of neighbours behind the meta-features. At least 2.
    cutoffs : pair of float, default=(0.80, 0.95)
        The shares of rehearsed errors labelled Trusted, and Trusted or Cautioned.
    distance : {"auto", "euclidean"} or callable, default="auto"
        See `ecm_lite.distances.fit_distance`. "auto" is Euclidean when X has text columns.
    assessor : {"forest", "svm"}, classifier or regressor, default="forest"
        A classifier learns the labels. A regressor learns the error itself, and the cut-offs are
        then the shares of ordinary rows, by rising risk, that get each level.
    splitter : cross-validator or list of them, optional
        Makes the cuts. The default is a `RandomSplitter` and a `ProjectionSplitter`.
    guard : bool, default=True
        Whether a query further from the data than rehearsal went is always Not trusted.
    meta_feature_functions : sequence of callables, optional
        Functions of a `Neighbourhood`. The default is `ecm_lite.meta_features.SIX`.
    challengers : sequence of regressors, default=()
        Second opinions for meta-features to use, fitted on each base's standardised features.
    max_neighbors : int, default=30
        How many neighbours to keep, so that `retune` can raise k this far.
    n_jobs : int, optional
        How many cuts to run at once, through joblib.
    progress : bool, default=False
        Whether `fit` shows a progress bar.
    random_state : int or None, default=0
        Seeds the cuts, the assessor, and any part of the regressor that has no seed.

    Attributes
    ----------
    estimator_ : regressor
        The regressor, fitted on all rows.
    thresholds_ : ndarray of shape (2,)
        The largest errors labelled Trusted and Cautioned, in the target's units.
    rehearsal_ : Rehearsal
        The record of every rehearsed prediction.
    assessor_ : estimator
        The fitted assessor.
    reach_ : float
        Where the guard starts: a third further than 95% of the rehearsed rows ever were.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> X = np.linspace(0, 10, 100).reshape(-1, 1)
    >>> ecm = EmpiricalConfidenceRegressor(LinearRegression()).fit(X, 2 * X[:, 0])
    >>> ecm.assess([[5], [50]])[["prediction", "level"]]
       prediction        level
    0        10.0      Trusted
    1       100.0  Not trusted
    """

    def __init__(
        self,
        estimator: Any,
        n_neighbors: int = 5,
        cutoffs: Sequence[float] = (0.80, 0.95),
        distance: str | Pairwise = "auto",
        assessor: Any = "forest",
        n_jobs: int | None = None,
        random_state: int | None = 0,
        *,
        splitter: Any = None,
        guard: bool = True,
        meta_feature_functions: Sequence[MetaFeature] | None = None,
        challengers: Sequence[Any] = (),
        max_neighbors: int = 30,
        progress: bool = False,
    ) -> None:
        self.estimator = estimator
        self.n_neighbors = n_neighbors
        self.cutoffs = cutoffs
        self.distance = distance
        self.assessor = assessor
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.splitter = splitter
        self.guard = guard
        self.meta_feature_functions = meta_feature_functions
        self.challengers = challengers
        self.max_neighbors = max_neighbors
        self.progress = progress

    def fit(self, X: Any, y: Any, groups: Any = None, **fit_params: Any) -> Self:
        """Rehearse, train the assessor, and fit the regressor on all rows.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_features)
            The features. The regressor gets a pandas or polars frame untouched.
        y : array-like of shape (n_rows,)
            The target.
        groups : array-like of shape (n_rows,), optional
            Rows of one group stay on one side of every cut, those of an inner search included.
        **fit_params
            Passed to the regressor, and sliced for each cut if they have one entry a row.

        Returns
        -------
        self
        """
        with checks.all_or_nothing(self):
            self._seed = settings.check(self)
            rows, self._layout = checks.training_rows(self, X, y, groups, fit_params)
            # 1. Cut the rows many times, at random and along projections.
            cuts = draw_cuts(self.splitter, rows, groups, self._seed, self.n_neighbors)
            # 2. Rehearse: fit on each base, and record each validation row's clues and error.
            train = settings.trainer(self, rows, cuts)
            self.rehearsal_ = rehearse(train, rows, cuts, self.n_jobs, self.progress)
            # 3. Label the errors, and 4. train the assessor on them.
            self._train(self._label())
            # 5. Get ready to assess: fit on all rows, and note where the guard starts.
            self._model, self.reach_ = train(rows), self.rehearsal_.reach()
            self.estimator_ = self._model.regressor.regressor_
        checks.warn_of_traps(self, rows, groups)
        return self

    def _label(self) -> np.ndarray:
        errors, noise = self.rehearsal_.errors, self.rehearsal_.noise
        self.thresholds_ = above_noise(error_thresholds(errors, self.cutoffs), noise)
        return label_errors(errors, self.thresholds_)

    def _train(self, labels: np.ndarray) -> None:
        # Kept apart from the parameters, so that set_params cannot put them out of step.
        self._k, self._functions = self.n_neighbors, tuple(self.meta_feature_functions or SIX)
        self._table = meta_feature_table(self.rehearsal_.near.nearest(self._k), self._functions)
        self.assessor_ = settings.train_assessor(self, self._table, labels)

    def retune(self, **changes: Any) -> Self:
        """Return a copy with other settings, without refitting any regressor.

        Parameters
        ----------
        **changes
            Any of `n_neighbors`, `cutoffs`, `assessor`, `guard` and `meta_feature_functions`.

        Returns
        -------
        EmpiricalConfidenceRegressor
            It gives the same levels as a fresh fit. The original is left as it was.

        Examples
        --------
        >>> from sklearn.linear_model import LinearRegression
        >>> from ecm_lite import load_dataset
        >>> ecm = EmpiricalConfidenceRegressor(LinearRegression()).fit(*load_dataset("yacht"))
        >>> strict = ecm.retune(n_neighbors=10, cutoffs=(0.5, 0.8))
        >>> bool(strict.thresholds_[0] < ecm.thresholds_[0])
        True
        """
        check_is_fitted(self)
        retuned = settings.changed(copy(self), changes)
        retuned._train(retuned._label())
        return retuned

    def predict(self, X: Any) -> np.ndarray:
        """Return the regressor's own predictions. An ECM never changes them."""
        check_is_fitted(self)
        return self._model.regressor.predict(self._layout.checked(self, X))

    def assess(self, X: Any) -> pd.DataFrame:
        """Predict, and say how far to trust each prediction.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_queries, n_features)
            New rows. A training row is its own neighbour, and so looks too safe.

        Returns
        -------
        DataFrame
            On X's index: `prediction`, `level` (an ordered categorical) and `risk` (higher means
            a larger expected error).
        """
        return self._examine(X).verdicts

    def meta_features(self, X: Any) -> pd.DataFrame:
        """Return the unscaled meta-features of each row, on X's index."""
        return self._examine(X).table

    def explain(self, X: Any) -> Explanation:
        """Give the neighbours, the unusual meta-features and a sentence, for a few rows.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_queries, n_features)
            The rows to explain, such as ``X[:1]``.

        Returns
        -------
        Explanation

        Examples
        --------
        >>> from sklearn.linear_model import LinearRegression
        >>> X = np.arange(100.0).reshape(-1, 1)
        >>> why = EmpiricalConfidenceRegressor(LinearRegression()).fit(X, X[:, 0]).explain([[500]])
        >>> why.sentence[:34], why.neighbours["row"].tolist()
        ('The prediction 500 is Not trusted:', [99, 98, 97, 96, 95])
        """
        return explain_rows(self._examine(X), self._table, self._functions, self._layout)

    def _examine(self, X: Any) -> Findings:
        """Describe the queries, ask the assessor, and apply the guard."""
        check_is_fitted(self)
        queries = self._layout.rows(self._layout.checked(self, X))
        near, found = self._model.describe(queries)
        near, index = near.nearest(self._k), checks.index_of(queries.X)
        table = meta_feature_table(near, self._functions).set_axis(index)
        excess = self._model.remoteness(queries) - self.reach_
        excess = np.where(queries.unseen.any(axis=1), excess.clip(1), excess) * self.guard
        levels, risk = self.assessor_.judge(table, excess)
        verdicts = {"prediction": near.prediction, "level": as_names(levels), "risk": risk}
        return Findings(queries, near, found, table, excess > 0, pd.DataFrame(verdicts, index))
