"""Find each query's nearest rows, with ties broken the same way on every machine."""

from typing import Any

import numpy as np
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import gen_batches

from ecm_lite.distances import Pairwise

DECIMALS = 9  # distances that agree this far are tied, and the earlier row wins
MAX_TIES = 32  # times k: a longer tie is not followed to its end, which could take n x n steps
MAX_TREE_COLUMNS = 16
CACHED_ROWS = 10_000  # fewer fit in the processor's cache, in any order
BATCH_CELLS = 4_000_000  # the most numbers held at once


class NeighbourSearch:
    """An index of points that answers "which k are nearest?".

    Parameters
    ----------
    points : ndarray of shape (n_rows, n_features)
        The rows to search among.
    k : int
        How many neighbours to return.
    pairwise : callable, optional
        A distance to use in place of the Euclidean one.
    among : ndarray of int, optional
        The positions of the only points that may be neighbours.

    Examples
    --------
    >>> search = NeighbourSearch(np.array([[0.0], [1], [2], [4], [7]]), k=3)
    >>> search.find(np.array([[2.5]]))
    (array([[0.5, 1.5, 1.5]]), array([[2, 1, 3]]))
    """

    def __init__(
        self, points: np.ndarray, k: int, pairwise: Pairwise | None = None, *, among: Any = None
    ) -> None:
        among = np.arange(len(points)) if among is None else among
        self.rows = among[_without_spare_copies(points[among], k)]
        self.rows = self.rows[_near_ones_together(points[self.rows])]
        self.points, self.k, self.pairwise = points[self.rows], k, pairwise
        # SciPy's tree is the quickest search in few dimensions, and brute force in many.
        is_narrow = points.shape[1] <= MAX_TREE_COLUMNS
        self.tree = KDTree(self.points, 32, balanced_tree=False) if is_narrow else None

    def find(self, queries: np.ndarray, k: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Return the neighbours' distances and positions, nearest first. A lower k gives fewer."""
        k = min(k or self.k, self.k)
        n_candidates = len(self.points) if self.pairwise else k + 2
        order = _near_ones_together(queries)
        distances, found = self._find(queries[order], k, n_candidates)
        return distances[np.argsort(order)], found[np.argsort(order)]

    def _find(self, queries: np.ndarray, k: int, width: int) -> tuple[np.ndarray, np.ndarray]:
        width = min(width, len(self.points))
        distances, found = np.empty((len(queries), k)), np.empty((len(queries), k), int)
        for batch in gen_batches(len(queries), BATCH_CELLS // (width * queries.shape[1]) + 1):
            lengths, candidates = self._candidates(queries[batch], width)
            candidates = self.rows[candidates]
            order = np.lexsort((candidates, lengths))[:, :k]
            distances[batch] = np.take_along_axis(lengths, order, 1)
            found[batch] = np.take_along_axis(candidates, order, 1)
            # A tie that reaches the last candidate may go on beyond it: look wider.
            tied = batch.start + np.flatnonzero(distances[batch, -1] == lengths.max(axis=1))
            if len(tied) and width < min(len(self.points), MAX_TIES * self.k):
                distances[tied], found[tied] = self._find(queries[tied], k, 2 * width)
        return distances, found

    def _candidates(self, queries: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
        if self.pairwise:
            lengths = np.round(self.pairwise(queries, self.points), DECIMALS)
            return lengths, np.broadcast_to(np.arange(width), lengths.shape)
        if self.tree:
            lengths, candidates = self.tree.query(queries, range(1, width + 1))
        else:
            candidates = NearestNeighbors().fit(self.points).kneighbors(queries, width, False)
            # Measured again, because brute force gives equal rows up to 1e-5 rather than 0.
            lengths = np.linalg.norm(self.points[candidates] - queries[:, None], axis=2)
        return lengths.round(DECIMALS), candidates


def _near_ones_together(points: np.ndarray) -> np.ndarray:
    """Order many points so that a search finds the next ones in the processor's cache."""
    if len(points) < CACHED_ROWS:
        return np.arange(len(points))
    return KDTree(points, 32, balanced_tree=False).indices


def _without_spare_copies(points: np.ndarray, k: int) -> np.ndarray:
    """Copies of a point after the k-th can never win a tie, and would slow the search."""
    rounded = points.round(DECIMALS + 1)
    # Sorting by one random mixture of the columns puts copies together, and is quick.
    mixture = np.random.default_rng(0).random(points.shape[1])
    order = np.argsort((rounded * mixture).sum(axis=1), kind="stable")
    is_spare = (rounded[order[k:]] == rounded[order[:-k]]).all(axis=1)
    return np.delete(np.arange(len(points)), order[k:][is_spare])
