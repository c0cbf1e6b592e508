"""The part of the workbench that chooses a file, and says how to read it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from ecm_lite.course.machinery import controls
from ecm_lite.tables.reading import read_file

Load = Callable[..., None]  # takes a name, and a function that gives the bytes
FOUND = ("As found", None)


class FilePicker(widgets.VBox):
    """A path to type, a file to upload, and the arguments of `read_sheet`."""

    def __init__(self, label: str, load: Load) -> None:
        self.path = controls.text_box(label)
        self.button = widgets.Button(description="Load")
        self.upload = widgets.FileUpload(accept=".csv,.tsv,.txt,.dat,.data,.xlsx,.xlsm")
        box = partial(controls.text_box, placeholder="as found")
        separators = [FOUND, *zip(["tab", ";", "|", ",", "spaces"], "\t;|, ", strict=True)]
        self.overrules = {
            "header": box("header="),
            "set_aside": box("set_aside=", placeholder="as found; or 7 12, or none"),
            "decimal": controls.menu("decimal=", [FOUND, ("1.5", "."), ("1,5", ",")]),
            "dayfirst": controls.menu("dayfirst=", [FOUND, ("31/12", True), ("12/31", False)]),
            "types": box("types=", placeholder="as found; or Zone: text; Sent: date"),
            "missing": box("missing=", placeholder="as found; or Depth: -1 0; Price: none"),
            "sheet": box("sheet="),
            "encoding": box("encoding=", placeholder="as found; or cp1252"),
            "separator": controls.menu("separator=", separators),
        }
        rows = [self.path, self.button, self.upload], list(self.overrules.values())
        choose, overrule = (widgets.HBox(row, layout={"flex_flow": "row wrap"}) for row in rows)
        folded = widgets.Accordion([overrule], selected_index=None)
        folded.set_title(0, "Overrule how the file is read")
        super().__init__([choose, folded])
        self._load = load
        self.clear()
        self.path.observe(self._from_path, "value")
        self.button.on_click(self._from_path)
        self.upload.observe(self._from_upload, "value")
        for control in self.overrules.values():
            control.observe(self._read, "value")

    def clear(self) -> None:
        """Forget the file, without loading anything."""
        self._file: tuple[str, Callable[[], bytes]] | None = None
        self.path.value, self.path.placeholder = "", "a path, or Upload"
        self._reset_reading()

    def choose(self, name: str, read: Callable[[], bytes]) -> None:
        """Load a file. How the last one was read is kept only if this one has its name."""
        if not self._file or self._file[0] != name:
            self._file = None
            self._reset_reading()
        self._file = name, read
        self._read()

    def _reset_reading(self) -> None:
        for control in self.overrules.values():
            control.value = "" if isinstance(control, widgets.Text) else None

    def _read(self, _: Any = None) -> None:
        if self._file:
            self._load(*self._file)

    def reading(self) -> dict[str, Any]:
        """Give the overrules, as arguments of `read_sheet`."""
        given = {name: control.value for name, control in self.overrules.items()}
        given = {name: value for name, value in given.items() if value not in (None, "")}
        readers: dict[str, Callable[[str], Any]] = {
            "header": int,
            "set_aside": lambda text: [int(each) for each in _listed(text.replace(",", " "))],
            "types": _by_column,
            "missing": lambda text: {name: _listed(e) for name, e in _by_column(text).items()},
        }
        for name in given.keys() & readers:
            try:
                given[name] = readers[name](given[name])
            except ValueError as error:
                example = self.overrules[name].placeholder.partition("; or ")[2] or "3"
                raise ValueError(f"Write {name}= like this: {example}") from error
        return given

    def _from_path(self, _: Any) -> None:
        if typed := self.path.value.strip().strip('"'):  # Windows copies paths with quotes
            self.choose(Path(typed).name, partial(read_file, typed))

    def _from_upload(self, _: Any) -> None:
        files = self.upload.value
        if isinstance(files, dict):  # ipywidgets 7, which is what Colab has
            files = [each["metadata"] | each for each in files.values()]
        for file in files:
            self.upload.set_trait("value", type(self.upload.value)())
            self.path.value, self.path.placeholder = "", f"uploaded: {file['name']}"
            self.choose(file["name"], partial(bytes, file["content"]))


def _listed(text: str) -> list[str]:
    return [] if text.strip() == "none" else text.split()


def _by_column(text: str) -> dict[str, str]:
    pairs = (part.rsplit(":", 1) for part in text.split(";") if part.strip())
    return {name.strip(): value.strip() for name, value in pairs}
