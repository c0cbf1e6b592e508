"""The assessor learns labels from meta-features, and then gives each query a level and a risk."""

import warnings
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ecm_lite.inputs.seeding import seeded
from ecm_lite.labels import CAUTIONED, LEVELS, NOT_TRUSTED, TRUSTED
from ecm_lite.rehearsal import Rehearsal

SVM_MAX_RECORDS = 4000  # an SVM's cost grows at least with the square of its training set
FOREST_MAX_RECORDS = 20_000
FEW_RECORDS = 10


class Assessor(Protocol):
    """All that the method asks of an assessor."""

    top_risk: float | None  # the highest risk that it can give, if there is one

    def fit(self, table: pd.DataFrame, records: Rehearsal, labels: np.ndarray) -> Self:
        """Learn from the meta-features of the records."""

    def judge(self, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Return each query's level and risk."""


@dataclass
class LabelAssessor:
    """A classifier from meta-features to labels."""

    classifier: Any = "forest"
    seed: int = 0
    top_risk: float | None = NOT_TRUSTED

    def fit(self, table: pd.DataFrame, records: Rehearsal, labels: np.ndarray) -> Self:
        warn_if_thin(labels)
        self.model = fit_assessor(table, labels, self.classifier, self.seed)
        return self

    def judge(self, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        return predict_levels(self.model, table)


def fit_assessor(
    table: ArrayLike, labels: np.ndarray, assessor: Any = "forest", random_state: int = 0
) -> Pipeline:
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
    if assessor in ("forest", "svm"):
        most = SVM_MAX_RECORDS if assessor == "svm" else FOREST_MAX_RECORDS
        if len(labels) > most:
            kept = np.random.default_rng(random_state).permutation(len(labels))[:most]
            table, labels = table[kept], labels[kept]
    scaler = StandardScaler().set_output(transform="default")
    standardised = scaler.fit_transform(table)

    arguments = {}
    if len(np.unique(labels)) == 1:
        classifier = DummyClassifier()
    elif assessor == "forest":
        classifier = ExtraTreesClassifier(
            n_estimators=60,
            min_samples_leaf=min(len(labels) // 20 + 1, 5),
            max_features=None,
            min_impurity_decrease=7 / len(labels),  # a smaller gain is likely to be chance
        )
        arguments["sample_weight"] = record_weights(standardised, labels)
    elif assessor == "svm":
        weights = label_weights(labels)
        classifier = SVC(gamma=0.03, class_weight=weights, decision_function_shape="ovo")
    else:
        classifier = assessor
    classifier = seeded(classifier, random_state).fit(standardised, labels, **arguments)
    return make_pipeline(scaler, classifier)


def record_weights(standardised: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Give more weight to the records that a forest would overlook, because they are few."""
    counts = np.bincount(labels).clip(1)
    of_label = (counts.max() / counts) ** (2 / 3)
    # If two labels in three are Trusted, it must win the vote where the meta-features say nothing.
    least_lead = min(1.05, 1.5 * counts[TRUSTED] / len(labels))
    warning_votes = of_label[CAUTIONED:] @ counts[CAUTIONED:]
    of_label[TRUSTED] = max(of_label[TRUSTED], least_lead * warning_votes / counts[TRUSTED])
    # The only evidence about gaps and edges is in the few records with an unusual meta-feature.
    oddness = np.abs(standardised).max(axis=1).round(6)
    is_unusual = oddness > np.quantile(oddness, 0.8)
    return of_label[labels] * np.where(is_unusual, 2, 1)


def warn_if_thin(labels: np.ndarray) -> None:
    """Warn when the assessor has too few examples of the worst label to learn from."""
    n_worst = np.count_nonzero(labels == labels.max())
    if n_worst < FEW_RECORDS:
        warnings.warn(
            f"Only {n_worst} rehearsed errors have the worst label, too few to learn it well. "
            "Bring more rows, or lower the upper cut-off.",
            stacklevel=6,
        )


def label_weights(labels: np.ndarray) -> dict[int, float]:
    """Weight each label by the root of its rarity, or an SVM would ignore the rare labels."""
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
