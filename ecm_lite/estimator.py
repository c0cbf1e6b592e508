"""The scikit-learn shell around `method`: check the input, run the method, apply the guard."""

import warnings
from collections.abc import Sequence
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, MetaEstimatorMixin, RegressorMixin, clone, is_regressor
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping
from sklearn.utils.validation import check_is_fitted, validate_data

from ecm_lite.assessor import Assessor, ErrorForest, LabelAssessor
from ecm_lite.challengers import ChallengedLearner, Challengers
from ecm_lite.distances import Pairwise
from ecm_lite.explanation import Explanation, Findings, explain_rows
from ecm_lite.guard import Guard, Reason, apply_guard
from ecm_lite.inputs import checks, regressors, traps
from ecm_lite.inputs.encoding import as_pandas
from ecm_lite.inputs.layout import Layout
from ecm_lite.inputs.regressors import Prefit
from ecm_lite.inputs.routing import route_arguments
from ecm_lite.inputs.seeding import one_seed, seeded
from ecm_lite.inputs.settings import check_settings, read_tolerance
from ecm_lite.inputs.table import Table
from ecm_lite.inputs.weights import rows_that_count, splitter_of_kept_rows
from ecm_lite.labels import as_names
from ecm_lite.meta_features import SIX, MetaFeature
from ecm_lite.method import Method
from ecm_lite.rehearsal import Learner
from ecm_lite.risk_assessor import RiskAssessor
from ecm_lite.splitters import BucketSplitter, default_splitters
from ecm_lite.summary import summary_of
from ecm_lite.versioned import Versioned

RETUNABLE = ("n_neighbors", "cutoffs", "tolerance", "assessor", "guard", "meta_feature_functions")


