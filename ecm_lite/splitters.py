"""Cut the training rows into a base, to fit on, and a validation part, to make errors on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from ecm_lite.inputs.checks import check_bases, check_cuts, number_groups
from ecm_lite.inputs.leaks import times_of
from ecm_lite.inputs.settings import check_counts
from ecm_lite.inputs.table import Table

Cut = tuple[np.ndarray, np.ndarray]  # the positions of the base, and of the validation part


def default_splitters(seed: int = 0) -> list[Any]:
    """Make the talk's two splitters, of 18 random cuts and 10 projection cuts."""
    return [RandomSplitter(random_state=seed), ProjectionSplitter()]


def draw_cuts(splitters: Sequence[Any], rows: Table, k: int = 5) -> tuple[list[Cut], list[int]]:
    """Return every splitter's cuts, and the number of the splitter that made each.

    Examples
    --------
    >>> rows = Table.of(np.random.default_rng(0).normal(size=(50, 2)), y=np.arange(50))
    >>> cuts, made_by = draw_cuts(default_splitters(), rows)
    >>> made_by.count(0), made_by.count(1)
    (18, 10)
    """
    cuts, made_by = [], []
    for number, splitter in enumerate(splitters):
        X = rows if type(splitter) is ProjectionSplitter else rows.X  # it reuses the encoding
        for cut in splitter.split(X, rows.y, rows.groups):
            cuts.append(cut)
            made_by.append(number)
    check_cuts(cuts, number_groups(rows.groups, len(rows)))
    cuts = [_without_leaks(cut, rows) for cut in cuts]
    check_bases(cuts, rows.is_copy, k)
    kept = [i for i, (_, validation) in enumerate(cuts) if len(validation)]
    return [cuts[i] for i in kept], [made_by[i] for i in kept]


def _without_leaks(cut: Cut, rows: Table) -> Cut:
    """Keep a row only on the side of its first twin. Rehearse no copy: it would count twice."""
    base, validation = (np.asarray(side)[np.isin(rows.twin[side], side)] for side in cut)
    return base, validation[~rows.is_copy[validation]]


def shift_of_splitter(rows: Table, cuts: Sequence[Cut], made_by: Sequence[int]) -> dict[int, float]:
    """Measure how far each splitter puts the validation rows from the base, in standard errors."""
    shifts = defaultdict(list)
    for (base, validation), splitter in zip(cuts, made_by, strict=True):
        gap = rows.features[validation].mean(axis=0) - rows.features[base].mean(axis=0)
        standard_error = np.sqrt(1 / len(validation) + 1 / len(base))
        shift = np.linalg.norm(gap) / standard_error
        # The real queries will come later too, so such a cut is no shift.
        shifts[splitter].append(0 if is_forward((base, validation), rows) else shift)
    return {splitter: float(np.mean(each)) for splitter, each in shifts.items()}


def is_forward(cut: Cut, rows: Table) -> bool:
    """Say whether a cut predicts later rows from earlier ones."""
    base, validation = cut
    return rows.times is not None and rows.times[validation].min() >= rows.times[base].max()


class BucketSplitter(BaseCrossValidator):
    """A splitter that deals the rows into buckets, and holds out each bucket in turn."""

    __metadata_request__split = {"groups": True}  # noqa: RUF012 (scikit-learn's spelling)

    def _in_turn(self, bucket_of_row: np.ndarray) -> Iterator[Cut]:
        for bucket in np.unique(bucket_of_row):
            held_out = bucket_of_row == bucket
            yield np.flatnonzero(~held_out), np.flatnonzero(held_out)


