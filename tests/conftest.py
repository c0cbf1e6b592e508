from functools import partial

import numpy as np
import pytest
from hypothesis import settings
from sklearn.linear_model import LinearRegression

from ecm_lite import EmpiricalConfidenceRegressor, ProjectionSplitter, RandomSplitter, recommended

settings.register_profile("quick", derandomize=True, max_examples=20, deadline=None, database=None)
settings.load_profile("quick")

# Five challengers are fitted for each cut. Tests that need all 28 cuts pass splitter=None.
on_six_cuts = partial(recommended, splitter=[RandomSplitter((3,)), ProjectionSplitter((1,), 3)])


@pytest.fixture(
    scope="module",
    params=[EmpiricalConfidenceRegressor, on_six_cuts],
    ids=["default", "recommended"],
)
def make(request):
    """Build each configuration in turn, around a linear model unless given another."""
    return lambda estimator=None, **settings: request.param(
        LinearRegression() if estimator is None else estimator, **settings
    )


@pytest.fixture
def data():
    """120 rows of three features, whose noise grows with the second."""
    random = np.random.default_rng(0)
    X = random.normal(size=(120, 3))
    return X, 3 * X[:, 0] + X[:, 1] ** 2 + random.normal(size=120) * np.exp(X[:, 1] / 2)
