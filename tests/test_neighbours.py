import numpy as np
import pytest
from scipy.spatial.distance import cdist

from ecm_lite.neighbours import NeighbourSearch


@pytest.mark.parametrize("pairwise", [None, cdist])
@pytest.mark.parametrize("n_features", [1, 3, 20])
def test_ties_go_to_the_earlier_row(n_features, pairwise):
    grid = np.random.default_rng(0).integers(0, 3, (300, n_features))
    expected = np.argsort(cdist(grid, grid, "sqeuclidean"), axis=1, kind="stable")[:, :7]
    points = grid * 0.1 + 0.7  # so that equal distances differ in their last bits
    distances, found = NeighbourSearch(points, 7, pairwise).find(points)
    np.testing.assert_array_equal(found, expected)
    assert (distances[:, 0] == 0).all()


def test_the_order_for_the_cache_changes_no_answer(monkeypatch):
    points, queries = np.random.default_rng(0).integers(0, 9, (2, 500, 3)).astype(float)
    expected = NeighbourSearch(points, 5).find(queries)
    monkeypatch.setattr("ecm_lite.neighbours.CACHED_ROWS", 10)
    np.testing.assert_array_equal(NeighbourSearch(points, 5).find(queries), expected)
