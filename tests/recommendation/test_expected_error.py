"""On awkward tables too, the risk of `recommended` is the error to expect."""

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

from ecm_lite import recommended
from ecm_lite.evaluation.measures import skill

pytestmark = pytest.mark.long


def heavy_tails(random, n):
    logs = random.normal(0, 2, (n, 6))
    y = 50 + 6 * logs[:, 0] - 4 * logs[:, 1] + logs[:, 2] * logs[:, 3] + random.normal(0, 5, n)
    return np.exp(logs), y.clip(0, 99)


def spikes_and_a_flag(random, n):
    X = np.c_[random.normal(size=(n, 4)), random.random(n) < 0.2]
    spikes = (random.random(n) < 0.04) * random.exponential(25, n) * np.where(X[:, 4], 0.3, 1)
    return X, 10 + X[:, 0] + 20 * X[:, 4] + random.normal(0, 1, n) + spikes


@pytest.mark.parametrize("draw", [heavy_tails, spikes_and_a_flag])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_mean_risk_is_the_mean_error_and_the_order_is_not_clearly_below_chance(draw, seed):
    random = np.random.default_rng(seed)
    ecm = recommended(HistGradientBoostingRegressor(max_iter=40)).fit(*draw(random, 1000))
    X, y = draw(random, 5000)
    assessed = ecm.assess(X)
    errors = abs(assessed["prediction"] - y)
    assert assessed["risk"].mean() == pytest.approx(errors.mean(), rel=0.25)
    by_chance = [skill(errors, random.random(len(y))) for _ in range(200)]
    assert skill(errors, assessed["risk"]) > np.quantile(by_chance, 0.025)
    assert ecm.assess(1e6 * X[:50])["risk"].max() < 2 * np.ptp(y)
