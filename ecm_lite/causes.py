"""Find what drove a warning: the few values that must be ordinary for the row to be Trusted."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.utils import gen_batches

BATCH_ROWS = 20_000  # the most trials held at once
LEAST_GAIN = 0.05  # a cause lowers the risk by at least this share
# Given some rows, and the values to make ordinary in each: is it then Trusted, and at what risk?
Trial = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


def find_causes(
    trial: Trial, allowed: np.ndarray, given: np.ndarray, n_steps: int
) -> tuple[list[list[int]], np.ndarray]:
    """Make one value after another ordinary, until the row is Trusted.

    Each step takes the value that lowers the risk the most.

    Parameters
    ----------
    trial : callable
        Judges rows again, with some of their values made ordinary.
    allowed, given : ndarray of bool, of shape (n_queries, n_values)
        The values to try, and those that are causes from the start.
    n_steps : int
        How many more causes a row may get.

    Returns
    -------
    causes : list of lists of int
        For each query, the positions of its causes.
    is_enough : ndarray of bool
        Whether it is Trusted without them.
    """
    cited, causes = given.copy(), [np.flatnonzero(row).tolist() for row in given]
    is_enough, risk = np.zeros(len(given), dtype=bool), np.zeros(len(given))
    searching = np.flatnonzero((allowed | given).any(axis=1))
    if len(searching):
        is_enough[searching], risk[searching] = trial(searching, cited[searching])
    for _ in range(n_steps):
        is_open = np.isin(np.arange(len(given)), searching) & ~is_enough
        rows, values = np.nonzero(allowed & ~cited & is_open[:, None])
        if not len(rows):
            break
        trials = pd.DataFrame({"row": rows, "value": values, "cures": False, "risk": 0.0})
        for batch in gen_batches(len(rows), BATCH_ROWS):
            one_more = values[batch, None] == np.arange(given.shape[1])
            answers = trial(rows[batch], cited[rows[batch]] | one_more)
            trials.iloc[batch, 2], trials.iloc[batch, 3] = answers
        best = trials.sort_values(["cures", "risk"], ascending=[False, True]).drop_duplicates("row")
        best = best[best["cures"] | (best["risk"] < (1 - LEAST_GAIN) * risk[best["row"]])]
        for row, value, cures, new_risk in best.itertuples(index=False):
            causes[row].append(value)
            cited[row, value], is_enough[row], risk[row] = True, cures, new_risk
        searching = best["row"].to_numpy()
    return causes, is_enough
