"""The scikit-learn shell around `method`: check the input, run the method, apply the guard."""

from collections.abc import Sequence
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, MetaEstimatorMixin, RegressorMixin, is_regressor
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping
from sklearn.utils.validation import check_is_fitted, validate_data

from ecm_lite.assessor import Assessor, ErrorForest, LabelAssessor
from ecm_lite.challengers import ChallengedLearner, Challengers
from ecm_lite.distances import Pairwise
from ecm_lite.explanation import Explanation, explain_rows
from ecm_lite.guard import Guard
from ecm_lite.inputs import checks, regressors
from ecm_lite.inputs.encoding import as_pandas
from ecm_lite.inputs.layout import Layout
from ecm_lite.inputs.regressors import Prefit
from ecm_lite.inputs.routing import route_arguments
from ecm_lite.inputs.seeding import fresh_copy, one_seed, seeded
from ecm_lite.inputs.settings import check_settings, read_tolerance
from ecm_lite.inputs.table import Table
from ecm_lite.inputs.weights import rows_that_count, splitter_of_kept_rows
from ecm_lite.judging import Judge
from ecm_lite.meta_features import SIX, MetaFeature
from ecm_lite.method import Method
from ecm_lite.rehearsal import Learner
from ecm_lite.risk_assessor import RiskAssessor
from ecm_lite.splitters import BucketSplitter, ForwardSplitter, default_splitters, is_forward
from ecm_lite.summary import notes_on, summary_of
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
        Makes the cuts. The default is a `RandomSplitter` and a `ProjectionSplitter`, or a
        `ForwardSplitter` if the rows are sorted by a date in the index or in a column.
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
            for name, values in {"y": y, "groups": groups, **fit_params}.items():
                checks.check_order(X, values, name)
            if self.prefit:
                X = regressors.in_the_models_columns(self.estimator, X)
            X = validate_data(self, checks.check_features(X), skip_check_array=True)
            checks.check_cells(X)
            y = checks.check_target(y, len(X), least=checks.MIN_ROWS)
            rows = rows_that_count(X, y, groups, self._regressor_arguments(fit_params, groups))
            if not self.prefit:
                regressors.check_not_trained(self.estimator, rows.X, rows.y, rows.arguments)
            index = checks.index_of(X)[rows.position]
            cells = as_pandas(rows.X).copy()
            self.layout_ = Layout(checks.columns_of(X), index, cells, rows.standardiser)
            self._seed = one_seed(self.random_state)

            splitters = self._splitters(X, y, groups, rows)
            method = Method(self._learner(rows), splitters, **_retunable_settings(self, self._seed))
            self.method_ = method.fit(rows, self.n_jobs, self.progress)
            self._trained_as = self.assessor

            has_weighted_distance = method.model.distance.weights is not None
            self.guard_ = Guard().fit(rows, method.records, has_weighted_distance)
            self.estimator_ = self.estimator if self.prefit else method.model.regressor
            self.rehearsal_, self.reach_ = method.records, self.guard_.reach
            self.thresholds_, self.assessor_ = method.thresholds, method.assessor
            self._notes = notes_on(rows, method)
            self._jitter = self._drift(X) if self.prefit else None
        return self

    def _regressor_arguments(self, fit_params: dict[str, Any], groups: Any) -> dict[str, Any]:
        if self.prefit and fit_params:
            raise ValueError(f"prefit=True fits no regressor. Leave out {list(fit_params)}.")
        if self.prefit or (not fit_params and groups is None):
            return {}
        return route_arguments(self.estimator, fit_params, groups)

    def _splitters(self, X: Any, y: np.ndarray, groups: Any, rows: Table) -> list[Any]:
        if self.splitter is None:
            cuts = ForwardSplitter().split(rows.X, groups=rows.groups)
            # Any other cut would see the future, and its small errors would outvote these.
            is_in_time = any(is_forward(cut, rows) for cut in cuts)
            return [ForwardSplitter()] if is_in_time else default_splitters(self._seed)
        splitters = []
        for given in self.splitter if isinstance(self.splitter, list | tuple) else [self.splitter]:
            splitter = seeded(given, self._seed)
            if len(rows) < len(X) and not isinstance(splitter, BucketSplitter):
                # It may name fixed positions, so it must see every row.
                splitter = splitter_of_kept_rows(splitter.split(X, y, groups), rows.position)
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

    def _drift(self, X: Any) -> float:
        """Measure how far a trained model's predictions have moved since `fit` saw them."""
        model, layout = self.method_.model, self.layout_
        assert layout.rows is not None
        step = len(layout.rows) // 30 + 1
        now = regressors.predict(model.regressor, layout.for_regressor(layout.rows[::step], X))
        return float(np.abs(now - model.predictions[::step]).mean())

    def _cells(self, X: Any) -> pd.DataFrame:
        """Pick the training columns out of some queries, if this ECM can still answer."""
        check_is_fitted(self)
        cells = self.layout_.columns_in(X)
        if self._jitter is not None:
            # Some models draw at random, and so differed from themselves at `fit` already.
            allowed = (
                3 * self._jitter + 1e-3 * self.rehearsal_.errors.mean() + self.rehearsal_.noise
            )
            if self._drift(X) > allowed:
                raise ValueError(
                    "The trained model has changed since this ECM was fitted, so the rehearsed "
                    "errors are no longer its own. Fit the ECM again, on rows that are new to it."
                )
        return cells

    def _judge(self, X: Any) -> Judge:
        return Judge(self.layout_, self.method_, self.guard_ if self.guard else None, X)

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
        """Say in one sentence what the levels and the risk mean, with this ECM's own figures.

        A further line tells of each thing that `fit` did about ids, copies or the order of time.
        """
        check_is_fitted(self)
        return "\n".join([summary_of(self.method_, self.guard), *self._notes])

    def predict(self, X: Any) -> np.ndarray:
        """Return the regressor's own predictions. An ECM never changes them."""
        cells = self._cells(X)
        typed = self.layout_.typed(cells)
        checks.check_cells(typed)
        if (is_lost := (typed.isna() & cells.notna()).any()).any():
            raise ValueError(
                f"The columns {list(cells.columns[is_lost])} have text where training had a number "
                "or a date. Correct those cells, or call assess, which marks only their rows."
            )
        queries = self.layout_.for_regressor(typed, X)
        return regressors.predict(self.method_.model.regressor, queries)

    def assess(self, X: Any) -> pd.DataFrame:
        """Predict, and say how far to trust each prediction.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_queries, n_features)
            New rows. Columns are matched by name, and extra ones are ignored.

        Returns
        -------
        DataFrame
            On X's index: `prediction`, `level` (an ordered categorical) and `risk` (the
            expected absolute error, in the target's units). `summary` says what each level means.
            A row that the regressor cannot take is Not trusted, with no prediction or risk.
        """
        cells = self._cells(X)
        return self._judge(X)(cells).verdicts

    def meta_features(self, X: Any) -> pd.DataFrame:
        """Return the unscaled meta-features of each row, on X's index."""
        cells = self._cells(X)
        found = self._judge(X)(cells)
        table = found.described.meta_features.set_axis(cells.index)
        return table.where(found.verdicts["risk"].notna(), axis="index")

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
        return explain_rows(self._cells(X), self._judge(X))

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
        # A clone of a trained model would forget its training.
        estimator = self.estimator if self.prefit else fresh_copy(self.estimator)
        bare = copy(self).set_params(estimator=None)
        return BaseEstimator.__sklearn_clone__(bare).set_params(estimator=estimator)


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
