"""Lesson 13's steps as a form. It only passes actions to a `Job`, and shows that job."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import pandas as pd

from ecm_lite.course import capstone
from ecm_lite.course.file_picker import FilePicker
from ecm_lite.course.job import Job
from ecm_lite.course.lesson13 import explore_rule
from ecm_lite.course.machinery import controls
from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.machinery.outputs import STOPPED, Picture, as_html, as_table, with_picture
from ecm_lite.plots import tick
from ecm_lite.tables.columns import as_text
from ecm_lite.tables.layout import same_name
from ecm_lite.tables.reading import read_file
from ecm_lite.tables.report import listed

SHOWN_ROWS = 15
KINDS = {"i": "(numbers)", "f": "(numbers)", "M": "(dates)"}


class Workbench(widgets.VBox):
    """Load a file, pick the target, fit, check, set the thresholds, assess new rows and save.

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
        self.job, self._busy = Job(), False
        self.notes, self.preview, self.result, self.second_notes, self.new, self.saved = (
            widgets.HTML() for _ in range(6)
        )
        self.first = FilePicker("Your file", self._step(self._load, self.notes))
        self.second = FilePicker("A second file", self._step(self._load_second, self.second_notes))
        self.target, self.group = controls.menu("Target", []), controls.menu("Groups", [])
        self.left_out = widgets.SelectMultiple(rows=3, **controls.look("Leave out"))
        self.save_as = widgets.Text(**controls.look("Save as"))
        self.fit_button = self._button("Fit and check", self._fit, self.result)
        self.back_button = self._button("Back to the first file", self._back, self.second_notes)
        self.save_button = self._button("Save the table", self._save, self.saved)
        self.model_button = self._button("Save the model", self._save_model, self.saved)
        self.picture, self.after_fit = Picture(), widgets.VBox()
        choices = [self.target, self.group, self.left_out]
        for choice in choices:
            choice.observe(self._step(self._choose, self.notes), "value")
        form = widgets.HBox(choices, layout={"flex_flow": "row wrap"})
        steps = [self.notes, self.preview, self.picture, self.fit_button, self.result]
        super().__init__([self.first, form, *steps, self.after_fit, widgets.HTML(STOPPED)])
        self.first.choose(Path(path).name, lambda: read_file(path))

    def _button(
        self, label: str, action: Callable[..., str], output: widgets.HTML
    ) -> widgets.Button:
        button = widgets.Button(description=label, layout={"width": "auto", "max_width": "200px"})
        button.on_click(self._step(action, output))
        return button

    def _step(self, action: Callable[..., str], output: widgets.HTML) -> Callable[..., None]:
        """Make a callback that acts, shows the job again, and puts any words into `output`."""

        def run(*arguments: Any) -> None:
            if self._busy:  # showing the job moves the menus
                return
            self._busy, self.saved.value, output.value = True, "", as_html("Working...")
            text = "Interrupted. You can try again."
            try:
                text = action(*arguments)
            except KeyboardInterrupt:
                pass
            except Exception as error:
                text = f"That did not work. {error}"
                if not isinstance(error, ValueError | OSError):  # a bug, rather than bad input
                    raise
            finally:
                try:
                    self._show()
                finally:  # an interrupt can come at any moment
                    self._busy, output.value = False, as_html(text)

        return run

    def _show(self) -> None:
        job = self.job
        names = job.sheet.columns if job.sheet else []
        if list(self.target.options) != names or not self.group.options:
            self.target.options = self.left_out.options = names
            self.group.options = [("(none)", None), *zip(names, names, strict=True)]
        if names:
            self.target.value, self.left_out.value = job.choices.target, job.choices.left_out
            self.group.index = [None, *names].index(job.choices.group)
        self.preview.value = self._first_rows()
        self.fit_button.disabled, self.back_button.disabled = not job.is_ready, not job.second
        if not job.is_ready:
            self.picture.value = ""
        if not job.is_fitted:
            self.after_fit.children, self.result.value, self.second_notes.value = (), "", ""
            self.second.clear()
        else:
            self._show_new_rows()

    def _first_rows(self) -> str:
        """Show the first rows as the model will get them, or else as they are written."""
        job = self.job
        if job.sheet is None:
            return ""
        if not job.is_ready:
            return as_html("As written:") + as_table(job.sheet.cells[:4])
        table = pd.concat([job.X, job.y], axis=1).filter(job.sheet.columns)
        kinds = [KINDS.get(kind.kind, "(text)") for kind in table.dtypes]
        # Every digit, and no thousands mark, so that a misread number shows.
        rows = table[:4].astype(object).map(lambda cell: "" if pd.isna(cell) else as_text(cell))
        typed = pd.DataFrame([kinds, *rows.to_numpy()], columns=table.columns)
        return as_html("The first rows, as read. Check them before you fit.") + as_table(typed)

    def _show_new_rows(self) -> None:
        job = self.job
        try:
            new = job.new_rows()
        except ValueError as error:
            self.new.value = as_html(f"The rows with no target cannot be assessed. {error}")
            return
        self.result.value = as_html(job.verdict())
        text = f"New rows in {job.second_name or job.name}: {d.counts(d.codes_of(new))}."
        if new.empty:
            text = (
                "Every row has a target, so here are held-out rows. For others, load a second file."
            )
            new = capstone.with_reasons(job.model("trial"), job.features.loc[job.held_out])
        worst = new.sort_values(["level", "risk"], ascending=False, na_position="first")
        worst = worst[:SHOWN_ROWS].drop(columns="role", errors="ignore")
        first = job.shown.cells.iloc[:, :1].map(as_text).loc[worst.index]
        table = pd.concat([first, worst], axis=1)
        self.new.value = as_html(f"{text} The least trusted:") + as_table(
            table.rename(index=str).reset_index(names="row in file")
        )

    def _load(self, name: str, read: Callable[[], bytes]) -> str:
        self.job.load(name, read, **self.first.reading())
        return self._inspect()

    def _choose(self, _: Any) -> str:
        names = ("target", "group", "left_out")
        self.job.choose(**{name: getattr(self, name).value for name in names})
        return self._inspect()

    def _inspect(self) -> str:
        job = self.job
        figure, [ax] = d.new_figure((str(job.y.name), "Rows"), height=1.8)
        ax.hist(job.y, bins=40, color=d.GREY)
        ax.xaxis.set_major_formatter(tick)
        figure.canvas.draw()
        self.picture.show(figure, "The workbench, with a histogram of the chosen target.")
        summary = f"{job.name}: {len(job.y)} rows have a target"
        if len(lacking := job.shown.rows.difference(job.y.index)):
            summary += f". It is missing in {listed(lacking)}"
        return "\n".join(
            [job.shown.report, f"{summary}.", *capstone.find_leaks(job.features, job.y)]
        )

    def _fit(self, _: Any) -> str:
        self.job.fit()
        self.costs = explore_rule(self.job, then=self._rule_changed)
        self._name_the_file()
        second = widgets.VBox([self.second, self.second_notes, self.new, self.back_button])
        saving = widgets.HBox([self.save_as, self.save_button, self.model_button])
        self.after_fit.children = [self.costs, second, saving, self.saved]
        return self.job.verdict()

    def _rule_changed(self) -> None:
        if not self._busy:
            self.saved.value = ""
            self._show_new_rows()

    def _load_second(self, name: str, read: Callable[[], bytes]) -> str:
        # What the user said about the features' codes holds for this file too.
        codes = self.first.reading().get("missing", {})
        kept = {n: e for n, e in codes.items() if any(same_name(n, f) for f in self.job.features)}
        try:
            self.job.load_second(name, read, **({"missing": kept} | self.second.reading()))
        finally:
            self._name_the_file()
        return self.job.shown.report

    def _back(self, _: Any) -> str:
        self.job.second, self.job.second_name = None, ""
        self.second.clear()
        self._name_the_file()
        return ""

    def _name_the_file(self) -> None:
        source = Path(self.job.second_name or self.job.name)
        suffix = source.suffix.lower() if source.suffix.lower() in (".xlsx", ".xlsm") else ".csv"
        self.save_as.value = f"{source.stem}_assessed{suffix}"

    def _save(self, _: Any) -> str:
        path = self.job.save(self.save_as.value.strip())
        return f"Saved every line of {self.job.second_name or self.job.name} as {path}."

    def _save_model(self, _: Any) -> str:
        path = capstone.save_model(self.job.model(), f"{Path(self.job.name).stem}_model.pickle")
        return f"Saved the model as {path}."

    def __repr__(self) -> str:
        return "Workbench: run this cell to load your own file."

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        return with_picture(super()._repr_mimebundle_(**kwargs), repr(self), self.picture)
