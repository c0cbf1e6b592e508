from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.multiclass import OutputCodeClassifier
from sklearn.svm import SVC

from ecm_lite.assessor import SVM_MAX_RECORDS, ErrorForest, fit_assessor, predict_levels

OTHERS = [LogisticRegression(), SVC(), RidgeClassifier(), OutputCodeClassifier(SVC(), code_size=4)]


@pytest.mark.parametrize("assessor", ["forest", "svm", *OTHERS])
@pytest.mark.parametrize("classes", [(0, 1, 2), (0, 2), (0, 1)])
def test_the_vote_rises_with_the_label(assessor, classes):
    labels = np.repeat(classes, 100)
    table = 1e6 * np.linspace(0, 1, len(labels))[:, None]
    levels, votes = predict_levels(fit_assessor(table, labels, assessor), table[[30, -30]])
    assert levels.tolist() == [0, classes[-1]]
    assert 0 <= votes[0] < votes[1] <= 2


def test_the_svm_has_a_capped_training_set():
    labels = np.arange(3 * SVM_MAX_RECORDS) % 3
    assert fit_assessor(labels[:, None], labels, "svm")[-1].shape_fit_[0] == SVM_MAX_RECORDS


def fitted_forest(table, errors):
    records = SimpleNamespace(real_errors=errors)
    return ErrorForest().fit(pd.DataFrame(table), records, labels=None)


def test_the_votes_are_those_of_the_records_in_the_same_leaves():
    random = np.random.default_rng(0)
    table, queries = random.random((400, 3)), random.random((20, 3))
    errors = (table[:, 0] * random.exponential(size=400)).round(1)  # with ties
    thresholds = np.sort(random.choice(errors, (20, 2)))
    forest = fitted_forest(table, errors)
    known, asked = (forest.trees.apply(forest._inputs(pd.DataFrame(e))) for e in (table, queries))
    shares_a_leaf = asked[:, None] == known
    weights = (shares_a_leaf / shares_a_leaf.sum(axis=1, keepdims=True)).mean(axis=2)
    within, risk = forest.votes(pd.DataFrame(queries), thresholds)
    assert risk == pytest.approx(weights @ errors)
    for which in (0, 1):
        expected = (weights * (errors <= thresholds[:, [which]])).sum(axis=1)
        assert within[:, which] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_clues_that_say_nothing_warn_few_rows_at_80_and_trust_few_at_60(seed):
    random = np.random.default_rng(seed)
    errors, queries = np.abs(random.normal(size=2000)), pd.DataFrame(random.random((500, 6)))
    forest = fitted_forest(random.random((2000, 6)), errors)
    usual, strict = (np.tile(np.quantile(errors, [e, 0.95]), (500, 1)) for e in (0.8, 0.6))
    assert np.mean(forest.judge(queries, usual)[0] > 0) < 0.2
    assert np.mean(forest.judge(queries, strict)[0] == 0) < 0.05


def test_a_dozen_distant_records_are_enough_to_warn():
    random = np.random.default_rng(0)
    table, errors = random.random((600, 6)), random.random(600)
    table[:12, 0], errors[:12] = 5, 2
    query, thresholds = pd.DataFrame([[6, *[0.5] * 5]]), np.array([[0.8, 0.95]])
    assert fitted_forest(table, errors).judge(query, thresholds)[0] == [2]
