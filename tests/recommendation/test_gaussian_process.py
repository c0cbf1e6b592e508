import pickle

import numpy as np
import pytest
from scipy.optimize import check_grad
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern, WhiteKernel

from ecm_lite.recommendation.gaussian_process import GaussianProcess, _misfit, expected_gap

SETTINGS = np.log([1, 2, 3, 1.5, 0.2])


def test_it_agrees_with_scikit_learn(data):
    X, y = data
    kernel = 1.5 * Matern([1, 2, 3], nu=1.5) + WhiteKernel(0.2)
    theirs = GaussianProcessRegressor(kernel, alpha=0, optimizer=None).fit(X, y)
    ours = GaussianProcess(SETTINGS).fit(X, y)
    np.testing.assert_allclose(ours.predict(X + 1, True), theirs.predict(X + 1, True))
    likelihood = -_misfit(SETTINGS, X, y)[0] - 60 * np.log(2 * np.pi)
    assert likelihood == pytest.approx(theirs.log_marginal_likelihood())
    assert check_grad(lambda s: _misfit(s, X, y)[0], lambda s: _misfit(s, X, y)[1], SETTINGS) < 1e-3


def test_left_out_equals_a_refit(data):
    X, y = data
    residuals, stds = GaussianProcess(SETTINGS).fit(X, y).left_out()
    [mean], [std] = GaussianProcess(SETTINGS).fit(X[1:], y[1:]).predict(X[:1], return_std=True)
    assert (residuals[0], stds[0]) == pytest.approx((y[0] - mean, std))


def test_its_size_is_capped_and_its_pickle_holds_no_square_array(plain):
    process = GaussianProcess(SETTINGS, max_rows=200).fit(*plain)
    stored = pickle.dumps(process)
    assert len(process.points_) == 200
    assert len(stored) < 200**2
    np.testing.assert_array_equal(
        pickle.loads(stored).predict(plain[0], True), process.predict(plain[0], True)
    )


def test_the_expected_gap_is_what_sampling_gives():
    draws = np.random.default_rng(0).normal(1, 2, 200_000)
    assert expected_gap(np.array(1), np.array(2)) == pytest.approx(np.abs(draws).mean(), rel=0.01)
