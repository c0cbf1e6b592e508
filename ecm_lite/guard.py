"""The guard: a query unlike anything in training is Not trusted, whatever the assessor says.

An assessor can only guess outside what it was trained on. The guard does not use the regressor's
distance, because a zero weight hides a feature, and a kernel's distance stops growing.
"""

from typing import Any

import numpy as np
import pandas as pd

from ecm_lite.distances import Standardiser
from ecm_lite.inputs.encoding import differ
from ecm_lite.labels import NOT_TRUSTED
from ecm_lite.neighbours import NeighbourSearch

ENOUGH_ROWS = 3  # one or two training rows may be mistakes


def usual_spread(values: np.ndarray) -> float:
    """Measure how far values stray from their median, leaving out the wildest 5%.

    It is 0 if fewer than three values differ from the median. Such a column counts as constant.
    """
    median = np.nanmedian(values)
    gaps = np.sort(np.abs(values - median))
    gaps = gaps[gaps > 1e-14 * abs(median)]  # so that a rare 0/1 flag has a spread
    if len(gaps) < ENOUGH_ROWS:
        return 0.0
    position = min(int(0.95 * (len(gaps) - 1)), len(gaps) - ENOUGH_ROWS)
    return float(gaps[position])


class GuardScale(Standardiser):
    """Standardise by the median and the usual spread, which a few wild rows cannot stretch."""

    def __init__(self, X: Any) -> None:
        super().__init__(X)
        numbers = self.encoder.encode(X).numbers
        self.centres = np.nanmedian(numbers, axis=0)
        self.spreads = np.array([usual_spread(column) for column in numbers.T])
        self.spreads[self.spreads == 0] = np.inf  # a constant column adds nothing to a distance


class Remoteness:
    """Measure the Euclidean distance to the third nearest of some points."""

    def __init__(self, points: np.ndarray) -> None:
        self.search = NeighbourSearch(points, k=min(ENOUGH_ROWS, len(points)))

    def of(self, queries: np.ndarray) -> np.ndarray:
        """Return one distance for each query."""
        distances, _ = self.search.find(queries)
        return distances[:, -1].round(5)


def find_reach(remoteness: np.ndarray, row: np.ndarray) -> float:
    """Take each row's largest remoteness in rehearsal, and return 4/3 of their 95th percentile."""
    furthest = pd.Series(remoteness).groupby(row).max()
    return 4 / 3 * float(furthest.quantile(0.95, interpolation="lower"))


class Guard:
    """Find the queries that are beyond a reach from the training rows X, or hold a new value.

    Examples
    --------
    >>> guard = Guard(np.arange(100.0).reshape(-1, 1), reach=0.5)
    >>> guard.excess([[50], [110], [500]]) > 0
    array([False, False,  True])
    """

    def __init__(self, X: Any, reach: float) -> None:
        self.scale = GuardScale(X)
        self.remoteness = Remoteness(self.scale.transform(X))
        self.reach = reach

    def excess(self, X: Any) -> np.ndarray:
        """Say how far each query is beyond the reach. Above 0, the guard stops it."""
        excess = self.remoteness.of(self.scale.transform(X)) - self.reach
        has_new_value = self.new_values(X).any(axis=1)
        excess[has_new_value] = np.maximum(excess[has_new_value], 1)
        return excess

    def new_values(self, X: Any) -> np.ndarray:
        """Mark each new category, first blank, and changed value in a constant column."""
        numbers, _, is_new = self.scale.encoder.encode(X)
        was_constant = np.isinf(self.scale.spreads)
        is_new[:, self.scale.encoder.measured] |= was_constant & differ(numbers, self.scale.centres)
        return is_new


def apply_guard(
    levels: np.ndarray, risk: np.ndarray, excess: np.ndarray, top_risk: float = NOT_TRUSTED
) -> tuple[np.ndarray, np.ndarray]:
    """Overrule the assessor for the queries that the guard stops.

    Parameters
    ----------
    levels, risk : ndarray
        The assessor's answers.
    excess : ndarray
        How far each query is beyond the guard's reach.
    top_risk : float, default=2
        The highest risk that the assessor can give. Stopped queries rank above it.

    Returns
    -------
    levels, risk : ndarray

    Examples
    --------
    >>> apply_guard(np.array([0, 0]), np.array([0.1, 0.1]), excess=np.array([-1.0, 0.5]))
    (array([0, 2]), array([0.1, 3.1]))
    """
    stopped = excess > 0
    raised_risk = risk + top_risk * (1 + excess)
    return np.where(stopped, NOT_TRUSTED, levels), np.where(stopped, raised_risk, risk)
