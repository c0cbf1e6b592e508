"""Our cuts as scikit-learn cross-validators for any table, and the checks on a user's cuts."""

from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator

from ecm_lite.inputs.encoding import Standardiser
from ecm_lite.rows import Rows
from ecm_lite.splitters import Cut, projection_cuts, random_cuts


class RandomSplitter(BaseCrossValidator):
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

    __metadata_request__split = {"groups": True}  # noqa: RUF012 (scikit-learn's spelling)

    def __init__(self, folds: Sequence[int] = (3, 5, 10), random_state: int | None = 0) -> None:
        _check_counts(folds, 2, f"folds must look like (3, 5, 10), each at least 2. Got {folds!r}.")
        self.folds = folds
        self.random_state = random_state

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Cut]:
        """Yield the positions of the base and of the validation part, for each cut."""
        yield from random_cuts(number_groups(groups, len(X)), self.folds, self.random_state)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Count the cuts. Without X, give the most that there can be."""
        return sum(self.folds) if X is None else len(list(self.split(X, y, groups)))


class ProjectionSplitter(BaseCrossValidator):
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

    __metadata_request__split = {"groups": True}  # noqa: RUF012 (scikit-learn's spelling)

    def __init__(self, components: Sequence[int] = (1, 2), n_buckets: int = 5) -> None:
        _check_counts(components, 1, f"components must look like (1, 2). Got {components!r}.")
        _check_counts([n_buckets], 2, f"n_buckets must be 2 or more, such as 5. Got {n_buckets!r}.")
        self.components = components
        self.n_buckets = n_buckets

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Cut]:
        """Yield the positions of the base and of the validation part, for each cut."""
        points, groups = Standardiser().fit(X).transform(X), number_groups(groups, len(X))
        yield from projection_cuts(points, groups, self.components, self.n_buckets)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Count the cuts. Without X, give the most that there can be."""
        most = len(self.components) * self.n_buckets
        return most if X is None else len(list(self.split(X, y, groups)))


def _check_counts(counts: Any, least: int, message: str) -> None:
    is_list = np.ndim(counts) == 1 and len(counts) > 0
    if not is_list or not all(isinstance(n, Integral) and int(n) >= least for n in counts):
        raise ValueError(message)


def number_groups(groups: Any, n_rows: int) -> np.ndarray:
    """Number the groups from 0. Without groups, each row is its own."""
    if groups is None:
        return np.arange(n_rows)
    if np.shape(groups) != (n_rows,):
        raise ValueError(f"groups must have one entry for each of the {n_rows} rows.")
    numbers = pd.factorize(pd.Series(groups))[0]
    if numbers.min() < 0 or numbers.max() < 1:
        raise ValueError("groups must name a group for every row, and at least two groups.")
    return numbers


def draw_cuts(splitter: Any, rows: Rows, groups: Any, seed: int, k: int) -> list[list[Cut]]:
    """Draw a list of cuts for each splitter, and refuse any that leak or lack k neighbours."""
    numbers = number_groups(groups, len(rows.y))
    if splitter is None:
        drawn = [random_cuts(numbers, seed=seed), projection_cuts(rows.standardised, numbers)]
    else:
        splitters = splitter if isinstance(splitter, list | tuple) else [splitter]
        drawn = [_users_cuts(each, rows, groups, numbers) for each in splitters]
    if not any(drawn):
        raise ValueError("The splitter made no cuts. Leave splitter=None to use the default.")
    smallest = min(len(base) for cuts in drawn for base, _ in cuts)
    if smallest < k:
        raise ValueError(
            f"n_neighbors={k}, but the smallest base has only {smallest} rows. Lower n_neighbors, "
            f"or bring at least {int(np.ceil(len(numbers) * k / max(smallest, 1)))} rows."
        )
    return [cuts for cuts in drawn if cuts]


def _users_cuts(splitter: Any, rows: Rows, groups: Any, numbers: np.ndarray) -> list[Cut]:
    if not hasattr(splitter, "get_n_splits"):
        raise ValueError(
            f"splitter must be a cross-validator such as KFold(5), or a list of them. "
            f"Got {splitter!r}."
        )
    cuts = list(splitter.split(rows.X, rows.y, groups))
    if any(np.isin(numbers[held], numbers[base]).any() for base, held in cuts):
        raise ValueError(
            f"{type(splitter).__name__} put a row or a group on both sides of a cut. "
            "Use a splitter that keeps them apart, such as GroupKFold or the default."
        )
    return cuts
