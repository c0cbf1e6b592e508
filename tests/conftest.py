import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=20, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def data():
    """120 rows of three features, whose noise grows with the second."""
    random = np.random.default_rng(0)
    X = random.normal(size=(120, 3))
    return X, 3 * X[:, 0] + X[:, 1] ** 2 + random.normal(size=120) * np.exp(X[:, 1] / 2)
