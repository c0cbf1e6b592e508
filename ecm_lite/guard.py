"""The guard: a query is Not trusted if nothing like it happened in rehearsal.

An assessor can only guess outside what it was trained on. So the guard measures, in several views,
how new a query is to the training rows, and how new each rehearsed row was to its base. It stops a
query that is clearly newer, in any view, than nearly all of those.
"""

from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from ecm_lite.inputs.encoding import Encoded
from ecm_lite.inputs.noise import ENOUGH_ROWS, usual_spread
from ecm_lite.inputs.table import Standardiser, Table, own_columns
from ecm_lite.labels import NOT_TRUSTED
from ecm_lite.meta_features import Neighbourhood
from ecm_lite.neighbours import NeighbourSearch
from ecm_lite.newness import Gap, Surprise, find_relations
from ecm_lite.rehearsal import Rehearsal

# These values were chosen on simulated data and the tuning sets.
NEARLY_ALL, MARGIN = 0.99, 1.3  # a limit is a little above what nearly all rehearsed rows reached
DISTANCE_SHARE = 0.97  # in place of NEARLY_ALL, since a few remote rows would stretch the reach
SHIFTED_SHARE = 0.95  # a projection cut hides a fifth of the rows, and so needs no margin
ROUTINE_SHARE, ROUTINE_ROWS = 0.01, 10  # new values are routine if they came more often
MAX_SPREADS = 4  # a more extreme value is left to the column view
MINOR_WEIGHT = 0.1  # a column with a smaller weight is no real part of a relation
TINY = 1e-6  # the least that a limit can be, so that a ratio is finite

FACTS: dict[str, Any] = {  # the views in which a cell is either known or new
    "blank": partial(Surprise, least_rows=ENOUGH_ROWS),
    "sign": partial(Surprise, least_rows=ENOUGH_ROWS),
    "value": Surprise,
    "fraction": Surprise,
    "pattern": Surprise,
}
GAPS: dict[str, Any] = {"column": Gap, "relation": partial(Gap, least=0.01), "prediction": Gap}
Views = dict[str, np.ndarray]  # for each view, a table with a row for each query


class Inspection(NamedTuple):
    """What the guard finds in some queries."""

    excess: np.ndarray  # the largest ratio to a limit, less 1. Above 0, the query is stopped
    view: np.ndarray  # the first view that stops it, or ""
    at_fault: np.ndarray  # for each of its cells, whether a view objects to it

    @classmethod
    def of(cls, ratios: Views, at_fault: np.ndarray) -> Self:
        largest = np.column_stack([table.max(axis=1, initial=0) for table in ratios.values()])
        first = np.take(list(ratios), (largest > 1).argmax(axis=1))
        return cls(largest.max(axis=1) - 1, np.where((largest > 1).any(1), first, ""), at_fault)


class GuardScale(Standardiser):
    """Standardise by the median and the usual spread, which a few wild rows cannot stretch."""

    def __init__(self, rows: Table) -> None:
        self.encoder, self.far = rows.standardiser.encoder, rows.standardiser.far
        self.centres = np.nanmedian(rows.encoded.numbers, axis=0)
        self.spreads = np.array([usual_spread(column) for column in rows.encoded.numbers.T])
        self.spreads[self.spreads == 0] = np.inf  # a constant column adds nothing to a distance

    def points(self, rows: Encoded) -> np.ndarray:
        """Place rows for the distance view."""
        return own_columns(self.transform(rows)).clip(-MAX_SPREADS, MAX_SPREADS)

    def unexplained(self, numbers: np.ndarray, relations: np.ndarray) -> np.ndarray:
        """Give what each relation leaves unexplained, or NaN where it needs a blank cell."""
        needs_a_blank = np.isnan(numbers) @ (np.abs(relations.T) > MINOR_WEIGHT)
        return np.where(needs_a_blank, np.nan, self.scaled(numbers) @ relations.T)


class Remoteness:
    """The distance view: the Euclidean distance to the third nearest of some points."""

    def __init__(self, points: np.ndarray) -> None:
        self.search = NeighbourSearch(points, k=min(ENOUGH_ROWS, len(points)))

    def of(self, queries: np.ndarray) -> np.ndarray:
        return self.search.find(queries)[0][:, -1].round(5)


class Known:
    """What some rows showed, in each column of each view."""

    def __init__(self, views: Views, rows: np.ndarray) -> None:
        self.measures = {
            view: [make(column[~np.isnan(column)]) for column in views[view][rows].T]
            for view, make in (FACTS | GAPS).items()
        }

    def newness(self, views: Views, rows: Any = slice(None)) -> Views:
        found = {}
        for view, measures in self.measures.items():
            asked = views[view][rows]
            sizes = [each.of(column) for each, column in zip(measures, asked.T, strict=True)]
            found[view] = np.where(np.isnan(asked), 0, np.reshape(sizes, asked.T.shape).T)
        # A sparse table often changes a constant column. That must not excuse other new values.
        is_constant = np.array([len(each.values) == 1 for each in self.measures["value"]])
        return found | {
            "value": found["value"] * ~is_constant,
            "constant": found["value"] * is_constant,
        }


