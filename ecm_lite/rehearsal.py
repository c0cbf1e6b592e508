"""Rehearse on each cut: fit on the base, predict the rest, and record what happened."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.parallel import Parallel, delayed
from tqdm.auto import tqdm

from ecm_lite.challengers import Challengers
from ecm_lite.distances import Pairwise, fit_distance
from ecm_lite.inputs import predict_flat, take, take_params
from ecm_lite.meta_features import Neighbourhood
from ecm_lite.neighbours import DECIMALS, NeighbourSearch
from ecm_lite.splitters import Cut


@dataclass(frozen=True)
class Rows:
    """Rows in two forms: as the regressor takes them, and standardised for measuring."""

    X: Any
    standardised: np.ndarray

    @property
    def features(self) -> np.ndarray:
        """The standardised features, less the last column, which only marks unseen values."""
        return self.standardised[:, :-1]

    def __getitem__(self, positions: np.ndarray) -> "Rows":
        return Rows(take(self.X, positions), self.standardised[positions])


class FittedBase:
    """A regressor fitted on some rows, which remembers those rows as possible neighbours."""

    def __init__(
        self,
        estimator: Any,
        rows: Rows,
        y: np.ndarray,
        fit_params: dict[str, Any],
        *,
        k: int,
        distance: str | Pairwise,
        challengers: Sequence[Any],
    ) -> None:
        self.regressor = clone(estimator).fit(rows.X, y, **fit_params)
        self.targets, self.fitted = y.copy(), predict_flat(self.regressor, rows.X)
        self.distance = fit_distance(distance, self.regressor, rows.X)
        points = self.distance.points(rows.X, rows.standardised)
        self.search = NeighbourSearch(points, k, self.distance.pairwise)
        self.plain_search = NearestNeighbors(n_neighbors=1).fit(rows.standardised)
        self.challengers = Challengers(challengers, rows.features, y)

    def look_around(self, queries: Rows) -> tuple[Neighbourhood, np.ndarray]:
        """Predict for the queries, and return their neighbourhood and its row positions."""
        prediction = predict_flat(self.regressor, queries.X)
        lengths, found = self.search.find(self.distance.points(queries.X, queries.standardised))
        near = Neighbourhood(
            prediction=prediction.astype(float),
            distances=self.distance.from_ruler(lengths),
            targets=self.targets[found].astype(float),
            fitted=self.fitted[found].astype(float),
            query=queries.features,
            challengers=self.challengers.predict(queries.features),
        )
        return near, found

    def remoteness(self, queries: Rows) -> np.ndarray:
        """Measure the Euclidean distance to the nearest row, which no weight or kernel hides."""
        return self.plain_search.kneighbors(queries.standardised)[0][:, 0].round(DECIMALS - 4)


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
        Its Euclidean distance to the nearest base row, on standardised features.
    row, cut, splitter : ndarray of int
        Its position in the training set, its cut, and which splitter made that cut.
    """

    near: Neighbourhood
    errors: np.ndarray
    remoteness: np.ndarray
    row: np.ndarray
    cut: np.ndarray
    splitter: np.ndarray


def rehearse(
    fit_base: Callable[[Rows, np.ndarray, dict[str, Any]], FittedBase],
    rows: Rows,
    y: np.ndarray,
    fit_params: dict[str, Any],
    cuts_by_splitter: list[list[Cut]],
    n_jobs: int | None = None,
    progress: bool = False,
) -> Rehearsal:
    """Run every cut and pool the records."""

    def run(base: np.ndarray, validation: np.ndarray) -> tuple[Neighbourhood, np.ndarray]:
        fitted = fit_base(rows[base], y[base], take_params(fit_params, base, len(y)))
        queries = rows[validation]
        return fitted.look_around(queries)[0], fitted.remoteness(queries)

    cuts = [cut for each in cuts_by_splitter for cut in each]
    running = Parallel(n_jobs=n_jobs, return_as="generator")(delayed(run)(*cut) for cut in cuts)
    nears, remoteness = zip(
        *tqdm(running, "Rehearsing", len(cuts), unit="cut", disable=not progress), strict=True
    )
    names = [each.name for each in fields(Neighbourhood)]
    near = replace(nears[0], **{n: np.concatenate([getattr(e, n) for e in nears]) for n in names})
    row = np.concatenate([validation for _, validation in cuts])
    cut = np.repeat(range(len(cuts)), [len(validation) for _, validation in cuts])
    splitter = np.repeat(range(len(cuts_by_splitter)), [len(each) for each in cuts_by_splitter])
    errors = np.abs(near.prediction - y[row])
    return Rehearsal(near, errors, np.concatenate(remoteness), row, cut, splitter[cut])
