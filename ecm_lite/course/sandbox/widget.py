"""The sandbox itself: its rows, their history, and the ECM that follows them."""

import warnings
from collections.abc import Callable
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVR

from ecm_lite import EmpiricalConfidenceRegressor
from ecm_lite.course.lesson01 import LIMITS
from ecm_lite.course.machinery import controls
from ecm_lite.course.machinery.explorer import Explorer
from ecm_lite.course.machinery.outputs import as_html
from ecm_lite.course.machinery.pointer import Action, Pointer
from ecm_lite.course.sandbox import editing, keeping, picture
from ecm_lite.course.sandbox.challenges import SOLVED
from ecm_lite.course.sandbox.curves import CURVES, measure
from ecm_lite.course.toys import small_forest
from ecm_lite.inputs.checks import MIN_ROWS

REGRESSORS = {
    "Forest": small_forest(),
    "Linear": LinearRegression(),
    "Nearest neighbours": KNeighborsRegressor(),
    "Support vector (SVR)": SVR(C=10),
}
TOOLS = {"query": "Drag the query", "add": "Add rows", "move": "Move a row", "erase": "Erase rows"}
BUTTONS = {"undo": "Undo", "redo": "Redo", "fill": "New rows on the curve", "clear": "Clear"}
EDITS = {"add": editing.add, "move": editing.move, "erase": editing.erase}
ALT = "Training rows that you can edit, the levels along the curve, and the query's meta-features."


class TooFewRows(ValueError):
    """The drawing is not yet enough for an ECM."""


