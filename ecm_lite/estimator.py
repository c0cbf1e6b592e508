"""The estimator that joins the stages."""

from collections.abc import Sequence
from copy import copy
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, MetaEstimatorMixin, RegressorMixin, is_regressor
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from ecm_lite import inputs
from ecm_lite.assessor import apply_guard, fit_assessor, predict_levels
from ecm_lite.distances import Pairwise
from ecm_lite.encoding import Standardiser
from ecm_lite.explanation import Explanation, explain_rows
from ecm_lite.labels import NOT_TRUSTED, as_names, error_thresholds, label_errors, rounding_noise
from ecm_lite.meta_features import SIX, MetaFeature, Neighbourhood, meta_feature_table
from ecm_lite.rehearsal import FittedBase, Rows, rehearse
from ecm_lite.risk_assessor import RiskAssessor
from ecm_lite.splitters import draw_cuts

RETUNABLE = ("n_neighbors", "cutoffs", "assessor", "guard", "meta_feature_functions")


class EmpiricalConfidenceRegressor(MetaEstimatorMixin, RegressorMixin, BaseEstimator):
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
        Whether a query further from the data than anything rehearsed is always Not trusted.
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
        The furthest that any rehearsed row was from its base. The guard starts there.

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

    _columns: list[Any] | None  # set by inputs.check_features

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
            The features. The regressor gets a DataFrame untouched.
        y : array-like of shape (n_rows,)
            The target.
        groups : array-like of shape (n_rows,), optional
            Rows of one group stay on one side of every cut.
        **fit_params
            Passed to the regressor, and sliced for each cut if they have one entry a row.

        Returns
        -------
        self
        """
        inputs.check_settings(self)
        with inputs.all_or_nothing(self):
            X = inputs.check_features(self, X, reset=True)
            y = inputs.check_target(y, len(X))
            self._index = inputs.index_of(X)
            self._seed = inputs.check_seed(self.random_state)
            self._standardiser = Standardiser().fit(X)
            rows = Rows(X, self._standardiser.transform(X))

            cuts = draw_cuts(self.splitter, X, y, groups, self._seed)
            smallest_base = inputs.check_cuts(cuts, self.n_neighbors, len(y))
            has_text = self.distance == "auto" and self._standardiser.text_
            fit_base = partial(
                FittedBase,
                inputs.check_regressor(self.estimator, self._seed),
                k=min(max(self.n_neighbors, self.max_neighbors), smallest_base),
                distance="euclidean" if has_text else self.distance,
                challengers=[inputs.seeded(each, self._seed) for each in self.challengers],
            )
            with inputs.naming_the_cure(X):
                self._base = fit_base(rows, y, fit_params)
                self.rehearsal_ = rehearse(
                    fit_base, rows, y, fit_params, cuts, self.n_jobs, self.progress
                )
            self.estimator_ = self._base.regressor
            self.reach_ = float(self.rehearsal_.remoteness.max())
            self._train_assessor()
        return self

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
        if others := sorted(set(changes) - set(RETUNABLE)):
            raise ValueError(
                f"retune can change only {', '.join(RETUNABLE)}. For {others}, fit a new model."
            )
        retuned = copy(self).set_params(**changes)
        inputs.check_settings(retuned)
        if retuned.n_neighbors > (kept := self.rehearsal_.near.distances.shape[1]):
            raise ValueError(
                f"This model kept {kept} neighbours. For n_neighbors={retuned.n_neighbors}, fit "
                "again with a larger max_neighbors, and enough rows for every base to hold them."
            )
        retuned._train_assessor()
        return retuned

    def _train_assessor(self) -> None:
        """Run the stages that come after the regressor fits."""
        # Kept apart from the parameters, so that set_params cannot put them out of step.
        self._k, self._functions = self.n_neighbors, tuple(self.meta_feature_functions or SIX)
        errors = self.rehearsal_.errors
        noise = rounding_noise(self._base.targets, self._base.fitted)
        self.thresholds_ = error_thresholds(errors, self.cutoffs) + noise
        labels = label_errors(errors, self.thresholds_)
        inputs.warn_if_thin(labels)
        table = self._table(self.rehearsal_.near)
        if not isinstance(self.assessor, str) and is_regressor(self.assessor):
            self.assessor_: Any = RiskAssessor(
                self.assessor, table, self.rehearsal_, self.cutoffs, noise, self._seed
            )
        else:
            self.assessor_ = fit_assessor(table, labels, self.assessor, self._seed)

    def predict(self, X: Any) -> np.ndarray:
        """Return the regressor's own predictions. An ECM never changes them."""
        check_is_fitted(self)
        return inputs.predict_flat(self.estimator_, inputs.check_features(self, X, reset=False))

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
        rows = self._rows(X)
        near, _ = self._base.look_around(rows)
        if isinstance(self.assessor_, RiskAssessor):
            levels, risk = self.assessor_.predict_levels(self._table(near))
            top_risk = self.assessor_.top_risk
        else:
            levels, risk = predict_levels(self.assessor_, self._table(near))
            top_risk = NOT_TRUSTED
        if self.guard:
            excess = self._base.remoteness(rows) - self.reach_
            levels, risk = apply_guard(levels, risk, excess, top_risk)
        columns = {"prediction": near.prediction, "level": as_names(levels), "risk": risk}
        return pd.DataFrame(columns, index=inputs.index_of(rows.X))

    def meta_features(self, X: Any) -> pd.DataFrame:
        """Return the unscaled meta-features of each row, on X's index."""
        rows = self._rows(X)
        return self._table(self._base.look_around(rows)[0]).set_axis(inputs.index_of(rows.X))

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
        rows = self._rows(X)
        near, found = self._base.look_around(rows)
        return explain_rows(
            verdicts=self.assess(X),
            near=near.nearest(self._k),
            neighbour_labels=self._index.to_flat_index().to_numpy()[found[:, : self._k]],
            values=self._table(near),
            rehearsed=self._table(self.rehearsal_.near),
            functions=self._functions,
            guarded=(self._base.remoteness(rows) > self.reach_) & self.guard,
            unseen=pd.DataFrame(self._standardiser.unseen(rows.X), columns=self._columns),
        )

    def _rows(self, X: Any) -> Rows:
        check_is_fitted(self)
        X = inputs.check_features(self, X, reset=False)
        return Rows(X, self._standardiser.transform(X))

    def _table(self, near: Neighbourhood) -> pd.DataFrame:
        return meta_feature_table(near.nearest(self._k), self._functions)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = get_tags(self.estimator).input_tags.allow_nan
        return tags