class RandomSplitter(BucketSplitter):
    """Shuffled h-fold cuts for several h. They rehearse rows like the training rows.

    Parameters
    ----------
    folds : sequence of int, default=(3, 5, 10)
        The values of h, each capped at the number of rows, or of groups.
    random_state : int or None, default=0
        Seeds the shuffles. With None, an ECM uses its own seed.

    Examples
    --------
    >>> RandomSplitter().get_n_splits(np.zeros((30, 1)))
    18
    """

    def __init__(self, folds: Sequence[int] = (3, 5, 10), random_state: int | None = 0) -> None:
        check_counts(folds, 2, f"folds must look like (3, 5, 10), each at least 2. Got {folds!r}.")
        self.folds = folds
        self.random_state = random_state

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Cut]:
        """Yield each cut. A group is never divided. Without groups, each row is its own."""
        group_of_row = number_groups(groups, len(X))
        random = np.random.default_rng(self.random_state)
        for h in self.folds:
            bucket_of_group = random.permutation(group_of_row.max() + 1) % h
            yield from self._in_turn(bucket_of_group[group_of_row])

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Count the cuts. Without X, give the most that there can be."""
        return sum(self.folds) if X is None else len(list(self.split(X, y, groups)))


class ProjectionSplitter(BucketSplitter):
    """Cuts along principal components. End buckets rehearse extrapolation, inner ones a gap.

    Parameters
    ----------
    components : sequence of int, default=(1, 2)
        The components to sort along, counted from 1. Those beyond the data's rank are skipped.
    n_buckets : int, default=5
        Buckets for each component, equal in size as far as groups allow.

    Examples
    --------
    >>> X = np.arange(10).reshape(-1, 1)
    >>> [validation.tolist() for _, validation in ProjectionSplitter().split(X)]
    [[0, 1], [2, 3], [4, 5], [6, 7], [8, 9]]
    """

    def __init__(self, components: Sequence[int] = (1, 2), n_buckets: int = 5) -> None:
        check_counts(components, 1, f"components must look like (1, 2). Got {components!r}.")
        check_counts([n_buckets], 2, f"n_buckets must be 2 or more, such as 5. Got {n_buckets!r}.")
        self.components = components
        self.n_buckets = n_buckets

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Cut]:
        """Yield each cut. A group is never divided: it stands at the mean of its rows."""
        rows = X if isinstance(X, Table) else Table.of(X)
        scores = principal_scores(rows.standardised)
        group_of_row = number_groups(groups, len(X))
        sizes = np.bincount(group_of_row)
        for component in self.components:
            if component > scores.shape[1]:
                continue
            positions = np.bincount(group_of_row, scores[:, component - 1]) / sizes
            order = np.argsort(positions.round(9), kind="stable")
            middle_rank = np.empty(len(sizes))
            middle_rank[order] = np.cumsum(sizes[order]) - sizes[order] / 2
            bucket_of_group = middle_rank * self.n_buckets // len(X)
            yield from self._in_turn(bucket_of_group[group_of_row])

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Count the cuts. Without X, give the most that there can be."""
        most = len(self.components) * self.n_buckets
        return most if X is None else len(list(self.split(X, y, groups)))


class ForwardSplitter(BucketSplitter):
    """Cuts that predict later rows from earlier ones. Rows that are not sorted by date get none.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"load": range(100)}, pd.date_range("2020-01-01", periods=100))
    >>> [(len(base), len(validation)) for base, validation in ForwardSplitter().split(X)][:2]
    [(40, 20), (50, 20)]
    """

    STARTS = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9)  # the share of the rows in each base
    HORIZON = 0.2  # and in the validation part after it

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Cut]:
        """Yield each cut. No date is divided, and no group: it stands at the mean of its rows."""
        times = times_of(X)
        if times is None:
            return
        group_of_row = number_groups(groups, len(X))
        times = (np.bincount(group_of_row, times) / np.bincount(group_of_row))[group_of_row]
        share_before = (np.searchsorted(np.sort(times), times) + 0.5) / len(times)
        for start in self.STARTS:
            is_next = (start <= share_before) & (share_before < start + self.HORIZON)
            if is_next.any():
                yield np.flatnonzero(share_before < start), np.flatnonzero(is_next)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Count the cuts. Without X, give the most that there can be."""
        return len(self.STARTS) if X is None else len(list(self.split(X, y, groups)))


def principal_scores(points: np.ndarray) -> np.ndarray:
    """Project on the principal components, widest first.

    Unlike `PCA`, this rounds the covariance and fixes each sign by the first loading. Otherwise
    rounding noise picks the direction, and the cuts change with the units or the machine.
    """
    covariance = np.atleast_2d(np.cov(points, rowvar=False))
    variances, directions = np.linalg.eigh(covariance.round(10) + 0.0)  # adding 0 removes -0.0
    directions = directions[:, variances > 1e-8][:, ::-1]
    first_loading = np.argmax(np.abs(directions) > 1e-6, axis=0)
    signs = np.sign(directions[first_loading, range(directions.shape[1])])
    return points @ (directions * signs)