class Sandbox(Explorer):
    """Draw training rows on lesson 01's axes, and see what a real ECM makes of them.

    Parameters
    ----------
    data : pair of arrays, optional
        The first rows, as (X, y), with one feature. The default is 60 noisy rows on the curve.
    curve : {"Line", "Dip", "Step", "Bend", "Wave"}, default="Line"
        The true curve. It gives the query's error, and the ECM never sees it.
    regressor : {"Forest", "Linear", "Nearest neighbours", "Support vector (SVR)"}, default="Forest"
        The regressor that the menu starts at.
    query : float, default=5
        The query's first load.
    challenge : function, optional
        One of lesson 09's challenges, which is checked after every change.
    name : str, optional
        In a course folder, the rows and the settings are kept under this name. They come back when
        the cell runs again, and Undo then returns to `data`.

    Examples
    --------
    >>> sandbox = Sandbox(curve="Wave", regressor="Linear")
    >>> X, y = sandbox.data
    >>> X.shape, sandbox.ecm.assess([[50]])["level"].tolist()
    ((60, 1), ['Not trusted'])
    """

    def __init__(
        self,
        data: tuple[Any, Any] | None = None,
        *,
        curve: str = "Line",
        regressor: str = "Forest",
        query: float = 5,
        challenge: Callable[[picture.Scene], str] | None = None,
        name: str | None = None,
    ) -> None:
        for choice, options in [(curve, CURVES), (regressor, REGRESSORS)]:
            if choice not in list(options):
                raise ValueError(f"The menu has no {choice!r}. Choose from: {list(options)}.")
        settings = {
            "curve": controls.menu("True curve", list(CURVES), curve),
            "regressor": controls.menu("Regressor", list(REGRESSORS), regressor),
            "k": controls.k_slider(),
            "cutoffs": controls.cutoffs_slider(),
            "query": controls.slider("Query (tonnes)", query, -3, 13, 0.1),
        }
        self._history = [_checked(measure(curve) if data is None else data)]
        self._file = keeping.file_for(name)
        if self._file and self._file.exists():
            rows, values = keeping.kept(self._file)
            self._history.append(rows)
            for key, value in values.items():
                settings[key].value = value
        self._undone: list[editing.Rows] = []
        self._challenge, self._seeds = challenge, count(1)
        # Moving the query or the cut-offs fits nothing, and moving k fits only the assessor.
        self._fitted, self._trained = lru_cache(16)(self._fit), lru_cache(16)(self._train)
        self._survey = lru_cache(16)(picture.survey)
        figure, self._axes = picture.frame()
        clicks = {self._axes[0]: ["query"]}
        super().__init__(figure, self._paint_scene, settings, ALT, clicks=clicks)

    @property
    def data(self) -> tuple[np.ndarray, np.ndarray]:
        """A copy of the rows that are drawn now, as (X, y)."""
        return _as_arrays(self._history[-1])

    @property
    def ecm(self) -> EmpiricalConfidenceRegressor:
        """A copy of the fitted ECM whose levels are shown now."""
        regressor, k, cutoffs = (self.controls[n].value for n in ("regressor", "k", "cutoffs"))
        trained = self._trained(self._history[-1], regressor, k)
        return trained.retune(cutoffs=controls.as_shares(cutoffs))

    def _update(self, change: Any = None) -> None:
        if self._file and self.text:  # there is no text before the first picture
            values = {key: control.value for key, control in self.controls.items()}
            keeping.keep(self._file, self._history[-1], values)
        super()._update(change)

    def _new_pointer(self) -> Pointer:
        return Pointer(list(self._clicks), self._act, TOOLS, BUTTONS)

    def _act(self, actions: list[Action]) -> None:
        for action in actions:
            if action.name == "undo" and len(self._history) > 1:
                self._undone.append(self._history.pop())
            elif action.name == "redo" and self._undone:
                self._history.append(self._undone.pop())
            elif (rows := self._edited(action)) != self._history[-1]:
                self._history.append(rows)
                self._undone.clear()
        super()._act([action for action in actions if action.name == "query"])

    def _edited(self, action: Action) -> editing.Rows:
        if action.name in EDITS:
            return EDITS[action.name](self._history[-1], action.points)
        if action.name == "fill":
            return _checked(measure(self.controls["curve"].value, next(self._seeds)))
        if action.name == "clear":
            return ()
        return self._history[-1]

    def _fit(self, rows: editing.Rows, regressor: str) -> EmpiricalConfidenceRegressor:
        if len(rows) < MIN_ROWS:
            raise TooFewRows(
                f"Too few rows: an ECM needs at least {MIN_ROWS}, and you have {len(rows)}. "
                'Choose "Add rows", and click or drag on the picture.'
            )
        self.status.value = as_html(f"Working...\n{self.text}".strip())
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # advice on tables
            return EmpiricalConfidenceRegressor(clone(REGRESSORS[regressor])).fit(*_as_arrays(rows))

    def _train(self, rows: editing.Rows, regressor: str, k: int) -> EmpiricalConfidenceRegressor:
        fitted = self._fitted(rows, regressor)
        if k > (most := fitted.rehearsal_.near.distances.shape[1]):
            raise TooFewRows(f"Too few rows for k = {k}. Add rows, or lower k to {most}.")
        return fitted.retune(n_neighbors=k)

    def _paint_scene(self, curve: str, regressor: str, k: int, query: float, **_: Any) -> str:
        beam, bars = self._axes
        X, y = self.data
        picture.paint_rows(beam, X, y, curve, query)
        try:
            trained = self._trained(self._history[-1], regressor, k)
        except TooFewRows as error:
            return str(error)
        scene = picture.Scene(X, y, self.ecm, curve, query, self._survey(trained, query))
        reason = picture.paint_levels(beam, bars, scene)
        lower, upper = scene.ecm.thresholds_
        summary = f"{len(y)} rows. Thresholds: {lower:.1f} and {upper:.1f} mm."
        if self._challenge:
            reply = self._challenge(scene)
            summary += f" Challenge: {reply}"
            if reply == SOLVED:
                picture.paint_solved(beam)
        return f"{summary}\n{reason}"


def _as_arrays(rows: editing.Rows) -> tuple[np.ndarray, np.ndarray]:
    table = np.reshape(rows, (-1, 2))
    return table[:, :1], table[:, 1]


def _checked(data: tuple[Any, Any]) -> editing.Rows:
    """Turn (X, y) into rows, if every row can be drawn."""
    if not isinstance(data, tuple | list) or len(data) != 2:
        raise TypeError("Give the rows as one pair: Sandbox((X, y)).")
    X, y = (np.asarray(each, dtype=float) for each in data)
    if not X.size == len(X) == y.size:
        raise ValueError(
            f"X has shape {X.shape}, and y has shape {y.shape}. "
            "The sandbox draws one feature, so pass one column, and one target for each row."
        )
    for name, values, (low, high) in [("X", X, LIMITS["xlim"]), ("y", y, LIMITS["ylim"])]:
        if not np.all((low <= values) & (values <= high)):
            raise ValueError(
                f"The sandbox draws {name} from {low} to {high}. "
                "Rescale your values to that range, and drop the blank ones."
            )
    return editing.as_rows(np.column_stack([X.ravel(), y.ravel()]))
