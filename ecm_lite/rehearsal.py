"""Rehearse on each cut: fit on the base, predict the rest, and record what happened."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.parallel import Parallel, delayed
from tqdm.auto import tqdm

from ecm_lite.distances import ENOUGH_ROWS, Pairwise, fit_distance
from ecm_lite.labels import rounding_noise
from ecm_lite.meta_features import Neighbourhood
from ecm_lite.neighbours import NeighbourSearch
from ecm_lite.rows import Rows
from ecm_lite.splitters import Cut


class TrainedModel:
    """A regressor fitted on some rows, which remembers those rows as possible neighbours."""

    def __init__(
        self, rows: Rows, regressor: Any, k: int, distance: str | Pairwise, challengers: Any
    ) -> None:
        self.regressor = regressor.trained_on(rows)
        self.targets, self.predictions = rows.y, self.regressor.predict(rows.X)
        self.distance = fit_distance(distance, self.regressor, rows.X)
        points = self.distance.points(rows.X, rows.standardised)
        self.search = NeighbourSearch(points, k, self.distance.pairwise)
        self.plain_search = NeighbourSearch(rows.robust, min(ENOUGH_ROWS, len(rows.y)))
        self.challengers = challengers.trained_on(rows)

    def describe(self, queries: Rows) -> tuple[Neighbourhood, np.ndarray]:
        """Predict for the queries, and return their neighbourhood and its row positions."""
        prediction = self.regressor.predict(queries.X)
        lengths, found = self.search.find(self.distance.points(queries.X, queries.standardised))
        near = Neighbourhood(
            prediction=prediction.astype(float),
            distances=self.distance.from_ruler(lengths),
            targets=self.targets[found].astype(float),
            fitted=self.predictions[found].astype(float),
            query=queries.features,
            **self.challengers.opinions(queries),
        )
        return near, found

    def remoteness(self, queries: Rows) -> np.ndarray:
        """Measure the plain distance to the third nearest row, which no weight or kernel hides."""
        return self.plain_search.find(queries.robust)[0][:, -1].round(5)


@dataclass(frozen=True)
class Rehearsal:
    """One record for each validation row of each cut. Neither k nor the cut-offs change it.

    Attributes
    ----------
    near : Neighbourhood
        Each record's neighbours in its own base, at the largest k kept.
    errors : ndarray
        Its absolute error.
    remoteness : ndarray
        Its distance to the third nearest base row, on the guard's scale.
    row, cut, splitter : ndarray of int
        Its position in the training set, its cut, and which splitter made that cut.
    noise : float
        Errors that differ by less than this differ only by rounding.
    """

    near: Neighbourhood
    errors: np.ndarray
    remoteness: np.ndarray
    row: np.ndarray
    cut: np.ndarray
    splitter: np.ndarray
    noise: float

    def reach(self) -> float:
        """Go a third further than 95% of the rows ever were from their base."""
        furthest = pd.Series(self.remoteness).groupby(self.row).max()
        return 4 / 3 * float(furthest.quantile(0.95, interpolation="lower"))


def rehearse(
    train: Callable[[Rows], TrainedModel],
    rows: Rows,
    cuts_by_splitter: list[list[Cut]],
    n_jobs: int | None = None,
    progress: bool = False,
) -> Rehearsal:
    """Run every cut and pool the records."""

    def run(base: np.ndarray, validation: np.ndarray) -> tuple[Neighbourhood, np.ndarray, Any]:
        model, queries = train(rows[base]), rows[validation]
        return model.describe(queries)[0], model.remoteness(queries), model.predictions.dtype

    cuts = [cut for each in cuts_by_splitter for cut in each]
    running = Parallel(n_jobs=n_jobs, return_as="generator")(delayed(run)(*cut) for cut in cuts)
    shown = tqdm(running, "Rehearsing", len(cuts), unit="cut", disable=not progress)
    nears, remoteness, types = zip(*shown, strict=True)
    row = np.concatenate([validation for _, validation in cuts])
    cut = np.repeat(range(len(cuts)), [len(validation) for _, validation in cuts])
    splitter = np.repeat(range(len(cuts_by_splitter)), [len(e) for e in cuts_by_splitter])[cut]
    remote = np.concatenate(remoteness)
    # The easiest splitter comes first, so that the order in which they were listed cannot matter.
    order = np.argsort(pd.Series(remote).groupby(splitter).transform("mean").array, kind="stable")
    pooled = {key: np.concatenate([vars(e)[key] for e in nears])[order] for key in vars(nears[0])}
    remote, row, cut, splitter = (each[order] for each in (remote, row, cut, splitter))
    near, noise = Neighbourhood(**pooled), rounding_noise(rows.y, types[0])
    return Rehearsal(near, np.abs(near.prediction - rows.y[row]), remote, row, cut, splitter, noise)
