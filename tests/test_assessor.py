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
