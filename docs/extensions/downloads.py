"""Put on the site what a reader takes away: the notebooks, the wheel and the built decks."""

import shutil
from functools import cache
from pathlib import Path

import build_slides
from hatchling.builders.wheel import WheelBuilder
from sphinx.application import Sphinx

from ecm_lite.course.handout.versions import prepared

PLACEHOLDER = "ecm_lite-VERSION-py3-none-any.whl"


@cache
def wheel(source: Path, output: Path) -> str:
    """Build the package in place of any older one, and give its file's name."""
    shutil.rmtree(output / "package", ignore_errors=True)
    [path] = WheelBuilder(str(source)).build(directory=str(output / "package"))
    return Path(path).name


def name_the_wheel(app: Sphinx, name: str, source: list[str]) -> None:
    source[0] = source[0].replace(PLACEHOLDER, wheel(app.srcdir, app.outdir))


def add_files(app: Sphinx, error: Exception | None) -> None:
    if error is not None:
        return
    for lesson in app.srcdir.glob("notebooks/*.ipynb"):
        # It is downloaded alone, so its links to other files become plain text.
        content = prepared(lesson, names=[], solutions=True)
        (app.outdir / "notebooks" / lesson.name).write_bytes(content)
    shutil.rmtree(app.outdir / "slides", ignore_errors=True)
    decks = sorted(build_slides.DECKS.glob("*.ipynb"))
    recorded = [deck for deck in decks if deck.name.startswith(tuple(app.config.recorded))]
    build_slides.build(recorded, app.outdir / "slides")


def setup(app: Sphinx) -> None:
    app.add_js_file("address.js")
    app.connect("source-read", name_the_wheel)
    app.connect("build-finished", add_files)
