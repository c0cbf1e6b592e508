"""Rehearse on each cut: fit on the base, predict the rest, and record what happened."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.parallel import Parallel, delayed
from tqdm.auto import tqdm

from ecm_lite.distances import Pairwise, Standardiser, distance_for_table, fit_distance, own_columns
from ecm_lite.guard import GuardScale, Remoteness, usual_spread
from ecm_lite.inputs import checks
from ecm_lite.inputs.regressors import fit_copy, naming_the_cut, predict, take, take_arguments
from ecm_lite.meta_features import Neighbourhood
from ecm_lite.neighbours import NeighbourSearch
from ecm_lite.splitters import Cut


class TrainedModel:
    """A copy of a regressor, fitted on X and y, which keeps those rows as possible neighbours."""

    def __init__(
        self,
        regressor: Any,
        X: Any,
        y: np.ndarray,
        k: int = 5,
        distance: str | Pairwise = "auto",
        challengers: Any = None,
        fit_params: dict[str, Any] | None = None,
        standardiser: Standardiser | None = None,
    ) -> None:
        self.targets = np.ravel(y)
        self.regressor = fit_copy(regressor, X, self.targets, fit_params or {})
        self.predictions = predict(self.regressor, X)
        self.standardiser = standardiser or Standardiser(X)
        distance = distance_for_table(distance, self.standardiser)
        self.distance = fit_distance(distance, self.regressor, X)
        standardised = self.standardiser.transform(X)
        points = self.distance.points(X, standardised)
        self.search = NeighbourSearch(points, k, self.distance.pairwise)
        self.challengers = challengers and challengers.trained_on(own_columns(standardised), y)

    def describe(self, X: Any) -> tuple[Neighbourhood, np.ndarray]:
        """Predict for queries, and return their neighbourhood and the neighbours' positions."""
        prediction = predict(self.regressor, X)
        standardised = self.standardiser.transform(X)
        lengths, found = self.search.find(self.distance.points(X, standardised))
        near = Neighbourhood(
            prediction=prediction.astype(float),
            distances=self.distance.from_euclidean(lengths),
            targets=self.targets[found].astype(float),
            fitted=self.predictions[found].astype(float),
            query=own_columns(standardised),
            challengers=np.empty((len(found), 0)),
            doubts=np.empty((len(found), 0)),
        )
        if self.challengers:
            near = replace(near, **self.challengers.opinions(near.query))
        return near, found


@dataclass(frozen=True)
class Rehearsal:
    """One record for each validation row of each cut. Neither k nor the cut-offs change it.

    Attributes
    ----------
    near : Neighbourhood
        Each record's neighbours in its own base, at the largest k kept.
    errors, remoteness : ndarray
        Its absolute error, and its distance from its base as the guard measures it.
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


def rehearse(
    regressor: Any,
    X: Any,
    y: Any,
    cuts: Sequence[Cut],
    made_by: Sequence[int] | None = None,
    *,
    k: int = 5,
    distance: str | Pairwise = "auto",
    challengers: Any = None,
    fit_params: dict[str, Any] | None = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Rehearsal:
    """Fit a `TrainedModel` on each cut's base, describe its validation rows, and pool the records.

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
    distance, challengers, fit_params, n_jobs, progress
        As the estimator passes them on.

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
    y = checks.check_target(y, len(X))
    checks.check_cuts(cuts, np.arange(len(y)), k)
    # Both scales come from all the rows, so that distances in different cuts can be compared.
    standardiser = Standardiser(X)
    guard_points = GuardScale(X).points(X)

    def run(base: np.ndarray, validation: np.ndarray) -> tuple[Neighbourhood, np.ndarray, Any]:
        arguments = take_arguments(fit_params or {}, base, len(y))
        with naming_the_cut(len(base)):
            model = TrainedModel(
                regressor, take(X, base), y[base], k, distance, challengers, arguments, standardiser
            )
            near, _ = model.describe(take(X, validation))
        remoteness = Remoteness(guard_points[base]).of(guard_points[validation])
        return near, remoteness, model.predictions.dtype

    running = Parallel(n_jobs=n_jobs, return_as="generator")(delayed(run)(*cut) for cut in cuts)
    shown = tqdm(running, "Rehearsing", len(cuts), unit="cut", disable=not progress)
    nears, remoteness, types = zip(*shown, strict=True)

    sizes = [len(validation) for _, validation in cuts]
    records = pd.DataFrame({"row": np.concatenate([validation for _, validation in cuts])})
    records["cut"] = np.repeat(range(len(cuts)), sizes)
    records["splitter"] = 0 if made_by is None else np.repeat(made_by, sizes)
    records["remoteness"] = np.concatenate(remoteness)
    # The assessor samples records by position. So that the order of the splitters cannot matter,
    # the one with the lowest mean remoteness comes first.
    difficulty = records.groupby("splitter")["remoteness"].transform("mean")
    order = np.argsort(difficulty.to_numpy(), kind="stable")
    columns = {name: records[name].to_numpy()[order] for name in records}
    pooled = {name: np.concatenate([vars(near)[name] for near in nears]) for name in vars(nears[0])}
    near = Neighbourhood(**{name: values[order] for name, values in pooled.items()})
    errors = np.abs(near.prediction - y[columns["row"]])
    return Rehearsal(near, errors, noise=rounding_noise(y, types[0]), **columns)


def rounding_noise(y: np.ndarray, prediction_type: Any) -> float:
    """Estimate how large an error can be caused by floating-point rounding alone."""
    float_types = [np.result_type(each, "f4") for each in (y, prediction_type)]
    step = max(float(np.finfo(each).eps) for each in float_types)
    size = abs(float(np.median(y)))
    spread = usual_spread(y) if np.ptp(y) > 0 else size
    return step * size + max(step**0.75, 1e-9) * spread
