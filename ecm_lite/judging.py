"""Judge a batch of queries, so that a row that cannot be judged spoils no other."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ecm_lite.guard import Guard, Inspection, apply_guard
from ecm_lite.inputs.checks import is_beyond
from ecm_lite.inputs.layout import Layout
from ecm_lite.labels import as_names
from ecm_lite.method import Description, Method

LARGEST = 1e100  # the square of a much larger number is infinite


class Findings(NamedTuple):
    """All that was found out about some queries, on the way to their `verdicts`."""

    described: Description  # with a training row in place of each row that could not be judged
    guard: Inspection
    verdicts: pd.DataFrame


@dataclass
class Judge:
    """Run the method and the guard on cells that are in the training columns, and came from X."""

    layout: Layout
    method: Method
    guard: Guard | None
    X: Any

    def __call__(self, cells: pd.DataFrame) -> Findings:
        typed = self.layout.typed(cells)
        is_lost = typed.isna().to_numpy() & cells.notna().to_numpy()
        is_unreadable = is_lost | is_beyond(typed, LARGEST)
        is_bad = is_unreadable.any(axis=1)
        try:
            found = self._with_stand_ins(typed, is_bad)
        except Exception:
            self._judged(self._stand_in(typed))  # if this fails too, no query is the cause
            # Rows with a value that training never showed are the likely ones. Put them together.
            rows = np.flatnonzero(~is_bad)
            is_unseen = self.layout.standardiser.encoder.encode(typed).support == 0
            rows = rows[np.argsort(is_unseen[rows].any(axis=1), kind="stable")]
            failing = _failing(lambda part: self._judged(typed.iloc[part]), rows)
            is_bad[failing] = True
            found = self._with_stand_ins(typed, is_bad)
        if not is_bad.any():
            return found

        found.verdicts.iloc[is_bad] = [np.nan, "Not trusted", np.nan]
        excess, view, at_fault = found.guard
        view = np.where(is_bad, np.where(is_unreadable.any(axis=1), "unreadable", "refused"), view)
        at_fault = np.where(is_bad[:, None], is_unreadable, at_fault)
        return found._replace(guard=Inspection(np.where(is_bad, np.inf, excess), view, at_fault))

    def _stand_in(self, typed: pd.DataFrame) -> pd.DataFrame:
        """Give a row that the regressor can take. Its answer for it is not used."""
        if self.layout.rows is None:
            return pd.DataFrame(0.0, [0], typed.columns)
        return self.layout.rows.iloc[:1]

    def _with_stand_ins(self, typed: pd.DataFrame, is_bad: np.ndarray) -> Findings:
        if is_bad.any():
            both = pd.concat([typed, self._stand_in(typed)])
            typed = both.iloc[np.where(is_bad, -1, np.arange(len(typed)))].set_axis(typed.index)
        return self._judged(typed)

    def _judged(self, cells: pd.DataFrame) -> Findings:
        queries = self.layout.table(cells, self.X)
        described = self.method.describe(queries)
        levels, risk = self.method.assess(described)
        n = len(cells)
        found = Inspection(np.zeros(n), np.full(n, ""), np.zeros(cells.shape, dtype=bool))
        if self.guard:
            found = self.guard.inspect(queries.encoded, described.near)
        levels, risk = apply_guard(levels, risk, found.excess)
        columns = {"prediction": described.near.prediction, "level": as_names(levels), "risk": risk}
        return Findings(described, found, pd.DataFrame(columns, cells.index))


def _failing(attempt: Callable[[np.ndarray], Any], rows: np.ndarray) -> list[int]:
    """Find the rows on which an attempt fails, by halving."""
    try:
        if len(rows):
            attempt(rows)
    except Exception:
        if len(rows) == 1:
            return rows.tolist()
        return [row for half in np.array_split(rows, 2) for row in _failing(attempt, half)]
    return []