class EmpiricalConfidenceRegressor(Versioned, MetaEstimatorMixin, RegressorMixin, BaseEstimator):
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
        "forest" and a regressor learn the errors, once. "svm" and a classifier, such as
        `RandomForestClassifier()`, learn the labels, as in the talk. Their levels can move against
        the cut-offs, and promise nothing.
    splitter : cross-validator or list of them, optional
        Makes the cuts. The default is a `RandomSplitter` and a `ProjectionSplitter`.
    guard : bool, default=True
        Whether a query that is unlike the training rows is always Not trusted.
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
    prefit : bool, default=False
        If True, `estimator` is any trained model with a `predict`. It is never cloned, fitted or
        changed. Give `fit` rows that are new to the model, or its errors will look too small.
    tolerance : pair of float or pair of str, optional
        The two thresholds themselves, in place of `cutoffs`: in the target's units, such as
        ``(2.0, 5.0)``, or as shares of the prediction, such as ``("15%", "30%")``.
    random_state : int or None, default=0
        Seeds the cuts, the assessor, and any splitter or part of the regressor that has no seed.

    Attributes
    ----------
    estimator_ : regressor
        The regressor, fitted on all rows.
    thresholds_ : ndarray of shape (2,)
        The errors at the cut-offs, or else the tolerance. They set the levels. They are in the
        target's units, unless the tolerance is a share of the prediction.
    rehearsal_ : Rehearsal
        The record of every rehearsed prediction.
    assessor_ : Assessor
        The fitted assessor.
    method_, guard_, layout_
        The fitted `Method`, its `Guard`, and the `Layout` of the training table.
    reach_ : float
        The remoteness beyond which the guard stops a query.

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

    __metadata_request__fit = {"groups": True}  # noqa: RUF012 (scikit-learn's spelling)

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
        prefit: bool = False,
        tolerance: Sequence[float] | Sequence[str] | None = None,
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
        self.prefit = prefit
        self.tolerance = tolerance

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
            Rows with a `sample_weight` of 0 are left out of everything.

        Returns
        -------
        self
        """
        with checks.all_or_nothing(self):
            check_settings(self.get_params(deep=False))
            regressors.check_regressor(self.estimator, self.prefit)
            traps.warn_if_reordered(X, y)
            X = validate_data(self, checks.check_features(X), skip_check_array=True)
            y = checks.check_target(y, len(X), least=checks.MIN_ROWS)
            rows = rows_that_count(X, y, groups, self._regressor_arguments(fit_params, groups))
            index = checks.index_of(X)[rows.position]
            cells = as_pandas(rows.X).copy()
            self.layout_ = Layout(checks.columns_of(X), index, cells, rows.standardiser)
            self._seed = one_seed(self.random_state)

            splitters = self._splitters(X, y, groups, kept=rows.position)
            method = Method(self._learner(rows), splitters, **_retunable_settings(self, self._seed))
            self.method_ = method.fit(rows, self.n_jobs, self.progress)
            self._trained_as = self.assessor

            has_weighted_distance = method.model.distance.weights is not None
            self.guard_ = Guard().fit(rows, method.records, has_weighted_distance)
            self.estimator_ = self.estimator if self.prefit else method.model.regressor
            self.rehearsal_, self.reach_ = method.records, self.guard_.reach
            self.thresholds_, self.assessor_ = method.thresholds, method.assessor
        notes = traps.table_traps(rows.X, rows.y, rows.groups, rows.standardiser.encoder.text)
        if self.prefit:
            notes += traps.held_out_notes(len(rows))
        else:
            notes += traps.lost_fit_notes(self.estimator, rows.X, method.model.predictions)
        for note in notes + traps.rehearsed_notes(method.records.row):
            warnings.warn(note, stacklevel=2)
        return self

    def _regressor_arguments(self, fit_params: dict[str, Any], groups: Any) -> dict[str, Any]:
        if self.prefit and fit_params:
            raise ValueError(f"prefit=True fits no regressor. Leave out {list(fit_params)}.")
        if self.prefit or (not fit_params and groups is None):
            return {}
        return route_arguments(self.estimator, fit_params, groups)

    def _splitters(self, X: Any, y: np.ndarray, groups: Any, kept: np.ndarray) -> list[Any]:
        if self.splitter is None:
            return default_splitters(self._seed)
        splitters = []
        for given in self.splitter if isinstance(self.splitter, list | tuple) else [self.splitter]:
            splitter = seeded(given, self._seed)
            if len(kept) < len(X) and not isinstance(splitter, BucketSplitter):
                # It may name fixed positions, so it must see every row.
                splitter = splitter_of_kept_rows(splitter.split(X, y, groups), kept)
            splitters.append(splitter)
        return splitters

    def _learner(self, rows: Table) -> Learner:
        regressor = Prefit(self.estimator) if self.prefit else seeded(self.estimator, self._seed)
        most_neighbours = max(self.n_neighbors, self.max_neighbors)  # so that `retune` can raise k
        if not self.challengers:
            return Learner(regressor, self.distance, most_neighbours)
        challengers = Challengers([seeded(each, self._seed) for each in self.challengers])
        tuned = challengers.tuned_to(rows.features, rows.y)
        return ChallengedLearner(regressor, self.distance, most_neighbours, challengers=tuned)

    def _judge(self, X: Any) -> Findings:
        queries, is_unreadable = self.layout_.read(X)
        described = self.method_.describe(queries)
        levels, risk = self.method_.assess(described)
        stops: list[Reason] = [None] * len(X)
        if self.guard:
            excess, stops = self.guard_.inspect(queries.encoded, described.near)
            levels, risk = apply_guard(levels, risk, excess)

        columns = {"prediction": described.near.prediction, "level": as_names(levels), "risk": risk}
        verdicts = pd.DataFrame(columns, checks.index_of(X))
        for i in np.flatnonzero(is_unreadable.any(axis=1)):
            verdicts.iloc[i] = [np.nan, "Not trusted", np.nan]
            stops[i] = "unreadable", np.flatnonzero(is_unreadable[i]).tolist()
        return Findings(queries, *described, verdicts, stops)

    def retune(self, **changes: Any) -> Self:
        """Return a copy with other settings, without refitting any regressor.

        Parameters
        ----------
        **changes
            Any of `n_neighbors`, `cutoffs`, `tolerance`, `assessor`, `guard` and
            `meta_feature_functions`. New `cutoffs` replace an earlier `tolerance`. Neither of
            them trains the assessor again, unless it is a classifier.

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
            allowed = ", ".join(RETUNABLE)
            raise ValueError(f"retune can change only {allowed}. For {others}, fit a new model.")
        if "cutoffs" in changes:
            changes.setdefault("tolerance", None)
        retuned = copy(self).set_params(**changes)
        check_settings(retuned.get_params(deep=False))
        if retuned.n_neighbors > (kept := self.rehearsal_.near.distances.shape[1]):
            raise ValueError(
                f"This model kept {kept} neighbours. For n_neighbors={retuned.n_neighbors}, fit "
                "again with a larger max_neighbors, and enough rows for every base to hold them."
            )
        retuned.method_ = method = copy(self.method_)
        settings = _retunable_settings(retuned, self._seed)
        must_train = self._must_train(settings, retuned.assessor, is_given="assessor" in changes)
        if not must_train:
            del settings["assessor"]
        vars(method).update(settings)
        method.label()
        if must_train:
            method.train()
            retuned._trained_as = retuned.assessor  # noqa: SLF001 (our own copy)
        retuned.thresholds_, retuned.assessor_ = method.thresholds, method.assessor
        return retuned

    def _must_train(self, settings: dict[str, Any], assessor: Any, is_given: bool) -> bool:
        """Say whether new settings change what the assessor learns."""
        is_object = not isinstance(assessor, str)  # it may have been changed in place
        if assessor != self._trained_as or (is_given and is_object):
            return True
        inputs = ["k", "functions"]
        if self.assessor_.learns_labels:
            inputs += ["cutoffs", "tolerance"]
        return any(settings[name] != getattr(self.method_, name) for name in inputs)

    def summary(self) -> str:
        """Say in one sentence what this ECM's levels and risk mean, with its own figures."""
        check_is_fitted(self)
        return summary_of(self.method_, self.guard)

    def predict(self, X: Any) -> np.ndarray:
        """Return the regressor's own predictions. An ECM never changes them."""
        X = self._checked(X)
        return regressors.predict(self.method_.model.regressor, X)

    def assess(self, X: Any) -> pd.DataFrame:
        """Predict, and say how far to trust each prediction.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_queries, n_features)
            New rows. A training row is its own neighbour, and so looks too safe.

        Returns
        -------
        DataFrame
            On X's index: `prediction`, `level` (an ordered categorical) and `risk` (the
            expected absolute error, in the target's units). `summary` says what each level means.
            A row with text in a column of numbers is Not trusted, with no prediction or risk.
        """
        return self._judge(self._checked(X)).verdicts

    def meta_features(self, X: Any) -> pd.DataFrame:
        """Return the unscaled meta-features of each row, on X's index."""
        X = self._checked(X)
        queries, _ = self.layout_.read(X)
        return self.method_.describe(queries).meta_features.set_axis(checks.index_of(X))

    def explain(self, X: Any) -> Explanation:
        """Say what drove each level, and show the nearest training rows.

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
        X = self._checked(X)
        return explain_rows(X, self._judge(X), self.method_, self.layout_)

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        X = checks.check_features(X)
        checks.check_columns(checks.columns_of(X), self.layout_.names)
        return validate_data(self, X, reset=False, skip_check_array=True)

    def get_metadata_routing(self) -> MetadataRouter:
        """Ask for `groups`, and for whatever the regressor's own `fit` asks for."""
        mapping = MethodMapping().add(caller="fit", callee="fit")
        router = MetadataRouter(owner=self).add_self_request(self)
        return router.add(estimator=self.estimator, method_mapping=mapping)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.prefit or get_tags(self.estimator).input_tags.allow_nan
        return tags

    def __sklearn_clone__(self) -> Self:
        if not self.prefit:
            return super().__sklearn_clone__()
        # A clone of a trained model would forget its training.
        without_model = copy(self).set_params(estimator=None, prefit=False)
        return clone(without_model).set_params(estimator=self.estimator, prefit=True)


def _retunable_settings(ecm: EmpiricalConfidenceRegressor, seed: int) -> dict[str, Any]:
    """Give the method's settings for steps 3 and 4, which fit no regressor."""
    functions = tuple(ecm.meta_feature_functions or SIX)
    assessor: Assessor
    if ecm.assessor == "forest":
        assessor = ErrorForest(seed)
    elif ecm.assessor == "svm" or not is_regressor(ecm.assessor):
        assessor = LabelAssessor(ecm.assessor, seed)
    else:
        assessor = RiskAssessor(ecm.assessor, functions, seed)
    return {
        "k": ecm.n_neighbors,
        "functions": functions,
        "cutoffs": tuple(ecm.cutoffs),
        "tolerance": read_tolerance(ecm.tolerance),
        "assessor": assessor,
    }
