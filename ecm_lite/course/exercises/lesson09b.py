"""Exercises for lesson 09b."""

import numpy as np

from ecm_lite.course.exercises.draws import distinct
from ecm_lite.course.exercises.exercise import exercise


@exercise(
    draw=lambda r, n: (distinct(r, n), float(r.integers(1, 9) / 2), int(r.integers(1, 10))),
    edges=[(np.array([0.0, 3]), 8.0, 4), (np.array([1, 2]), 1.0, 1)],
    mistakes={
        "That is the answer for one measurement. An average has less noise.": (
            lambda curve, noise, repeats: np.sqrt(curve**2 + noise**2)
        ),
        "That shrinks both parts. All the repeats share one curve, so its part stays.": (
            lambda curve, noise, repeats: np.sqrt((curve**2 + noise**2) / repeats)
        ),
        "That is the sum of two standard deviations. Add variances, then take the root.": (
            lambda curve, noise, repeats: curve + noise / np.sqrt(repeats)
        ),
        "That leaves too little noise. Averaging divides the noise's variance by `repeats`.": (
            lambda curve, noise, repeats: np.sqrt(curve**2 + (noise / repeats) ** 2)
        ),
        "That is the noise's part alone. The curve is uncertain too.": (
            lambda curve, noise, repeats: np.full(len(curve), noise / np.sqrt(repeats))
        ),
        "That is the variance. We want the standard deviation.": (
            lambda curve, noise, repeats: curve**2 + noise**2 / repeats
        ),
    },
)
def std_of_average(curve_std: np.ndarray, noise: float, repeats: int) -> np.ndarray:
    """Return, at each load, the standard deviation of the average of `repeats` new measurements."""
    return np.sqrt(curve_std**2 + noise**2 / repeats)


@exercise(
    draw=lambda r, n: (distinct(r, n), distinct(r, n)),
    edges=[
        (np.array([1.0, 2]), np.array([0.5, 6])),
        (np.array([1.0, 2]), np.array([0.5, 3])),
        (np.array([2.0, 2]), np.array([1.0, 1])),
    ],
    mistakes={
        "That is where a new measurement is least certain. Much of that may be noise.": (
            lambda curve, noise: np.argmax(curve**2 + noise**2)
        ),
        "That is where the curve is least certain. But a noisy measurement removes little.": (
            lambda curve, noise: np.argmax(curve)
        ),
        "That is where the noise is lowest. The curve may be almost certain there already.": (
            lambda curve, noise: np.argmin(noise)
        ),
        "That is where the weight is largest. The variance removed is weight times covariance.": (
            lambda curve, noise: np.argmax(curve**2 / (curve**2 + noise**2))
        ),
    },
)
def best_load(curve_std: np.ndarray, noise: np.ndarray) -> int:
    """Return the index of the load whose curve variance falls most if we measure there once.

    Both arrays hold a standard deviation for each load. In a tie, return the first index.
    """
    variance = curve_std**2
    weight = variance / (variance + noise**2)
    return int(np.argmax(weight * variance))
