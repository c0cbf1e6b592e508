"""The guard: a query unlike anything in training is Not trusted, whatever the assessor says.

An assessor can only guess outside what it was trained on. One distance cannot notice every kind
of strange query, so the guard has several views. Each divides a gap by its limit, and a ratio
above 1 stops the query. A training row may be a mistake, so no view relies on a single row.
"""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.linear_model import orthogonal_mp

from ecm_lite.inputs.encoding import Encoded
from ecm_lite.inputs.noise import ENOUGH_ROWS, differ, usual_spread
from ecm_lite.inputs.table import Standardiser, Table, own_columns
from ecm_lite.labels import NOT_TRUSTED
from ecm_lite.meta_features import Neighbourhood
from ecm_lite.neighbours import NeighbourSearch
from ecm_lite.rehearsal import Rehearsal
from ecm_lite.splitters import Cut

# The limits. Their values were chosen on simulated data and the tuning sets.
TINY = 1e-6  # the least that a limit can be, so that a ratio is finite
# The distance view, and the weighted view
MAX_SPREADS = 4  # a more extreme value is left to the column view, and cannot stretch the reach
REACH_ROWS = 4000  # more rows would add only time
REACH_SHARE = 0.95  # the most remote rehearsed rows may be mistakes
REACH_MARGIN = 4 / 3  # an ordinary new row may be a little further than those
WEIGHTED_SHARE = 0.99  # the regressor's own distance has a longer tail
WEIGHTED_MARGIN = 5 / 3
# The column view
WILD_ONE_IN = 100  # one row in a hundred may be a mistake, at each end
OUTER_PARTS = 5  # the width of a column's outer fifth shows how far it is likely to go on
WIDTH_MARGIN = 2  # a gap may be this many such widths
SHARP_END = 0.5  # an end that is this much narrower than the other is a bound, such as zero
LONG_TAIL = 1.5  # a tail is long if it is this much wider than the middle of the column
TAIL_SHARE, TAIL_MARGIN = 0.95, 3  # long tails get three times the room that most rows need
CLUSTER_ONE_IN = 50  # a cluster has at least one row in fifty; fewer are a tail
# The relation view
RELATION_ROWS = 2000  # more rows would add only time
LEAST_VARYING_ROWS = 20  # a column that is nearly always at its median can be matched by chance
ROWS_PER_PARTNER, MAX_PARTNERS = 20, 10  # more partners would fit noise
STRONG_RELATION = 0.75  # it leaves less than this share of the column's standard deviation
MINOR_WEIGHT = 0.1  # a column with a smaller weight is no real part of a relation
LEAST_RESIDUAL = 0.01  # in spreads: even an exact relation allows for rounded values
# The rare view
RARE_MARGIN = 2  # a row may have twice the rare cells that all but the wildest rows have
NEW_CATEGORY_RATIO = 2  # any ratio above 1 stops the query

Reason = tuple[str, list[int]] | None  # a view and its columns, for a query that is stopped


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


class Remoteness:
    """The distance view: the Euclidean distance to the third nearest of some points."""

    def __init__(self, points: np.ndarray) -> None:
        self.search = NeighbourSearch(points, k=min(ENOUGH_ROWS, len(points)))

    def of(self, queries: np.ndarray) -> np.ndarray:
        """Return one distance for each query."""
        distances, _ = self.search.find(queries)
        return distances[:, -1].round(5)


def rehearsed_reach(points: np.ndarray, cuts: Sequence[Cut]) -> float:
    """Find the distance view's limit, from how remote the validation rows were from their bases."""
    validated = np.unique(np.concatenate([validation for _, validation in cuts]))
    is_measured = np.zeros(len(points), dtype=bool)
    is_measured[np.random.default_rng(0).permutation(validated)[:REACH_ROWS]] = True
    remoteness, rows = [], []
    for base, validation in cuts:
        measured = np.asarray(validation)[is_measured[validation]]
        if len(measured):
            remoteness.append(Remoteness(points[base]).of(points[measured]))
            rows.append(measured)
    usual = _furthest_of_most(np.concatenate(remoteness), np.concatenate(rows), REACH_SHARE)
    return REACH_MARGIN * usual


def _furthest_of_most(distances: np.ndarray, row: np.ndarray, share: float) -> float:
    """Take each row's largest distance in rehearsal, and return a quantile of those."""
    furthest = pd.Series(distances).groupby(row).max()
    return float(furthest.quantile(share, interpolation="lower"))


