import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics.pairwise import manhattan_distances, rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer, StandardScaler, scale
from sklearn.svm import SVR

from ecm_lite import EmpiricalConfidenceRegressor
from ecm_lite.distances import fit_distance
from ecm_lite.inputs.table import Table


def matrix(regressor, X, y):
    distance = fit_distance("auto", regressor.fit(X, y), X)
    points = distance.points(Table.of(X))
    return distance.from_euclidean(cdist(points, points))


@pytest.mark.parametrize(
    ("regressor", "name"),
    [
        (LinearRegression(), "coefficients"),
        (GridSearchCV(Ridge(), {"alpha": [1, 2]}), "coefficients"),
        (make_pipeline("passthrough", RandomForestRegressor(3)), "importances"),
        (TransformedTargetRegressor(make_pipeline(StandardScaler(), SVR())), "kernel"),
        (SVR(kernel="linear"), "coefficients"),
        (SVR(kernel="poly"), "euclidean"),
        (KNeighborsRegressor(), "euclidean"),
        (make_pipeline(SplineTransformer(sparse_output=True), Ridge()), "euclidean"),
    ],
)
def test_auto_follows_the_technique(data, regressor, name):
    assert fit_distance("auto", regressor.fit(*data), data[0]).name == name
    assert fit_distance("euclidean", regressor, data[0]).name == "euclidean"


def test_kernel_distance_is_the_kernels_own(data):
    X, y = data
    X = X * [1, 10, 100]
    expected = np.sqrt(2 - 2 * rbf_kernel(scale(X), gamma=1 / 3))
    np.testing.assert_allclose(matrix(make_pipeline(StandardScaler(), SVR()), X, y), expected)


def test_coefficient_weights_ignore_units(data):
    X, y = data
    rescaled = matrix(LinearRegression(), X * [1, 10, 100], y * 1000)
    np.testing.assert_allclose(rescaled, matrix(LinearRegression(), X, y))


def test_a_forest_discounts_features_that_it_ignores(data):
    X = data[0]
    forest = RandomForestRegressor(10, random_state=0).fit(X, X[:, 0])
    weights = fit_distance("auto", forest, X).weights
    assert weights[0] > 5 * weights[1:].max()


def test_a_users_own_distance(data):
    X, y = data
    ecm = EmpiricalConfidenceRegressor(LinearRegression(), distance=manhattan_distances).fit(X, y)
    expected = np.sort(manhattan_distances(scale(X)))[:, :5].mean(axis=1)
    np.testing.assert_allclose(ecm.meta_features(X)["average_distance"], expected)


@pytest.mark.parametrize("wrong", [lambda a, b: 1.0, lambda a, b: -cdist(a, b), lambda a: a])
def test_a_wrong_custom_distance_is_shown_the_right_form(data, wrong):
    with pytest.raises(ValueError, match=r"shape \(len\(A\), len\(B\)\)"):
        EmpiricalConfidenceRegressor(LinearRegression(), distance=wrong).fit(*data)
