"""Random arguments for the exercises, short enough for a failing case to be done by hand."""

import numpy as np

from ecm_lite.labels import LEVELS

Random = np.random.Generator


def numbers(random: Random, shape: int | tuple[int, ...]) -> np.ndarray:
    """Draw halves from -6 to 9: unsorted, of both signs, and often tied."""
    return random.integers(-12, 19, shape) / 2


def sizes(random: Random, shape: int | tuple[int, ...]) -> np.ndarray:
    """Draw halves from 0 to 9, often tied, for errors and the like."""
    return random.integers(0, 19, shape) / 2


def distinct(random: Random, n: int) -> np.ndarray:
    """Draw positive quarters with no ties, for where a tie would leave the answer open."""
    return (1 + random.permutation(4 * n)[:n]) / 4


def shares(random: Random, n: int) -> np.ndarray:
    """Draw weights that sum to 1."""
    return random.multinomial(20, random.dirichlet(np.ones(n))) / 20


def codes(random: Random, n: int) -> np.ndarray:
    """Draw 0, 1 and 2, with at least one 0 and at least one warning."""
    return random.permutation(np.r_[0, random.integers(1, 3), random.integers(0, 3, n - 2)])


def level_names(random: Random, n: int) -> np.ndarray:
    """Draw levels by name, with at least one Trusted and at least one warning."""
    return np.array(LEVELS)[codes(random, n)]


def count(random: Random, most: int) -> int:
    """Draw a whole number from 1 to `most`."""
    return int(random.integers(1, most + 1))
