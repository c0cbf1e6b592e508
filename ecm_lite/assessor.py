"""The assessor learns labels from meta-features. The guard covers what it never saw."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ecm_lite.labels import CAUTIONED, LEVELS, NOT_TRUSTED, TRUSTED
from ecm_lite.seeding import seeded

SVM_MAX_RECORDS = 4000  # an SVM's cost grows at least with the square of its training set
TREE_MAX_RECORDS = 10_000  # what each tree of the forest draws


class LabelAssessor(Pipeline):
    """A scaler and a classifier. All that the estimator asks of any assessor is `judge`."""

    def judge(self, table: ArrayLike, excess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each query's level and risk, given how far it is beyond the guard's reach."""
        return apply_guard(*predict_levels(self, table), excess)


def fit_assessor(
    table: ArrayLike, labels: np.ndarray, assessor: Any = "forest", random_state: int = 0
) -> LabelAssessor:
    """Train a classifier to tell the label from the meta-features.

    Parameters
    ----------
    table : array-like of shape (n_records, n_meta_features)
        The meta-features of the rehearsed predictions.
    labels : ndarray of shape (n_records,)
        Their labels, from `label_errors`.
    assessor : {"forest", "svm"} or classifier, default="forest"
        What to train. It is given standardised meta-features.
    random_state : int, default=0
        The seed.

    Returns
    -------
    Pipeline
        A fitted scaler and classifier, for `predict_levels`.

    Examples
    --------
    >>> table, labels = np.arange(300).reshape(-1, 1), np.repeat([0, 1, 2], 100)
    >>> levels, risk = predict_levels(fit_assessor(table, labels), [[50], [150], [250]])
    >>> levels, risk.round()
    (array([0, 1, 2]), array([0., 1., 2.]))
    """
    table = np.asarray(table)
    if assessor == "svm" and len(labels) > SVM_MAX_RECORDS:
        kept = np.random.default_rng(random_state).permutation(len(labels))[:SVM_MAX_RECORDS]
        table, labels = table[kept], labels[kept]

    weights = label_weights(labels)
    if len(weights) == 1:
        classifier = DummyClassifier()
    elif assessor == "forest":
        classifier = RandomForestClassifier(
            n_estimators=30,
            min_samples_leaf=min(len(labels) // 20 + 1, 30),
            max_features=None,
            max_samples=min(int(0.4 * len(labels)) + 1, TREE_MAX_RECORDS),
            class_weight=weights,
        )
    elif assessor == "svm":
        classifier = SVC(gamma=0.03, class_weight=weights, decision_function_shape="ovo")
    else:
        classifier = assessor
    steps = make_pipeline(StandardScaler(), seeded(classifier, random_state)).steps
    return LabelAssessor(steps).fit(table, labels)


def label_weights(labels: np.ndarray) -> dict[int, float]:
    """Weight each label by the root of its rarity. With none, rare labels would be ignored."""
    classes, counts = np.unique(labels, return_counts=True)
    return dict(zip(classes.tolist(), np.sqrt(counts.max() / counts), strict=True))


def predict_levels(model: Pipeline, table: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Ask a fitted assessor about new rows.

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
    risk : ndarray of float
        From 0 to 2: the labels averaged by the assessor's belief in each, or an SVM's margin
        squeezed into that range. It is not a probability.
    """
    table = np.asarray(table)
    if hasattr(model, "predict_proba"):
        belief = np.zeros((len(table), len(LEVELS)))
        belief[:, model.classes_] = model.predict_proba(table)
        # The two warnings vote together, or 40% for Trusted would beat 30% for each of them.
        warning = np.where(belief[:, NOT_TRUSTED] > belief[:, CAUTIONED], NOT_TRUSTED, CAUTIONED)
        levels = np.where(belief[:, TRUSTED] >= 0.5, TRUSTED, warning)
        return levels, belief[:, CAUTIONED] + 2 * belief[:, NOT_TRUSTED]
    levels = model.predict(table)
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


def apply_guard(
    levels: np.ndarray, risk: np.ndarray, excess: np.ndarray, top_risk: float = NOT_TRUSTED
) -> tuple[np.ndarray, np.ndarray]:
    """Overrule the assessor for queries further from the data than rehearsal went.

    Parameters
    ----------
    levels, risk : ndarray
        The assessor's answers.
    excess : ndarray
        Each query's distance from the training rows, less the reach.
    top_risk : float, default=2
        The highest risk that the assessor can give. Guarded queries rank above it.

    Returns
    -------
    levels, risk : ndarray

    Examples
    --------
    >>> apply_guard(np.array([0, 0]), np.array([0.1, 0.1]), excess=np.array([-1.0, 0.5]))
    (array([0, 2]), array([0.1, 3.1]))
    """
    beyond = excess > 0
    return np.where(beyond, NOT_TRUSTED, levels), risk + beyond * top_risk * (1 + excess)
