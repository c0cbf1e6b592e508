"""Put on the site what a reader takes away: the notebooks, the wheel and the built decks."""

import shutil
import tomllib
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import build_slides
import nbformat
from hatchling.builders.wheel import WheelBuilder
from pictures import embed_attachments
from sphinx.application import Sphinx

from ecm_lite.course.handout.versions import as_bytes, is_solution, prepared

PLACEHOLDER = "ecm_lite-VERSION-py3-none-any.whl"


@cache
def wheel(source: Path, output: Path, solutions: bool) -> str:
    """Build the package in place of any older one, and give its file's name."""
    shutil.rmtree(output / "package", ignore_errors=True)
    settings = tomllib.loads((source / "pyproject.toml").read_text(encoding="utf-8"))
    included = settings["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    with TemporaryDirectory() as lessons:
        shutil.copy(source / "notebooks/glossary.md", lessons)
        for path in source.glob("notebooks/*.ipynb"):
            notebook = nbformat.read(path, as_version=4)
            notebook.cells = [cell for cell in notebook.cells if solutions or not is_solution(cell)]
            Path(lessons, path.name).write_bytes(as_bytes(notebook))
        package = str(output / "package")
        included[lessons] = included.pop("notebooks")
        [built] = WheelBuilder(str(source), config=settings).build(directory=package)
    return Path(built).name


def name_the_wheel(app: Sphinx, name: str, source: list[str]) -> None:
    source[0] = source[0].replace(PLACEHOLDER, wheel(app.srcdir, app.outdir, app.config.solutions))


def standing_alone(lesson: Path, solutions: bool) -> bytes:
    """Make a lesson that needs no other file, and that shows its pictures on Colab."""
    notebook = nbformat.reads(prepared(lesson, [], solutions).decode(), as_version=4)
    for cell in notebook.cells:
        embed_attachments(cell)
    notebook.cells[0].source = notebook.cells[0].source.replace(
        "The glossary explains", "The glossary, at the end of this notebook, explains"
    )
    glossary = prepared(lesson.with_name("glossary.md"), [], solutions).decode()
    notebook.cells.append(nbformat.v4.new_markdown_cell(glossary, id="glossary"))
    return as_bytes(notebook)


def add_files(app: Sphinx, error: Exception | None) -> None:
    if error is not None:
        return
    for lesson in app.srcdir.glob("notebooks/*.ipynb"):
        content = standing_alone(lesson, app.config.solutions)
        (app.outdir / "notebooks" / lesson.name).write_bytes(content)
    shutil.rmtree(app.outdir / "slides", ignore_errors=True)
    decks = sorted(build_slides.DECKS.glob("*.ipynb"))
    recorded = [deck for deck in decks if deck.name.startswith(tuple(app.config.recorded))]
    build_slides.build(recorded, app.outdir / "slides", for_site=True)


def setup(app: Sphinx) -> None:
    app.add_config_value("solutions", True, "env")
    app.add_js_file("address.js")
    app.connect("source-read", name_the_wheel)
    app.connect("build-finished", add_files)
