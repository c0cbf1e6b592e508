"""The assessor learns from the records, and then gives each query a level and a risk.

`ErrorForest` is the default. The talk's classifiers are at the end of this file.
"""

from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import nnls
from scipy.special import expit
from scipy.stats import rankdata
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ecm_lite.inputs.seeding import seeded
from ecm_lite.labels import NOT_TRUSTED, TRUSTED
from ecm_lite.rehearsal import Rehearsal

TRUSTED_SHARE = 0.75  # what Trusted promises: three errors in four are within the first threshold
DECIMALS = 6  # the trees get rounded numbers, so that units and processors cannot change them
SVM_MAX_RECORDS = 4000  # an SVM's cost grows at least with the square of its training set


class Assessor(Protocol):
    """All that the method asks of an assessor."""

    learns_labels: ClassVar[bool]  # if so, new thresholds need a new training

    def fit(self, table: pd.DataFrame, records: Rehearsal, labels: np.ndarray) -> Self:
        """Learn from the meta-features of the records."""

    def judge(self, table: pd.DataFrame, thresholds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each query's level and risk. `thresholds` has a row of two for each query."""


@dataclass
class ErrorForest:
    """A forest that is grown once, on the errors. The records in a query's leaves then vote.

    The trees never see a label. So a new threshold changes only how the same records vote.
    """

    seed: int = 0
    learns_labels: ClassVar[bool] = False

    def fit(self, table: pd.DataFrame, records: Rehearsal, labels: np.ndarray) -> Self:
        self.errors = np.sort(records.real_errors)
        self.units = np.abs(table.to_numpy()).mean(axis=0)
        self.units[self.units == 0] = 1
        # A rank, so that no wild error rules the trees. Its power, so that the large ones matter.
        sizes = records.real_errors / (self.errors.mean() or 1)
        ranks = rankdata(sizes.round(DECIMALS)) / len(sizes)
        target = (ranks**4).round(DECIMALS)
        self.trees = ExtraTreesRegressor(
            n_estimators=40,
            min_samples_leaf=min(len(target) // 20 + 1, 5),  # small: distant records are few
            min_impurity_decrease=4 * target.var() / len(target),  # a smaller gain may be chance
            random_state=self.seed,
        )
        self.trees.fit(self._inputs(table), target)
        leaves = self.trees.apply(self._inputs(table))[np.argsort(records.real_errors)]
        self.ballots = [Leaves(of_tree, self.errors) for of_tree in leaves.T]
        return self

    def judge(self, table: pd.DataFrame, thresholds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        within, risk = self.votes(table, thresholds)
        # Each threshold that too few records stay within makes the level one step worse.
        return (within < TRUSTED_SHARE).sum(axis=1), risk

    def votes(self, table: pd.DataFrame, thresholds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give the share of each query's records within each threshold, and their mean error."""
        inputs = self._inputs(table)
        n_within = np.searchsorted(self.errors, thresholds, side="right")
        within, risk = np.zeros((len(inputs), 2)), np.zeros(len(inputs))
        for tree, leaves in zip(self.trees, self.ballots, strict=True):
            leaf = tree.apply(inputs, check_input=False)
            within += leaves.share_among_smallest(leaf, n_within)
            risk += leaves.mean_error[leaf]
        return within / len(self.trees), risk / len(self.trees)

    def _inputs(self, table: pd.DataFrame) -> np.ndarray:
        """Add the logarithms, because a random split seldom falls among a column's small values."""
        values = table.to_numpy() / self.units
        logarithms = np.sign(values) * np.log1p(100 * np.abs(values))
        both = np.hstack([values, logarithms]).clip(-1e30, 1e30)  # trees use single precision
        return np.ascontiguousarray(both.round(DECIMALS), dtype=np.float32)


class Leaves:
    """The records in each leaf of one tree. The records come sorted by their errors.

    Examples
    --------
    >>> leaves = Leaves(np.array([1, 2, 1, 1]), errors=np.array([1.0, 2, 3, 8]))
    >>> leaves.mean_error[1:], leaves.share_among_smallest(np.array([1]), np.array([[3]])).round(2)
    (array([4., 2.]), array([[0.67]]))
    """

    def __init__(self, leaf: np.ndarray, errors: np.ndarray) -> None:
        self.sizes = np.bincount(leaf)
        self.mean_error = np.bincount(leaf, errors) / self.sizes.clip(1)
        # One sorted list of all the records: by leaf, and inside each leaf by the error's rank.
        self.places = np.sort(leaf * len(errors) + np.arange(len(errors)))
        self.first = np.cumsum(self.sizes) - self.sizes

    def share_among_smallest(self, leaf: np.ndarray, n: np.ndarray) -> np.ndarray:
        """Give the share of each leaf's records whose errors are among the n smallest of all."""
        leaf = leaf[:, None]
        count = np.searchsorted(self.places, leaf * len(self.places) + n) - self.first[leaf]
        return count / self.sizes[leaf]


@dataclass
class LabelAssessor:
    """The talk's assessor: a classifier from meta-features to labels."""

    classifier: Any
    seed: int = 0
    learns_labels: ClassVar[bool] = True

    def fit(self, table: pd.DataFrame, records: Rehearsal, labels: np.ndarray) -> Self:
        self.model = fit_assessor(table, labels, self.classifier, self.seed)
        # A vote is not an error. Learn what each vote costs from rows that a classifier never saw.
        is_seen = records.row % 2 == 0
        trial = self.model
        if 0 < is_seen.mean() < 1:
            trial = fit_assessor(table[is_seen], labels[is_seen], self.classifier, self.seed)
        else:
            is_seen[:] = False
        _, votes = predict_levels(trial, table[~is_seen])
        self.costs = cost_of_votes(votes, records.real_errors[~is_seen])
        return self

    def judge(self, table: pd.DataFrame, thresholds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        levels, votes = predict_levels(self.model, table)
        return levels, np.polyval(self.costs, votes)


def cost_of_votes(votes: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Fit a rising curve, of the second degree, from the mean vote to the error."""
    unit = errors.mean() or 1.0
    coefficients, _ = nnls(np.vander(votes, 3), errors / unit)
    coefficients[1] += 1e-6  # a flat curve would lose the order of the votes
    return unit * coefficients


def fit_assessor(
    table: ArrayLike, labels: np.ndarray, assessor: Any = "forest", random_state: int = 0
) -> Pipeline:
    """Train a classifier to tell the label from the meta-features, as the talk does.

    Parameters
    ----------
    table : array-like of shape (n_records, n_meta_features)
        The meta-features of the rehearsed predictions.
    labels : ndarray of shape (n_records,)
        Their labels, from `label_errors`.
    assessor : {"forest", "svm"} or classifier, default="forest"
        "forest" is an ordinary `RandomForestClassifier`. Each is given standardised meta-features.
    random_state : int, default=0
        The seed.

    Returns
    -------
    Pipeline
        A fitted scaler and classifier, for `predict_levels`.

    Examples
    --------
    >>> table, labels = np.arange(300).reshape(-1, 1), np.repeat([0, 1, 2], 100)
    >>> levels, votes = predict_levels(fit_assessor(table, labels), [[50], [150], [250]])
    >>> levels, votes.round()
    (array([0, 1, 2]), array([0., 1., 2.]))
    """
    table = np.asarray(table)
    if assessor == "svm" and len(labels) > SVM_MAX_RECORDS:
        kept = np.random.default_rng(random_state).permutation(len(labels))[:SVM_MAX_RECORDS]
        table, labels = table[kept], labels[kept]
    scaler = StandardScaler().set_output(transform="default")
    standardised = scaler.fit_transform(table)

    if len(np.unique(labels)) == 1:
        classifier = DummyClassifier()
    elif assessor == "forest":
        classifier = RandomForestClassifier()
    elif assessor == "svm":
        weights = label_weights(labels)
        classifier = SVC(gamma=0.03, class_weight=weights, decision_function_shape="ovo")
    else:
        classifier = assessor
    classifier = seeded(classifier, random_state).fit(standardised, labels)
    return make_pipeline(scaler, classifier)


def label_weights(labels: np.ndarray) -> dict[int, float]:
    """Weight each label by the root of its rarity, or an SVM would ignore the rare labels."""
    classes, counts = np.unique(labels, return_counts=True)
    return dict(zip(classes.tolist(), np.sqrt(counts.max() / counts), strict=True))


def predict_levels(model: Pipeline, table: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Ask a fitted classifier about new rows.

    Parameters
    ----------
    model : Pipeline
        From `fit_assessor`, whose example shows both functions.
    table : array-like of shape (n_queries, n_meta_features)
        The queries' meta-features.

    Returns
    -------
    levels : ndarray of int
        Positions in `LEVELS`.
    votes : ndarray of float
        From 0 to 2: the labels averaged by the classifier's belief in each, or an SVM's margin
        squeezed into that range. A higher vote means a larger error, but it is not yet a risk.
    """
    table = np.asarray(table)
    levels = model.predict(table)
    if hasattr(model, "predict_proba"):
        return levels, model.predict_proba(table) @ model.classes_
    if not hasattr(model, "decision_function"):
        return levels, levels.astype(float)
    margins = model.decision_function(table)
    if margins.ndim == 1:  # two labels, and a positive margin favours the worse
        towards_worse = margins
    elif getattr(model[-1], "decision_function_shape", None) == "ovo":  # one for each pair
        towards_worse = -margins.mean(axis=1)
    else:  # one for each label
        towards_worse = margins[:, NOT_TRUSTED] - margins[:, TRUSTED]
    return levels, 2 * expit(towards_worse)
