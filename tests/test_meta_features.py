import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from ecm_lite import EmpiricalConfidenceRegressor
from ecm_lite.meta_features import Neighbourhood, meta_feature_table
from ecm_lite.neighbours import NeighbourSearch


def test_worked_example():
    x, y = np.array([0.0, 1, 2, 4, 7]), np.array([1.0, 2, 6, 7, 15])
    distances, found = NeighbourSearch(x[:, None], 3).find(np.array([[2.5]]))
    near = Neighbourhood(np.array([5.0]), distances, y[found], 2 * x[found])
    assert meta_feature_table(near).iloc[0].tolist() == pytest.approx(
        [7 / 6, 7 / 3, 0.4, 1.4, 1.24, 7]
    )


def by_plain_loops(f, X, y, query, k):
    scale = X.std(axis=0)
    d = [sum(((row - query) / scale) ** 2) ** 0.5 for row in X]
    near = sorted(range(len(X)), key=d.__getitem__)[:k]
    w = {i: (1 / d[i]) / sum(1 / d[j] for j in near) for i in near}
    e = {i: abs(f(X[i]) - y[i]) for i in near}
    m4, mean = sum(w[i] * e[i] for i in near), sum(y[i] for i in near) / k
    return [
        sum(d[i] for i in near) / k,
        sum(abs(f(query) - f(X[i])) for i in near) / k,
        abs(f(query) - sum(w[i] * y[i] for i in near)),
        m4,
        sum((e[i] - m4) ** 2 for i in near) / (k - 1),
        sum((y[i] - mean) ** 2 for i in near) / (k - 1),
    ]


@pytest.mark.parametrize("k", [2, 5, 40])
def test_estimator_agrees_with_plain_loops(data, k):
    X, y = data
    ecm = EmpiricalConfidenceRegressor(LinearRegression(), k, distance="euclidean").fit(X, y)
    queries = X[:8] + 0.3
    expected = [by_plain_loops(lambda row: ecm.predict([row])[0], X, y, q, k) for q in queries]
    np.testing.assert_allclose(ecm.meta_features(queries), expected, rtol=1e-6)


def test_neighbours_at_distance_zero_share_all_the_weight():
    near = Neighbourhood(np.zeros(1), np.array([[0, 0, 1e-6]]), np.zeros((1, 3)), np.zeros((1, 3)))
    assert near.weights.tolist() == [[0.5, 0.5, 0]]
