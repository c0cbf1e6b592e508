import numpy as np

from ecm_lite.labels import error_thresholds, label_errors


def test_distinct_errors_come_out_80_15_5():
    errors = np.random.default_rng(0).exponential(size=200)
    assert np.bincount(label_errors(errors, error_thresholds(errors))).tolist() == [160, 30, 10]


def test_equal_errors_get_equal_labels():
    errors = [1] * 9 + [5]
    assert label_errors(errors, error_thresholds(errors)).tolist() == [0] * 9 + [2]
