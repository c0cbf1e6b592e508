"""The workbench's state, apart from its widgets. The screen and the saved file come from it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupShuffleSplit

from ecm_lite import recommended
from ecm_lite.course import capstone
from ecm_lite.tables.numbers import is_number
from ecm_lite.tables.sheet import Sheet


@dataclass(frozen=True)
class Choices:
    """What to predict, and from what."""

    target: str
    group: str | None = None
    left_out: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rule:
    """Cut-offs by hand, unless there are `costs`: of a review, and of a unit of error."""

    cutoffs: tuple[float, float] = (0.80, 0.95)
    costs: tuple[float, float] | None = None

    def applied_to(self, ecm: Any) -> Any:
        """Retune a fitted model. This trains nothing."""
        if self.costs:
            return capstone.with_costs(ecm, *self.costs)
        return ecm.retune(cutoffs=self.cutoffs)


class Job:
    """From a file to levels for its new rows. A change of the file or choices voids the fit.

    Examples
    --------
    >>> job = Job()
    >>> job.load("flats.csv", capstone.FLATS.read_bytes)
    >>> job.choices.target, len(job.y), job.is_fitted
    ('Rent', 737, False)
    """

    sheet: Sheet | None
    second: Sheet | None

    def __init__(self) -> None:
        self.choices, self.rule, self._source = Choices(""), Rule(), ("", list[str]())
        self._forget_file()

    def _forget_file(self) -> None:
        self.name, self.sheet = "", None
        self._forget_fit()

    def _forget_fit(self) -> None:
        self.is_ready = self.is_fitted = False
        self.second, self.second_name = None, ""

    def load(self, name: str, read: Callable[[], bytes], **reading: Any) -> None:
        """Read a file as `read_sheet` does. After a failure there is no file.

        The choices and the rule stay if it has the same name and columns as the last one that
        was read. Otherwise its last column of numbers is the target.
        """
        self._forget_file()
        self.sheet, self.name = Sheet(read(), **reading), name
        if self._source != (name, self.sheet.columns):
            self.choices, self.rule = Choices(_last_numeric(self.sheet)), Rule()
        self._source = name, self.sheet.columns
        self.choose()

    def choose(self, **changes: Any) -> None:
        """Change some of the `Choices`."""
        if self.sheet is None:
            raise ValueError("Load a file first.")
        self._forget_fit()
        if changes.get("target", self.choices.target) != self.choices.target:
            self.rule = Rule()  # the costs were in the units of another target
        self.choices = chosen = replace(self.choices, **changes)
        self.X, self.y = self.sheet.known(chosen.target)
        self.features = self.X.drop(columns=[*chosen.left_out, chosen.group], errors="ignore")
        if self.features.empty or chosen.group == chosen.target:
            raise ValueError("Keep at least one feature, and do not group by the target.")
        self.is_ready = True

    def fit(self) -> None:
        """Fit a trial model without a quarter of the known rows, and the final one on them all."""
        if not self.is_ready:
            raise ValueError("Load a file and choose a numeric target first.")
        self.is_fitted = False
        # Without groups, rows with equal features form one, so that the held-out rows are new.
        keys = self.features if self.choices.group is None else self.X[[self.choices.group]]
        groups = keys.groupby(list(keys), dropna=False).ngroup()
        if len(self.y) < 20 or groups.max() < 3:
            raise ValueError("To hold some out, we need at least 20 rows, in at least 4 groups.")
        cut = next(GroupShuffleSplit(1, test_size=0.25, random_state=0).split(keys, None, groups))
        train, self.held_out = (keys.index[each] for each in cut)
        self.held_out_groups = groups[self.held_out]
        self._models = {
            name: recommended(capstone.table_forest()).fit(
                self.features.loc[rows], self.y[rows], groups[rows]
            )
            for name, rows in {"trial": train, "final": keys.index}.items()
        }
        self._new: tuple[Sheet, Rule, pd.DataFrame] | None = None
        self.is_fitted = True

    def model(self, name: str = "final") -> Any:
        """Give the "final" or the "trial" model, under the present rule."""
        if not self.is_fitted:
            raise ValueError("Fit a model first.")
        return self.rule.applied_to(self._models[name])

    def load_second(self, name: str, read: Callable[[], bytes], **reading: Any) -> None:
        """Assess another file in place of the first. After a failure there is no second file."""
        self.second, self.second_name = None, ""
        sheet = Sheet(read(), **reading)
        sheet.features_for(self.model())
        self.second, self.second_name = sheet, name

    def trial(self) -> pd.DataFrame:
        """Assess the held-out rows, beside their `truth` and `error`."""
        assessed = self.model("trial").assess(self.features.loc[self.held_out])
        return assessed.assign(
            truth=self.y, error=np.abs(assessed["prediction"] - self.y[self.held_out])
        )

    def verdict(self) -> str:
        """Say whether the warnings help, under the present rule."""
        is_warned = self.new_rows()["level"] != "Trusted"
        if len(is_warned) >= 10 and is_warned.mean() > 0.5:
            cure = "Their reasons say whether they are unlike the known rows."
            return f"Most new rows are warned ({is_warned.mean():.0%}). {cure}"
        trial = self.trial()
        return capstone.verdict(trial, trial["truth"], self.held_out_groups)

    @property
    def shown(self) -> Sheet:
        """The file that is being assessed."""
        sheet = self.second or self.sheet
        assert sheet is not None
        return sheet

    def new_rows(self) -> pd.DataFrame:
        """Assess the second file or, if there is none, the first one's rows that have no target."""
        rows = self.shown.rows if self.second else self.shown.rows.difference(self.y.index)
        if self._new is None or self._new[:2] != (self.shown, self.rule):  # reasons take time
            features = self.shown.features_for(self.model()).loc[rows]
            self._new = self.shown, self.rule, capstone.with_reasons(self.model(), features)
        return self._new[2].assign(role="new")

    def report(self) -> pd.DataFrame:
        """Give our columns for every row of the file that is being assessed."""
        if self.second:
            return self.new_rows()
        known = capstone.with_reasons(self.model("trial"), self.features)
        known["role"] = np.where(known.index.isin(self.held_out), "held out", "trained on")
        return pd.concat([known, self.new_rows()]).sort_index()

    def save(self, path: str | Path) -> Path:
        """Save that file's own table, with our columns."""
        return self.shown.save_with(self.report(), path)


def _last_numeric(sheet: Sheet) -> str:
    shares = sheet.cells[:200].filter(regex="^(?!ecm_)").map(is_number).mean()
    return next(iter(shares.index[shares > 0.25][::-1]), sheet.columns[-1])
