"""The challenger of `recommended`: a Gaussian process whose noise depends on the features."""

from typing import Any, Self

import numpy as np
from scipy.stats import norm
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin, clone
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.preprocessing import PowerTransformer, StandardScaler

from ecm_lite.recommendation.gaussian_process import GaussianProcess

_DRAWS = norm.ppf(np.arange(0.025, 1, 0.05))  # twenty even steps through a normal distribution
LARGE_TABLE = 4000  # rows
_FAR = 1e6  # in standard deviations: as good as infinite, and safe from overflow


class Unskew(TransformerMixin, BaseEstimator):
    """A Yeo-Johnson transform whose power is capped, or a rare flag would make it overflow."""

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        """Choose each column's power."""
        self.power_ = PowerTransformer(standardize=False).fit(X)
        self.power_.lambdas_ = self.power_.lambdas_.clip(-3, 5).round(2)
        self.scaler_ = StandardScaler().fit(self.power_.transform(X))
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        """Reshape and standardise."""
        return self.scaler_.transform(self.power_.transform(np.clip(X, -_FAR, _FAR)))

    def inverse_transform(self, X: np.ndarray) -> np.ndarray:
        """Undo `transform`."""
        return self.power_.inverse_transform(self.scaler_.inverse_transform(X))


class NoisyProcess(RegressorMixin, BaseEstimator):
    """A Gaussian process, widened where its left-out residuals were larger than it expected.

    Parameters
    ----------
    features, target : transformer, optional
        Reshape the standardised features, or the target, before the process sees them.
    n_trees, leaf : int
        The size of the extra trees that learn the widening, and of their leaves.
    steps : int, default=15
        How long to search for the kernel's settings.
    process : GaussianProcess, optional
        One whose settings are already fixed.
    random_state : int, optional
        The seed.
    rows_if_large : int, default=2000
        How many rows the process uses in a table of over 4,000. In a smaller one, it is 2,000.

    Examples
    --------
    >>> X = np.linspace(-2, 2, 200).reshape(-1, 1)
    >>> y = np.random.default_rng(0).normal(X[:, 0], np.where(X[:, 0] > 0, 0.3, 0.03))
    >>> _, std = NoisyProcess(random_state=0).fit(X, y).predict([[-1], [1]], return_std=True)
    >>> bool(std[1] > 3 * std[0])
    True
    """

    rows_if_large = 2000  # for models that were stored without it

    def __init__(
        self,
        features: Any = None,
        target: Any = None,
        n_trees: int = 10,
        leaf: int = 5,
        steps: int = 15,
        process: GaussianProcess | None = None,
        random_state: int | None = None,
        rows_if_large: int = 2000,
    ) -> None:
        self.features, self.target, self.process = features, target, process
        self.n_trees, self.leaf, self.steps = n_trees, leaf, steps
        self.random_state, self.rows_if_large = random_state, rows_if_large

    def tuned_to(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Return an unfitted copy whose few settings are fixed, to be reused on every cut."""
        if self.process is not None:
            return self
        tuned = clone(self)
        tuned.features = self.features and FrozenEstimator(clone(self.features).fit(X))
        tuned.target = self.target and FrozenEstimator(clone(self.target).fit(y[:, None]))
        process = GaussianProcess(random_state=self.random_state)
        if len(y) > LARGE_TABLE:
            process.set_params(max_rows=self.rows_if_large)
        tuned.process = process.tuned_to(
            tuned.reshaped_features(X), tuned.reshaped_target(y), self.steps
        )
        return tuned

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Condition the process on the rows, and learn where to widen it."""
        self.tuned_ = self.tuned_to(X, y) if self.process is None else clone(self)
        points, target = self.tuned_.reshaped_features(X), self.tuned_.reshaped_target(y)
        self.process_ = clone(self.tuned_.process).fit(points, target)
        self.span_ = target.min(), target.max()
        (residuals, stds), rows = self.process_.left_out(), self.process_.rows_
        trees = ExtraTreesRegressor(
            self.n_trees, min_samples_leaf=self.leaf, random_state=self.random_state
        )
        self.widening_ = trees.fit(
            np.c_[points[rows], target[rows] - residuals], np.abs(residuals) / stds
        )
        return self

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """Give the mean and, if asked, the standard deviation of a new target."""
        points = self.tuned_.reshaped_features(np.asarray(X))
        mean, std = self.process_.predict(points, return_std=True)
        std *= np.sqrt(np.pi / 2) * self.widening_.predict(np.c_[points, mean])
        if self.target:  # not every value has a way back, so stay among those that were seen
            draws = np.clip(mean[:, None] + std[:, None] * _DRAWS, *self.span_)
            draws = self.tuned_.target.inverse_transform(draws.reshape(-1, 1)).reshape(draws.shape)
            mean, std = draws.mean(axis=1), draws.std(axis=1)
        return (mean, std) if return_std else mean

    def reshaped_features(self, X: np.ndarray) -> np.ndarray:
        return np.clip(self.features.transform(X) if self.features else X, -_FAR, _FAR)

    def reshaped_target(self, y: np.ndarray) -> np.ndarray:
        return self.target.transform(y[:, None])[:, 0] if self.target else y
