"""Rehearse on each cut: fit on the base, predict the rest, and record what happened."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils.parallel import Parallel, delayed
from tqdm.auto import tqdm

from ecm_lite.distances import Distance, Pairwise, distance_for_table, fit_distance
from ecm_lite.inputs import checks
from ecm_lite.inputs.noise import rounding_noise
from ecm_lite.inputs.regressors import fit_copy, naming_the_cut, predict
from ecm_lite.inputs.table import Table
from ecm_lite.meta_features import Neighbourhood
from ecm_lite.neighbours import NeighbourSearch
from ecm_lite.splitters import Cut, shift_of_splitter

MAX_RECORDS = 20_000  # more would teach the assessor little, and each needs a neighbour search


@dataclass
class TrainedModel:
    """A regressor that was fitted on a base, and keeps the base's rows as possible neighbours."""

    regressor: Any
    targets: np.ndarray
    predictions: np.ndarray
    distance: Distance
    search: NeighbourSearch

    def describe(self, queries: Table, k: int) -> tuple[Neighbourhood, np.ndarray]:
        """Predict for queries, and return their neighbourhood and the neighbours' positions."""
        prediction = predict(self.regressor, queries.X)
        lengths, found = self.search.find(self.distance.points(queries), k)
        near = Neighbourhood(
            prediction=prediction.astype(float),
            distances=self.distance.from_euclidean(lengths),
            targets=self.targets[found].astype(float),
            fitted=self.predictions[found].astype(float),
            query=queries.features,
        )
        return near, found


@dataclass
class Learner:
    """What is fitted on each base: a regressor, and a search for up to `most_neighbours` rows."""

    regressor: Any
    distance: str | Pairwise = "auto"
    most_neighbours: int = 30

    def fit(self, base: Table) -> TrainedModel:
        """Fit a fresh copy of the regressor. The distance may depend on what it learnt."""
        regressor = fit_copy(self.regressor, base.X, base.y, base.arguments)
        predictions = predict(regressor, base.X)
        distance = fit_distance(distance_for_table(self.distance, base), regressor, base.X)
        points, originals = distance.points(base), np.flatnonzero(~base.is_copy)
        search = NeighbourSearch(points, self.most_neighbours, distance.pairwise, among=originals)
        return TrainedModel(regressor, base.y, predictions, distance, search)


@dataclass(frozen=True)
class Rehearsal:
    """One record for each validation row of each cut. Neither k nor the cut-offs change it.

    A large table gives a random sample of up to 20,000 such records.

    Attributes
    ----------
    near : Neighbourhood
        Each record's neighbours in its own base, at the largest k kept.
    errors : ndarray
        Its absolute error.
    row, cut, splitter : ndarray of int
        Its position in the training set, its cut, and which splitter made that cut.
    is_ordinary : ndarray of bool
        Whether that splitter shifts the rows the least. By default these are the random cuts,
        or the cuts that go forward in time if there are any.
    noise : float
        Errors that differ by less than this differ only by rounding.
    cuts : sequence of (base, validation)
        The cuts themselves.
    """

    near: Neighbourhood
    errors: np.ndarray
    row: np.ndarray
    cut: np.ndarray
    splitter: np.ndarray
    is_ordinary: np.ndarray
    noise: float
    cuts: Sequence[Cut]

    @property
    def real_errors(self) -> np.ndarray:
        """The errors, with 0 for each that is only rounding."""
        return np.where(self.errors > self.noise, self.errors, 0)


def record_cuts(
    learner: Learner,
    rows: Table,
    cuts: Sequence[Cut],
    made_by: Sequence[int],
    n_jobs: int | None = None,
    progress: bool = False,
) -> Rehearsal:
    """Fit on each cut's base, describe its validation rows, and pool the records."""
    smallest_base = min(int(np.sum(~rows.is_copy[base])) for base, _ in cuts)
    k = min(learner.most_neighbours, smallest_base)

    def run(base: np.ndarray, validation: np.ndarray) -> tuple[Neighbourhood, np.dtype]:
        with naming_the_cut(len(base)):
            known = rows.take(base)
            model = learner.fit(known)
            near, _ = model.describe(rows.take(validation).as_new_to(known), k)
        return near, model.predictions.dtype

    # Random draws go by position. A fixed order of the splitters gives the same draws, in
    # whatever order the user listed them.
    shift = shift_of_splitter(rows, cuts, made_by)
    order = sorted(range(len(cuts)), key=lambda cut: shift[made_by[cut]])
    validations = _sampled([cuts[cut][1] for cut in order])
    jobs = (delayed(run)(cuts[cut][0], part) for cut, part in zip(order, validations, strict=True))
    running = Parallel(n_jobs, return_as="generator")(jobs)
    shown = tqdm(running, "Rehearsing", len(cuts), unit="cut", disable=not progress)
    nears, prediction_types = zip(*shown, strict=True)

    near = Neighbourhood.joined(nears)
    row = np.concatenate(validations)
    cut = np.repeat(order, [len(each) for each in validations])
    splitter = np.asarray(made_by)[cut]
    return Rehearsal(
        near=near,
        errors=np.abs(near.prediction - rows.y[row]),
        row=rows.position[row],
        cut=cut,
        splitter=splitter,
        is_ordinary=splitter == min(shift, key=shift.__getitem__),
        noise=rounding_noise(rows.y, prediction_types[0]),
        cuts=cuts,
    )


def _sampled(validations: list[np.ndarray]) -> list[np.ndarray]:
    """Keep the same share of each validation part, so that all together stay within the limit."""
    share = MAX_RECORDS / sum(len(part) for part in validations)
    if share >= 1:
        return validations
    random = np.random.default_rng(0)
    sizes = [max(int(share * len(part)), 1) for part in validations]
    return [random.choice(*pair, replace=False) for pair in zip(validations, sizes, strict=True)]


def rehearse(
    regressor: Any,
    X: Any,
    y: Any,
    cuts: Sequence[Cut],
    made_by: Sequence[int] | None = None,
    *,
    k: int = 5,
    distance: str | Pairwise = "auto",
    fit_params: dict[str, Any] | None = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Rehearsal:
    """Run this stage alone: check some rows and cuts, and then record the cuts.

    Parameters
    ----------
    regressor, X, y
        An unfitted regressor, and the training rows.
    cuts : sequence of (base, validation)
        Row positions, as a cross-validator's `split` yields them.
    made_by : sequence of int, optional
        The number of the splitter that made each cut.
    k : int, default=5
        How many neighbours to keep.
    distance, fit_params, n_jobs, progress
        As for the estimator.

    Returns
    -------
    Rehearsal

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = np.arange(8.0).reshape(-1, 1), np.array([0, 1, 2, 3, 4, 5, 7, 10])
    >>> rehearse(LinearRegression(), X, y, cuts=[([0, 1, 2, 3, 4, 5], [6, 7])]).errors.round()
    array([1., 3.])
    """
    X, cuts = checks.check_features(X), list(cuts)
    checks.check_cells(X)
    rows = Table.of(X, y=checks.check_target(y, len(X)), arguments=fit_params or {})
    checks.check_cuts(cuts, rows.position)
    checks.check_bases(cuts, rows.is_copy, k)
    made_by = [0] * len(cuts) if made_by is None else made_by
    return record_cuts(Learner(regressor, distance, k), rows, cuts, made_by, n_jobs, progress)
