"""Exercises for lesson 07."""

import numpy as np

from ecm_lite.course.exercises.checker import exercise

LEVELS = np.array([0, 1, 0, 2, 0, 1, 0, 1, 0])
LABELS = np.array([0, 2, 1, 2, 0, 0, 0, 0, 0])


@exercise(
    cases=[(LEVELS, LABELS)],
    mistakes={
        "That is accuracy. Look only at the rows whose label is above 0.": (
            lambda levels, labels: np.mean(levels == labels)
        ),
        "That is the share of warnings that were right. Select by label, not by level.": (
            lambda levels, labels: np.mean(labels[levels > 0] > 0)
        ),
        "Any warning counts as a catch, even if it is not the same as the label.": (
            lambda levels, labels: np.mean((levels == labels)[labels > 0])
        ),
    },
)
def share_caught(levels: np.ndarray, labels: np.ndarray) -> float:
    """Of the rows with a large error (label 1 or 2), return the share warned (level 1 or 2)."""
    return (levels[labels > 0] > 0).mean()


@exercise(
    cases=[(np.array([0, 1, 0, 1]), np.array([0.1, 0.5, 1.0, 4.0]), 1.0)],
    mistakes={
        "A query exactly at the reach was rehearsed: use > rather than >=.": (
            lambda levels, remoteness, reach: np.where(remoteness >= reach, 2, levels)
        ),
        "Queries within reach keep the assessor's level.": (
            lambda levels, remoteness, reach: np.where(remoteness > reach, 2, 0)
        ),
    },
)
def guard(levels: np.ndarray, remoteness: np.ndarray, reach: float) -> np.ndarray:
    """Return the levels, with 2 for each query whose remoteness exceeds the reach."""
    return np.where(remoteness > reach, 2, levels)
