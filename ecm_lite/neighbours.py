"""Find each query's nearest rows, with ties broken the same way on every machine."""

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import gen_batches

from ecm_lite.distances import Pairwise

DECIMALS = 9  # distances that agree this far are tied, and the earlier row wins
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

    Examples
    --------
    >>> search = NeighbourSearch(np.array([[0.0], [1], [2], [4], [7]]), k=3)
    >>> search.find(np.array([[2.5]]))
    (array([[0.5, 1.5, 1.5]]), array([[2, 1, 3]]))
    """

    def __init__(self, points: np.ndarray, k: int, pairwise: Pairwise | None = None) -> None:
        # Copies of a point after the k-th can never win a tie, and would slow the search.
        copy_number = pd.DataFrame(points).groupby(list(range(points.shape[1]))).cumcount()
        self.rows = np.flatnonzero(copy_number < k)
        self.points, self.k, self.pairwise = points[self.rows], k, pairwise
        self.index = None if pairwise else NearestNeighbors().fit(self.points)

    def find(self, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the distances and the positions of the neighbours, nearest first."""
        distances = np.empty((len(queries), self.k))
        found = np.empty((len(queries), self.k), dtype=int)
        pending = np.arange(len(queries))
        width = len(self.points) if self.pairwise else self.k + 2
        while len(pending):
            width = min(width, len(self.points))
            tied = np.zeros(len(pending), dtype=bool)
            for batch in gen_batches(len(pending), BATCH_CELLS // (width * queries.shape[1]) + 1):
                which = pending[batch]
                lengths, candidates = self._candidates(queries[which], width)
                distances[which], found[which] = lengths[:, : self.k], candidates[:, : self.k]
                tied[batch] = lengths[:, self.k - 1] == lengths[:, -1]
            # A tie that reaches the last candidate may go on beyond it: look wider.
            pending = pending[tied & (width < len(self.points))]
            width *= 2
        return distances, self.rows[found]

    def _candidates(self, queries: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
        if self.index is not None:
            candidates = self.index.kneighbors(queries, width, return_distance=False)
            # Measured again, because a fast search gives equal rows up to 1e-5 rather than 0.
            lengths = np.linalg.norm(self.points[candidates] - queries[:, None], axis=2)
        else:
            lengths = self._custom_lengths(queries)
            candidates = np.broadcast_to(np.arange(width), lengths.shape)
        lengths = lengths.round(DECIMALS)
        order = np.lexsort((candidates, lengths))
        return np.take_along_axis(lengths, order, 1), np.take_along_axis(candidates, order, 1)

    def _custom_lengths(self, queries: np.ndarray) -> np.ndarray:
        assert self.pairwise is not None
        form = (
            "distance(A, B) must take two arrays of rows and return a finite, non-negative matrix "
            "of shape (len(A), len(B)), as sklearn.metrics.pairwise.manhattan_distances does."
        )
        try:
            lengths = np.asarray(self.pairwise(queries, self.points), dtype=float)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{form} Yours raised: {error}") from error
        right_shape = lengths.shape == (len(queries), len(self.points))
        if not (right_shape and np.isfinite(lengths).all() and (lengths >= 0).all()):
            raise ValueError(form)
        return lengths
