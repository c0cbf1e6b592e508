"""Cut the training rows into a base, to fit on, and a validation part, to make errors on.

`groups` numbers each row's group from 0, and a group is never divided. Ordinarily each row is its
own group. `RandomSplitter` and `ProjectionSplitter` offer these cuts as cross-validators.
"""

from collections.abc import Sequence

import numpy as np

Cut = tuple[np.ndarray, np.ndarray]


def random_cuts(
    groups: np.ndarray, folds: Sequence[int] = (3, 5, 10), seed: int | None = 0
) -> list[Cut]:
    """Shuffle into h buckets, for each h in `folds`. These rehearse more of the same.

    Examples
    --------
    >>> len(random_cuts(np.arange(30)))
    18
    """
    random = np.random.default_rng(seed)
    deals = [random.permutation(groups.max() + 1)[groups] % h for h in folds]
    return [cut for buckets in deals for cut in _in_turn(buckets)]


def projection_cuts(
    points: np.ndarray, groups: np.ndarray, components: Sequence[int] = (1, 2), n_buckets: int = 5
) -> list[Cut]:
    """Cut along principal components. End buckets rehearse extrapolation, inner ones a gap.

    Examples
    --------
    >>> cuts = projection_cuts(np.arange(6.0).reshape(-1, 1), np.arange(6), n_buckets=3)
    >>> [validation.tolist() for _, validation in cuts]
    [[0, 1], [2, 3], [4, 5]]
    """
    scores, sizes, cuts = principal_scores(points), np.bincount(groups), []
    for position in [scores[:, each - 1] for each in components if each <= scores.shape[1]]:
        order = np.argsort((np.bincount(groups, position) / sizes).round(9), kind="stable")
        middle_rank = np.empty(len(sizes))
        middle_rank[order] = np.cumsum(sizes[order]) - sizes[order] / 2
        cuts += _in_turn((middle_rank * n_buckets // len(groups))[groups])
    return cuts


def _in_turn(buckets: np.ndarray) -> list[Cut]:
    """Hold out each bucket in turn, given the bucket of each row."""
    held_out = [buckets == bucket for bucket in np.unique(buckets)]
    return [(np.flatnonzero(~rows), np.flatnonzero(rows)) for rows in held_out]


def principal_scores(points: np.ndarray) -> np.ndarray:
    """Project on the principal components, widest first.

    Unlike `PCA`, this rounds the covariance and fixes each sign by the first loading. Otherwise
    rounding noise picks the direction, and the cuts change with the units or the machine.
    """
    covariance = np.atleast_2d(np.cov(points, rowvar=False))
    variances, directions = np.linalg.eigh(covariance.round(10) + 0.0)
    directions = directions[:, variances > 1e-8][:, ::-1]
    first_loading = np.argmax(np.abs(directions) > 1e-6, axis=0)
    return points @ (directions * np.sign(directions[first_loading, range(directions.shape[1])]))
