"""A Gaussian process that is quick enough to fit on every cut.

scikit-learn's builds an n x n x features array for each step of its search, and cannot reuse the
settings that one fit found on a sample. benchmarks/fit.py compares the two.
"""

from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.linalg.lapack import dpotri, dtrtri
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import erf
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.utils import gen_batches

SEARCH_ROWS = 400


class GaussianProcess(RegressorMixin, BaseEstimator):
    """A Matérn 3/2 kernel with one length for each feature, plus noise, for standardised data.

    Parameters
    ----------
    settings : ndarray, optional
        The logarithms of the lengths, the signal's variance and the noise's. By default, those
        that make a sample of the rows most likely.
    max_rows : int, default=2000
        The cost grows with the cube of the rows, so only this many are used.
    random_state : int or None, default=0
        Draws both samples.

    Examples
    --------
    >>> X = np.linspace(-2, 2, 30).reshape(-1, 1)
    >>> mean, std = GaussianProcess().fit(X, np.sin(X[:, 0])).predict([[1], [9]], return_std=True)
    >>> float(mean[0].round(2)), bool(std[1] > 10 * std[0])
    (0.84, True)
    """

    def __init__(
        self, settings: np.ndarray | None = None, max_rows: int = 2000, random_state: int | None = 0
    ) -> None:
        self.settings, self.max_rows, self.random_state = settings, max_rows, random_state

    def tuned_to(self, X: np.ndarray, y: np.ndarray, steps: int = 30) -> Self:
        """Return an unfitted copy whose settings are fixed at those that suit these rows."""
        if self.settings is not None:
            return self
        rows, width = self._sample(len(y), SEARCH_ROWS), X.shape[1]
        start = np.log([*[2 * np.sqrt(width)] * width, 1, 0.1])
        bounds = np.log([*[(0.05, 300)] * width, (0.01, 100), (1e-5, 2)])
        search = {"jac": True, "bounds": bounds, "options": {"maxiter": steps}, "tol": 1e-5}
        best = minimize(_misfit, start, (X[rows], y[rows]), "L-BFGS-B", **search)
        return clone(self).set_params(settings=best.x.round(2))

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Condition on the rows."""
        self.__dict__.pop("_factor", None)
        settings = np.exp(np.asarray(self.tuned_to(X, y).settings))
        self.lengths_, self.signal_, self.noise_ = settings[:-2], settings[-2], settings[-1]
        self.rows_ = self._sample(len(y), self.max_rows)
        self.points_ = X[self.rows_] / self.lengths_
        self.weights_ = cho_solve((self._factor, True), y[self.rows_], check_finite=False)
        return self

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """Give the mean and, if asked, the standard deviation of a new target."""
        points = np.asarray(X) / self.lengths_
        mean, variance = np.empty(len(points)), np.empty(len(points))
        for batch in gen_batches(len(points), 1000):
            kernel = self.signal_ * _matern(points[batch], self.points_)[0]
            mean[batch] = kernel @ self.weights_
            if return_std:
                known = solve_triangular(self._factor, kernel.T, lower=True, check_finite=False)
                variance[batch] = self.signal_ + self.noise_ - (known**2).sum(axis=0)
        return (mean, np.sqrt(variance)) if return_std else mean

    def left_out(self) -> tuple[np.ndarray, np.ndarray]:
        """Give the residual and the standard deviation of each row in `rows_`, had it been new."""
        precision = (dtrtri(self._factor, lower=True)[0] ** 2).sum(axis=0)
        return self.weights_ / precision, precision**-0.5

    @cached_property
    def _factor(self) -> np.ndarray:
        kernel = self.signal_ * _matern(self.points_, self.points_)[0]
        kernel[np.diag_indices_from(kernel)] += self.noise_
        return cholesky(kernel.T, lower=True, overwrite_a=True, check_finite=False)

    def _sample(self, n_rows: int, most: int) -> np.ndarray:
        return np.sort(np.random.default_rng(self.random_state).permutation(n_rows)[:most])

    def __getstate__(self) -> dict[str, Any]:
        """Leave the large factor out of a pickle. It is quickly made again."""
        return {name: each for name, each in super().__getstate__().items() if name != "_factor"}


def _matern(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the kernel, and the exponential in it, which its gradient needs."""
    r = cdist(np.sqrt(3) * a, np.sqrt(3) * b)
    decay = np.exp(-r)
    r += 1
    r *= decay
    return r, decay


def _misfit(settings: np.ndarray, X: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    """Give the negative log marginal likelihood, and its gradient in the log settings."""
    points, (signal, noise) = X / np.exp(settings[:-2]), np.exp(settings[-2:])
    kernel, decay = _matern(points, points)
    covariance = signal * kernel
    covariance[np.diag_indices_from(kernel)] += noise
    factor = cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
    weights, half = cho_solve((factor, True), y, check_finite=False), dpotri(factor, lower=True)[0]
    slope = half + half.T  # twice the slope in each entry of the covariance
    slope[np.diag_indices_from(slope)] /= 2
    slope -= np.outer(weights, weights)
    decay *= slope
    by_length = decay.sum(axis=1) @ points**2 - (points * (decay @ points)).sum(axis=0)
    gradient = [
        *3 * signal * by_length,
        signal * np.vdot(slope, kernel) / 2,
        noise * slope.trace() / 2,
    ]
    return y @ weights / 2 + np.log(factor.diagonal()).sum(), np.array(gradient)


def expected_gap(gap: np.ndarray, std: np.ndarray) -> np.ndarray:
    """Give E|y - f| for a normal y whose mean is `gap` away from f.

    Examples
    --------
    >>> expected_gap(np.array([0.0, 5]), np.array([1.0, 0])).round(2)
    array([0.8, 5. ])
    """
    z = gap / np.maximum(np.sqrt(2) * std, 1e-100)
    return np.sqrt(2 / np.pi) * std * np.exp(-(z**2)) + gap * erf(z)
