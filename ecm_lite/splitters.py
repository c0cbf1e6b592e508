"""Cut the training rows into a base, to fit on, and a validation part, to make errors on."""

from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator

from ecm_lite.encoding import Standardiser

Cut = tuple[np.ndarray, np.ndarray]


class _BucketSplitter(BaseCrossValidator):
    """Deal the rows into buckets, several times over, and hold out each bucket in turn."""

    __metadata_request__split = {"groups": True}  # noqa: RUF012 (scikit-learn's spelling)

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Cut]:
        """Yield the positions of the base and of the validation part, for each cut."""
        for bucket_of_row in self._deal(X, _number_groups(groups, len(X))):
            for bucket in np.unique(bucket_of_row):
                held_out = bucket_of_row == bucket
                yield np.flatnonzero(~held_out), np.flatnonzero(held_out)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Count the cuts. Without X, give the most that there can be."""
        return self._most_cuts() if X is None else sum(1 for _ in self.split(X, y, groups))

    def _deal(self, X: Any, groups: np.ndarray) -> Iterator[np.ndarray]:
        raise NotImplementedError

    def _most_cuts(self) -> int:
        raise NotImplementedError


class RandomSplitter(_BucketSplitter):
    """Shuffled h-fold cuts for several h. They rehearse rows like the training rows.

    Parameters
    ----------
    folds : sequence of int, default=(3, 5, 10)
        The values of h, each capped at the number of rows, or of groups.
    random_state : int or None, default=0
        Seeds the shuffles.

    Examples
    --------
    >>> RandomSplitter().get_n_splits(np.zeros((30, 1)))
    18
    """

    def __init__(self, folds: Sequence[int] = (3, 5, 10), random_state: int | None = 0) -> None:
        _check_counts(folds, 2, f"folds must look like (3, 5, 10), each at least 2. Got {folds!r}.")
        self.folds = folds
        self.random_state = random_state

    def _deal(self, X: Any, groups: np.ndarray) -> Iterator[np.ndarray]:
        random = np.random.default_rng(self.random_state)
        for h in self.folds:
            yield random.permutation(groups.max() + 1)[groups] % h

    def _most_cuts(self) -> int:
        return sum(self.folds)


class ProjectionSplitter(_BucketSplitter):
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
        _check_counts(components, 1, f"components must look like (1, 2). Got {components!r}.")
        _check_counts([n_buckets], 2, f"n_buckets must be 2 or more, such as 5. Got {n_buckets!r}.")
        self.components = components
        self.n_buckets = n_buckets

    def _deal(self, X: Any, groups: np.ndarray) -> Iterator[np.ndarray]:
        scores = _principal_scores(Standardiser().fit(X).transform(X))
        sizes = np.bincount(groups)
        for component in self.components:
            if component > scores.shape[1]:
                continue
            centres = np.bincount(groups, scores[:, component - 1]) / sizes
            order = np.argsort(centres.round(9), kind="stable")
            middle_rank = np.empty(len(sizes))
            middle_rank[order] = np.cumsum(sizes[order]) - sizes[order] / 2
            yield (middle_rank * self.n_buckets // len(groups))[groups]

    def _most_cuts(self) -> int:
        return len(self.components) * self.n_buckets


def _principal_scores(points: np.ndarray) -> np.ndarray:
    """Project on the principal components, widest first.

    Unlike `PCA`, this rounds the covariance and fixes each sign by the first loading. Otherwise
    rounding noise picks the direction, and the cuts change with the units or the machine.
    """
    variances, directions = np.linalg.eigh(np.cov(points, rowvar=False).round(10) + 0.0)
    directions = directions[:, variances > 1e-8][:, ::-1]
    first_loading = np.argmax(np.abs(directions) > 1e-6, axis=0)
    return points @ (directions * np.sign(directions[first_loading, range(directions.shape[1])]))


def _number_groups(groups: Any, n_rows: int) -> np.ndarray:
    """Number the groups from 0. Without groups, each row is its own."""
    if groups is None:
        return np.arange(n_rows)
    if np.shape(groups) != (n_rows,):
        raise ValueError(f"groups must have one entry for each of the {n_rows} rows.")
    numbers = pd.factorize(pd.Series(groups))[0]
    if numbers.min() < 0 or numbers.max() < 1:
        raise ValueError("groups must name a group for every row, and at least two groups.")
    return numbers


def _check_counts(counts: Any, least: int, message: str) -> None:
    is_list = np.ndim(counts) == 1 and len(counts) > 0
    if not is_list or not all(isinstance(n, Integral) and int(n) >= least for n in counts):
        raise ValueError(message)


def draw_cuts(splitter: Any, X: Any, y: np.ndarray, groups: Any, seed: int) -> list[list[Cut]]:
    """Draw the cuts of one splitter or several, once, and return a list for each splitter."""
    if splitter is None:
        splitter = [RandomSplitter(random_state=seed), ProjectionSplitter()]
    splitters = splitter if isinstance(splitter, list | tuple) else [splitter]
    if not all(hasattr(each, "get_n_splits") for each in splitters):
        raise ValueError(
            f"splitter must be a cross-validator such as KFold(5), or a list of them. "
            f"Got {splitter!r}."
        )
    drawn = [list(each.split(X, y, groups)) for each in splitters]
    if groups is not None:
        numbers = _number_groups(groups, len(y))
        for each, cuts in zip(splitters, drawn, strict=True):
            if any(np.isin(numbers[held], numbers[base]).any() for base, held in cuts):
                raise ValueError(
                    f"{type(each).__name__} put a group on both sides of a cut. "
                    "Use a splitter that respects groups, such as GroupKFold or the default."
                )
    return [cuts for cuts in drawn if cuts]
