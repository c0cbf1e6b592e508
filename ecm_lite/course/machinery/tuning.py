"""The sliders for k and the cut-offs of fitted ECMs."""

from collections.abc import Iterable
from typing import Any

from ecm_lite import EmpiricalConfidenceRegressor
from ecm_lite.course.machinery import controls

USUAL_HIGHEST_K = 20


class Tuner:
    """Two sliders that start at the first ECM's settings, and retune any of the ECMs.

    A slider at its starting value changes nothing. So the first picture shows each ECM exactly
    as it was given, even if the ECMs have different settings.

    The ECM for each k and assessor is kept. So a move of the cut-offs trains nothing, unless the
    assessor is a classifier.
    """

    def __init__(self, ecms: Iterable[EmpiricalConfidenceRegressor]) -> None:
        ecms = list(ecms)
        self.first = ecms[0]
        start_k = self.first.n_neighbors
        # `retune` can use only the neighbours that `fit` kept.
        kept = min(ecm.rehearsal_.near.distances.shape[1] for ecm in ecms)
        highest_k = max(start_k, min(USUAL_HIGHEST_K, kept))
        self.sliders = {
            "k": controls.k_slider(highest_k, start_k),
            "cutoffs": controls.cutoffs_slider(self.first.cutoffs),
        }
        self._start = {name: slider.value for name, slider in self.sliders.items()}
        self._trained: dict[tuple[Any, int, Any], EmpiricalConfidenceRegressor] = {}

    def retune(
        self,
        ecm: EmpiricalConfidenceRegressor,
        k: int,
        cutoffs: tuple[float, float],
        assessor: Any = None,
        guard: bool | None = None,
    ) -> EmpiricalConfidenceRegressor:
        """Give a copy of the ECM at the sliders' values, with any other assessor or guard."""
        if k == self._start["k"]:
            k = ecm.n_neighbors
        settings = {"cutoffs": ecm.cutoffs, "tolerance": ecm.tolerance, "guard": ecm.guard}
        if cutoffs != self._start["cutoffs"]:
            settings.update(cutoffs=controls.as_shares(cutoffs), tolerance=None)
        if guard is not None:
            settings.update(guard=guard)
        if assessor is None:
            assessor = ecm.assessor
        key = ecm, k, assessor
        # `retune` trains any assessor object that it is given, so give only a new one.
        if key not in self._trained and assessor is not ecm.assessor:
            settings.update(assessor=assessor)
        self._trained[key] = self._trained.get(key, ecm).retune(n_neighbors=k, **settings)
        return self._trained[key]

    def own_settings(self, retuned: EmpiricalConfidenceRegressor) -> str:
        """Name the settings of an ECM that are not those on the sliders. Usually there are none."""
        text = ""
        if retuned.n_neighbors != self.sliders["k"].value:
            text += f" This ECM has its own k, {retuned.n_neighbors}."
        is_at_start = self.sliders["cutoffs"].value == self._start["cutoffs"]
        if is_at_start and tuple(retuned.cutoffs) != tuple(self.first.cutoffs):
            lower, upper = retuned.cutoffs
            text += f" This ECM has its own cut-offs, {100 * lower:g} and {100 * upper:g}."
        return text