class ColumnView:
    """In each column alone, the gap to the third nearest training value.

    Examples
    --------
    >>> view = ColumnView(np.arange(101.0).reshape(-1, 1))
    >>> view.limits, view.ratios(np.array([[50.0], [170]]))[:, 0].round(2)
    (array([34.]), array([0.03, 2.12]))
    """

    def __init__(self, numbers: np.ndarray, least: Any = 0) -> None:
        known = [column[~np.isnan(column)] for column in numbers.T]
        self.values = [np.sort(column) if len(column) else np.zeros(1) for column in known]
        side_widths = np.reshape([_outer_widths(column) for column in self.values], (-1, 2)).T
        widths = side_widths.max(axis=0)
        self.limits = WIDTH_MARGIN * np.maximum(widths, least)
        self.limits[self.limits == 0] = np.inf  # the view of rare values sees to these
        # A skewed column ends sharply on one side. Beyond that end, its own narrow limit applies.
        is_sharp = side_widths < SHARP_END * widths
        self.end_limits = np.where(is_sharp, WIDTH_MARGIN * np.maximum(side_widths, least), np.inf)
        # Long-tailed and mostly-zero columns put extremes in ordinary rows. Their limits grow.
        middle = [1 / OUTER_PARTS, 1 - 1 / OUTER_PARTS]
        middles = np.array([np.ptp(np.quantile(column, middle)) for column in self.values])
        has_clusters = np.array([_inner_gap(column) for column in self.values]) > self.limits
        is_long_tailed = (widths > LONG_TAIL * middles) & ~has_clusters
        needs = self.ratios(numbers, nth=ENOUGH_ROWS + 1)  # a training row is its own nearest
        worst = needs[:, is_long_tailed].max(axis=1, initial=0)
        self.limits[is_long_tailed] *= max(1, TAIL_MARGIN * np.quantile(worst, TAIL_SHARE))

    def ratios(self, numbers: np.ndarray, nth: int = ENOUGH_ROWS) -> np.ndarray:
        """Divide each cell's gap by its column's limit. A blank has no gap."""
        gaps, limits = np.zeros(numbers.shape), np.tile(self.limits, (len(numbers), 1))
        for column, values in enumerate(self.values):
            padded = np.pad(values, nth, constant_values=(-np.inf, np.inf))
            around = np.searchsorted(values, numbers[:, column])[:, None] + np.arange(2 * nth)
            nearest_first = np.sort(np.abs(padded[around] - numbers[:, [column]]))
            gaps[:, column] = nearest_first[:, min(nth, len(values)) - 1]
            beyond_ends = numbers[:, column] < values[0], numbers[:, column] > values[-1]
            for is_beyond, end_limit in zip(beyond_ends, self.end_limits[:, column], strict=True):
                limits[is_beyond, column] = min(end_limit, self.limits[column])
        return np.nan_to_num(gaps) / limits


