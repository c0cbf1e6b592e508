"""Two measures of how new a value is to a column, and a search for columns that move together."""

import warnings

import numpy as np
from sklearn.linear_model import orthogonal_mp

from ecm_lite.inputs.noise import ENOUGH_ROWS

PARTS = 5  # as a projection cut does, we compare a gap with a fifth of the rows
LEAST_STEPS = 2  # among counts and flags, a fifth of the rows may all be equal
RELATION_ROWS = 2000  # more rows would add only time
LEAST_VARYING_ROWS = 20  # a column that is nearly always at its median can be matched by chance
ROWS_PER_PARTNER, MAX_PARTNERS = 20, 10  # more partners would fit noise
STRONG_RELATION = 0.75  # it leaves less than this share of the column's standard deviation


class Surprise:
    """0 for a known value. A new one surprises less, the more rare values the column had."""

    def __init__(self, known: np.ndarray, least_rows: int = 1) -> None:
        values, counts = np.unique(known, return_counts=True)
        self.values = values[counts >= least_rows]
        self.size = 1 / max(np.sum(1 / counts[counts >= least_rows] ** 2), 0.01)

    def of(self, asked: np.ndarray) -> np.ndarray:
        first, last = (np.searchsorted(self.values, asked, side) for side in ("left", "right"))
        return self.size * (first == last)


class Gap:
    """The gap to the third nearest known value, over the width of the fifth behind that value.

    Far values are drawn closer first, much as by a logarithm, because a long tail has wide gaps.
    """

    def __init__(self, known: np.ndarray, least: float = 0) -> None:
        self.centre = np.median(known) if len(known) else 0
        strays = np.abs(known[known != self.centre] - self.centre)
        self.unit = max(np.quantile(strays, 0.9, method="lower") if len(strays) else 0, least)
        self.known = np.arcsinh((np.sort(known) - self.centre) / (self.unit or 1))
        steps = np.diff(np.unique(self.known))
        self.narrowest = max(LEAST_STEPS * np.median(steps), least / self.unit) if any(steps) else 1

    def of(self, asked: np.ndarray) -> np.ndarray:
        if not self.unit or len(self.known) < 2 * ENOUGH_ROWS:
            return np.zeros(len(asked))
        asked = np.arcsinh((asked - self.centre) / self.unit)
        return np.minimum(self._above(self.known, asked), self._above(-self.known[::-1], -asked))

    def _above(self, known: np.ndarray, asked: np.ndarray) -> np.ndarray:
        third = np.searchsorted(known, asked, side="right") - ENOUGH_ROWS
        start, end = known[(third - len(known) // PARTS).clip(0)], known[third]
        return np.where(third < 0, np.inf, (asked - end) / np.maximum(end - start, self.narrowest))


def find_relations(numbers: np.ndarray) -> np.ndarray:
    """Find each column that a few others predict well, as a row of weights.

    Multiplying a row of numbers by these weights gives what each relation leaves unexplained.
    """
    # A few large values can match by chance. So one half of the rows finds, and the other tests.
    step = len(numbers) // RELATION_ROWS + 1
    sample, unseen = numbers[:: 2 * step], numbers[step :: 2 * step]
    centred = sample - sample.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    often_varies = np.count_nonzero(sample, axis=0) >= LEAST_VARYING_ROWS
    varying = np.flatnonzero(often_varies & (lengths > 1e-6))
    n_partners = min(len(varying) - 1, len(centred) // ROWS_PER_PARTNER, MAX_PARTNERS)
    relations = []
    for column in varying if n_partners > 0 else []:
        others = varying[varying != column]
        with warnings.catch_warnings(action="ignore"):  # it warns of an exact relation
            found = orthogonal_mp(
                centred[:, others] / lengths[others], centred[:, column], n_nonzero_coefs=n_partners
            )
        weights = np.zeros(len(lengths))
        weights[column], weights[others] = 1, -found / lengths[others]
        if np.std(unseen @ weights) < STRONG_RELATION * np.std(unseen[:, column]):
            relations.append(weights)
    return np.reshape(relations, (len(relations), len(lengths)))
