"""Lesson 13's steps as a form, for the student's own file."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd
from sklearn.model_selection import GroupShuffleSplit

from ecm_lite import recommended, save_table
from ecm_lite.course import capstone, held_out
from ecm_lite.course.lesson13 import explore_costs
from ecm_lite.course.machinery import controls
from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.machinery.outputs import Picture, as_html, with_picture
from ecm_lite.inputs.tables.reading import column_names, parse_table, read_file


class Workbench(widgets.VBox):
    """Load a file, pick the target, look for leaks, fit, check, explain, set costs and save.

    Parameters
    ----------
    path : path
        The file to start with.

    Examples
    --------
    >>> Workbench().target.value
    'Rent'
    """

    def __init__(self, path: Path = capstone.FLATS) -> None:
        self.path = widgets.Text(placeholder="then press Enter", **controls.look("File's path"))
        self.path.continuous_update = False
        self.upload = widgets.FileUpload(accept=".csv,.tsv,.txt,.dat,.xlsx")
        self.target, self.group = controls.menu("Target", []), controls.menu("Groups", [])
        self.decimal = controls.menu(
            "Decimal mark", [("As found", None), ("1.5", "."), ("1,5", ",")]
        )
        self.left_out = widgets.SelectMultiple(rows=3, **controls.look("Leave out (Ctrl+click)"))
        self.row = controls.menu("Explain row", [])
        self.fit_button = widgets.Button(description="Fit and check")
        self.save_button = widgets.Button(description="Save as CSV")
        self.notes, self.result, self.why, self.saved = (widgets.HTML() for _ in range(4))
        self.picture, self.progress, self.after_fit = Picture(), widgets.Output(), widgets.VBox()
        choices = [self.path, self.upload, self.target, self.group, self.decimal, self.left_out]
        form = widgets.HBox(choices, layout={"flex_flow": "row wrap"})
        steps = [self.notes, self.fit_button, self.progress, self.result, self.picture]
        super().__init__([form, *steps, self.after_fit])

        self._loading = False
        self.path.observe(self._step(self._open_path, self.notes), "value")
        self.upload.observe(self._step(self._open_upload, self.notes), "value")
        for choice in (self.target, self.group, self.decimal, self.left_out):
            choice.observe(self._step(self._inspect, self.notes), "value")
        self.fit_button.on_click(self._step(self._fit, self.result))
        self.row.observe(self._step(self._explain, self.why), "value")
        self.save_button.on_click(self._step(self._save, self.saved))
        self._step(lambda: self._open(path.name, lambda: read_file(path)), self.notes)()

    def _step(self, action: Callable[[], str], output: widgets.HTML) -> Callable[..., None]:
        """Make a callback that puts the action's text, warnings and errors into `output`."""

        def run(*_: Any) -> None:
            if self._loading:
                return
            output.value = as_html("Working...")
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", UserWarning)
                try:
                    text = action()
                except Exception as error:
                    output.value = as_html(f"That did not work. {error}")
                    if isinstance(error, ValueError | OSError):  # bad input, rather than a bug
                        return
                    raise
            notes = dict.fromkeys(str(each.message) for each in caught)
            output.value = as_html("\n".join([text, *notes]))

        return run

    def _open_path(self) -> str:
        path = Path(self.path.value.strip().strip('"'))  # Windows copies paths with quotes
        return self._open(path.name, lambda: read_file(path))

    def _open_upload(self) -> str:
        file = self.upload.value[0]
        return self._open(file["name"], lambda: bytes(file["content"]))

    def _open(self, name: str, read: Callable[[], bytes]) -> str:
        self._forget_fit()
        content = read()
        names = column_names(content)
        self.name, self.content, self._loading = name, content, True
        self.target.options = self.left_out.options = names
        self.group.options = [("(none)", None), *zip(names, names, strict=True)]
        self.target.value, self.left_out.value, self.group.index = names[-1], (), 0
        self._loading = False
        return self._inspect()

    def _forget_fit(self) -> None:
        self.fit_button.disabled = True
        self.after_fit.children, self.result.value, self.picture.value = (), "", ""

    def _inspect(self) -> str:
        self._forget_fit()
        self.X, self.y = parse_table(self.content, self.target.value, self.decimal.value)
        unused = [*self.left_out.value, self.group.value]
        self.features = self.X.drop(columns=unused, errors="ignore")
        if self.features.empty or self.group.value == self.target.value:
            raise ValueError("Keep at least one feature, and do not group by the target.")
        figure, [ax] = d.new_figure((str(self.y.name), "Rows"), height=1.8)
        ax.hist(self.y, bins=40, color=d.GREY)
        figure.canvas.draw()
        self.picture.show(figure, "The workbench, with a histogram of the chosen target.")
        self.fit_button.disabled = False
        text = list(self.features.select_dtypes(exclude="number"))
        summary = f"{self.name}: {len(self.X)} rows. Text columns: {text or 'none'}."
        return "\n".join([summary, *capstone.find_leaks(self.features, self.y)])

    def _fit(self) -> str:
        # Without groups, rows with equal features form one, so that repeats cannot leak.
        keys = self.features if self.group.value is None else self.X[[self.group.value]]
        groups = keys.groupby(list(keys), dropna=False).ngroup().to_numpy()
        if len(self.y) < 20 or groups.max() < 3:
            raise ValueError("To hold some out, we need at least 20 rows, in at least 4 groups.")
        train, test = next(
            GroupShuffleSplit(1, test_size=0.25, random_state=0).split(keys, None, groups)
        )
        self.ecm = recommended(capstone.table_forest(), progress=True)
        self.progress.__enter__()  # not `with`: an Output widget would swallow the errors
        try:
            self.ecm.fit(self.features.iloc[train], self.y.iloc[train], groups[train])
        finally:
            self.progress.__exit__(None, None, None)
            self.progress.clear_output()

        self.assessed = self.ecm.assess(self.features.iloc[test])
        truth, risk = self.y.iloc[test], self.assessed["risk"]
        errors = np.abs(self.assessed["prediction"] - truth)
        figure, axes = held_out.frame(truth, [self.assessed["prediction"]], "target's units")
        held_out.paint(axes, self.assessed, truth)
        figure.canvas.draw()
        self.picture.show(figure, held_out.ALT)
        self.costs, self.saved.value = explore_costs(self.ecm, errors, risk), ""
        self.row.options = []
        self.row.options = risk.nlargest(20).index.tolist()
        self.row.index = 0
        self.after_fit.children = [self.row, self.why, self.costs, self.save_button, self.saved]
        return capstone.verdict(errors, risk, groups[test])

    def _explain(self) -> str:
        rows = self.features.loc[[] if self.row.value is None else [self.row.value]]
        return f"{rows.to_string()}\n{self.ecm.explain(rows).sentence}" if len(rows) else ""

    def _save(self) -> str:
        costs = {name: slider.value for name, slider in self.costs.controls.items()}
        rows = self.assessed.index
        cutoffs = capstone.cutoffs_from_costs(self.ecm, **costs)
        added = self.ecm.retune(cutoffs=cutoffs).assess(self.features.loc[rows])
        table = pd.concat([self.X.loc[rows], self.y.loc[rows], added.add_prefix("ecm_")], axis=1)
        saved = save_table(table, f"{Path(self.name).stem}_assessed.csv")
        return f"Saved the {len(rows)} held-out rows as {saved.name}, in the notebook's folder."

    def __repr__(self) -> str:
        return "Workbench: run this cell to load your own file."

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        return with_picture(super()._repr_mimebundle_(**kwargs), repr(self), self.picture)