def _outer_widths(values: np.ndarray) -> np.ndarray:
    """Measure each outer fifth of sorted values, less its wildest 1% and its largest gap."""
    if usual_spread(values) == 0:
        return np.zeros(2)
    n_wild = max(len(values) // WILD_ONE_IN, ENOUGH_ROWS - 1)
    n_outer = len(values) // OUTER_PARTS + 1
    fifths = values[n_wild:n_outer], values[::-1][n_wild:n_outer]
    steps = [np.abs(np.diff(fifth)) for fifth in fifths]
    widths = [each.sum() - each.max(initial=0) for each in steps]
    # Counts and flags, or few rows, can leave no width at all.
    return np.maximum(widths, min(np.median(np.diff(np.unique(values))), usual_spread(values)))


def _inner_gap(values: np.ndarray) -> float:
    """Find the largest gap in sorted values that has a cluster on each side."""
    n_outer = max(len(values) // CLUSTER_ONE_IN, ENOUGH_ROWS) - 1
    return np.diff(values[n_outer:-n_outer]).max(initial=0)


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
    varying = np.flatnonzero(often_varies & (lengths > TINY))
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


class Guard:
    """Look at queries through every view. Its limits come from the training rows and their cuts."""

    def fit(self, rows: Table, records: Rehearsal, has_weighted_distance: bool) -> Self:
        """Find the limit of each view."""
        self.scale = GuardScale(rows)
        points = self.scale.points(rows.encoded)
        self.remoteness = Remoteness(points)
        self.reach = max(rehearsed_reach(points, records.cuts), TINY)
        self.weighted_reach = np.inf
        if has_weighted_distance:
            usual = _furthest_of_most(_to_second(records.near), records.row, WEIGHTED_SHARE)
            self.weighted_reach = max(WEIGHTED_MARGIN * usual, TINY)

        # In a sparse table, ordinary rows hold a few rare values.
        counts = np.sort(self._rare_cells(rows.encoded).sum(axis=2))
        n_wild = min(max(len(rows) // WILD_ONE_IN + 1, ENOUGH_ROWS), len(rows))
        self.allowed = RARE_MARGIN * counts[:, -n_wild]
        numbers = rows.encoded.numbers
        self.columns = ColumnView(numbers)
        is_constant = np.isinf(self.columns.limits)
        if self.allowed[0] > 0 and not is_constant.all():  # then their size must have a limit
            self.columns.limits[is_constant] = np.median(self.columns.limits[~is_constant])

        is_ordinary = (self.columns.ratios(numbers) <= 1).all(axis=1)
        self.relations = find_relations(self.scale.scaled(numbers[is_ordinary]))
        self.residuals = ColumnView(self._unexplained(numbers), least=LEAST_RESIDUAL)
        return self

    def inspect(self, queries: Encoded, near: Neighbourhood) -> tuple[np.ndarray, list[Reason]]:
        """Give each query's largest ratio less 1, which stops it if above 0, and the reason."""
        rare_cells = self._rare_cells(queries)
        rare = rare_cells.sum(axis=2).T / (self.allowed + 0.5)  # halfway to the next count
        has_new_category = (queries.support[:, self.scale.encoder.text] == 0).any(axis=1)
        views = {
            "rare": np.column_stack([rare, NEW_CATEGORY_RATIO * has_new_category]),
            "column": self.columns.ratios(queries.numbers),
            "relation": self.residuals.ratios(self._unexplained(queries.numbers)),
            "distance": self.remoteness.of(self.scale.points(queries))[:, None] / self.reach,
            "weighted": _to_second(near)[:, None] / self.weighted_reach,
        }
        excess = np.hstack(list(views.values())).max(axis=1) - 1
        return excess, self._reasons(views, rare_cells)

    def _reasons(self, views: dict[str, np.ndarray], rare_cells: np.ndarray) -> list[Reason]:
        """Name the first view that stops each query, and the positions of the columns at fault."""
        measured = np.array(self.scale.encoder.measured)
        reasons: list[Reason] = [None] * len(views["rare"])
        for view, ratios in reversed(views.items()):
            for i in np.flatnonzero((ratios > 1).any(axis=1)):
                columns: np.ndarray = np.empty(0)
                if view == "rare":
                    columns = np.flatnonzero(rare_cells[:, i].any(axis=0))
                elif view == "column":
                    columns = measured[ratios[i] > 1]
                elif view == "relation":
                    columns = measured[np.abs(self.relations[ratios[i].argmax()]) > MINOR_WEIGHT]
                reasons[i] = view, columns.tolist()
        return reasons

    def _rare_cells(self, rows: Encoded) -> np.ndarray:
        """Mark the changed constants, the rare blanks and the rare categories: three tables."""
        encoder = self.scale.encoder
        numbers, _, support = rows
        rare = np.zeros((3, *support.shape), dtype=bool)
        was_constant = np.isinf(self.scale.spreads)
        rare[0][:, encoder.measured] = was_constant & differ(numbers, self.scale.centres)
        rare[1][:, encoder.measured] = support[:, encoder.measured] < ENOUGH_ROWS
        rare[2][:, encoder.text] = support[:, encoder.text] < ENOUGH_ROWS
        return rare

    def _unexplained(self, numbers: np.ndarray) -> np.ndarray:
        """Give what each relation leaves unexplained, or NaN where it needs a blank cell."""
        needs_a_blank = np.isnan(numbers) @ (np.abs(self.relations.T) > MINOR_WEIGHT)
        return np.where(needs_a_blank, np.nan, self.scale.scaled(numbers) @ self.relations.T)


def _to_second(near: Neighbourhood) -> np.ndarray:
    """The weighted view: the regressor's own distance to the second neighbour. k can be 2."""
    return near.distances[:, 1]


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