class Guard:
    """Learn from the rehearsal what is routine, and stop the queries that are not."""

    def fit(self, rows: Table, records: Rehearsal, has_weighted_distance: bool) -> Self:
        """Find the limit of each view."""
        self.scale, originals = GuardScale(rows), np.flatnonzero(~rows.is_copy)
        scaled = self.scale.scaled(self._numbers(rows.encoded)[originals])
        self.relations = find_relations(scaled[(np.abs(scaled) < 2 * MAX_SPREADS).all(axis=1)])
        row, predictions = np.searchsorted(rows.position, records.row), np.full(len(rows), np.nan)
        predictions[row[records.is_ordinary]] = records.near.prediction[records.is_ordinary]
        views, points = self._views(rows.encoded, predictions), self.scale.points(rows.encoded)
        self.known, self.remoteness = Known(views, originals), Remoteness(points[originals])

        found, distances, n_measured = [], np.empty(len(row)), 0
        for cut, (base, validation) in enumerate(records.cuts):
            base, is_its = base[~rows.is_copy[base]], records.cut == cut
            distances[is_its] = Remoteness(points[base]).of(points[row[is_its]])
            # One ordinary turn for each row is enough.
            if records.is_ordinary[is_its].all() and n_measured < len(originals):
                found.append(Known(views, base).newness(views, validation))
                n_measured += len(validation)
        self._set_limits({view: np.vstack([each[view] for each in found]) for view in found[0]})
        self.reach = _reach(distances, records, DISTANCE_SHARE)
        self.weighted_reach = np.inf
        if has_weighted_distance:
            self.weighted_reach = _reach(records.near.distances[:, 1], records, NEARLY_ALL)
        return self

    def _set_limits(self, rehearsed: Views) -> None:
        """Give no limit to a column whose new values were routine, and one limit to the others."""
        often = np.clip(ROUTINE_SHARE * len(rehearsed["value"]), ENOUGH_ROWS, ROUTINE_ROWS)
        is_routine = {view: np.count_nonzero(rehearsed[view], axis=0) > often for view in FACTS}
        is_routine["fraction"] |= is_routine["value"]
        self.limits = {}
        for view, sizes in rehearsed.items():
            newest = np.where(is_routine.get(view, False), 0, sizes).max(axis=1, initial=0)
            usual = max(np.quantile(newest, NEARLY_ALL, method="lower"), view in GAPS, TINY)
            self.limits[view] = np.where(is_routine.get(view, False), np.inf, MARGIN * usual)

    def inspect(self, queries: Encoded, near: Neighbourhood) -> Inspection:
        """Divide each query's newness by the limit, in every view."""
        newness = self.known.newness(self._views(queries, near.prediction))
        ratios = {view: newness[view] / self.limits[view] for view in newness}
        ratios["distance"] = self.remoteness.of(self.scale.points(queries))[:, None] / self.reach
        ratios["weighted"] = near.distances[:, [1]] / self.weighted_reach  # k can be 2

        encoder = self.scale.encoder
        is_new = np.max([ratios[view] for view in [*FACTS, "constant"] if view != "pattern"], 0) > 1
        is_new |= (ratios["pattern"] > 1) & np.isnan(np.c_[queries.numbers, queries.codes])
        at_fault = is_new[:, np.argsort(encoder.measured + encoder.text)]
        at_fault[:, encoder.measured] |= ratios["column"] > 1
        partners = (ratios["relation"] > 1) @ (np.abs(self.relations) > MINOR_WEIGHT)
        partners[at_fault.any(axis=1)] = False  # one wild cell breaks many relations
        at_fault[:, encoder.measured] |= partners
        return Inspection.of(ratios, at_fault)

    def _numbers(self, rows: Encoded) -> np.ndarray:
        """Give the numbers, with every date as the usual one: a new date is always routine."""
        is_date = np.isin(self.scale.encoder.measured, list(self.scale.encoder.horizons))
        return np.where(is_date & ~np.isnan(rows.numbers), self.scale.centres, rows.numbers)

    def _views(self, rows: Encoded, predictions: np.ndarray) -> Views:
        numbers = self._numbers(rows)
        cells = np.c_[numbers, rows.codes]
        is_blank = np.isnan(cells)
        with np.errstate(over="ignore"):  # single precision, so that rounding makes no new value
            values = np.where(cells == cells.round(), cells, cells.astype(np.float32))
        return {
            "blank": is_blank,
            "sign": np.where(is_blank, np.nan, cells < 0),
            "value": values,
            "fraction": np.where(is_blank, np.nan, values != values.round()),
            "pattern": is_blank @ np.random.default_rng(0).integers(2**40, size=(len(cells.T), 1)),
            "column": numbers,
            "relation": self.scale.unexplained(numbers, self.relations),
            "prediction": predictions[:, None],
        }


def _reach(distances: np.ndarray, records: Rehearsal, share: float) -> float:
    """Set the limit of a distance. The projection cuts rehearsed larger ones on purpose."""
    ordinary = np.quantile(distances[records.is_ordinary], share, method="lower")
    furthest = pd.Series(distances).groupby(records.row).max()
    return max(MARGIN * ordinary, np.quantile(furthest, SHIFTED_SHARE, method="lower"), TINY)


def apply_guard(
    levels: np.ndarray, risk: np.ndarray, excess: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Make the queries that the guard stops Not trusted, and raise their risk.

    A strange query may still have an ordinary error. So its risk is at most doubled.

    Parameters
    ----------
    levels, risk : ndarray
        The assessor's answers.
    excess : ndarray
        From `Guard.inspect`: above 0 for a query that is stopped.

    Returns
    -------
    levels, risk : ndarray

    Examples
    --------
    >>> apply_guard(np.array([0, 0]), np.array([2.0, 2.0]), excess=np.array([-1.0, 0.5]))
    (array([0, 2]), array([2., 3.]))
    """
    return np.where(excess > 0, NOT_TRUSTED, levels), risk * (1 + excess.clip(0, 1))
