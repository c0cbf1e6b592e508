import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.multiclass import OutputCodeClassifier
from sklearn.svm import SVC

from ecm_lite.assessor import SVM_MAX_RECORDS, fit_assessor, predict_levels

OTHERS = [LogisticRegression(), SVC(), RidgeClassifier(), OutputCodeClassifier(SVC(), code_size=4)]


@pytest.mark.parametrize("assessor", ["forest", "svm", *OTHERS])
@pytest.mark.parametrize("classes", [(0, 1, 2), (0, 2), (0, 1)])
def test_risk_rises_with_the_label(assessor, classes):
    labels = np.repeat(classes, 100)
    table = 1e6 * np.linspace(0, 1, len(labels))[:, None]
    levels, risk = predict_levels(fit_assessor(table, labels, assessor), table[[30, -30]])
    assert levels.tolist() == [0, classes[-1]]
    assert 0 <= risk[0] < risk[1] <= 2


def test_the_svm_has_a_capped_training_set():
    labels = np.arange(3 * SVM_MAX_RECORDS) % 3
    assert fit_assessor(labels[:, None], labels, "svm")[-1].shape_fit_[0] == SVM_MAX_RECORDS


@pytest.mark.parametrize("share", [0.7, 0.8, 0.9])
@pytest.mark.parametrize("seed", range(3))
def test_clues_that_say_nothing_warn_few_rows(share, seed):
    random = np.random.default_rng(seed)
    labels = random.permutation(np.searchsorted([share, 0.95], np.linspace(0, 1, 2000)))
    model = fit_assessor(random.normal(size=(2000, 6)), labels)
    assert np.mean(predict_levels(model, random.normal(size=(500, 6)))[0] > 0) < 0.2


def test_a_dozen_distant_records_are_enough_to_warn():
    random = np.random.default_rng(0)
    table, labels = random.random((600, 6)), random.choice(3, 600, p=[0.8, 0.15, 0.05])
    table[:12, 0], labels[:12] = 5, 2
    assert predict_levels(fit_assessor(table, labels), [[6, *[0.5] * 5]])[0] == [2]
