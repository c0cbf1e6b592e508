"""Give the site's explorers working controls, from frames that are recorded as it is built."""

import re
import shutil
from functools import cache
from pathlib import Path

import nbformat
from playback.markup import PLAYER, publish, put_players
from playback.recording import record_all
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

NOTICE = """:::{note}
The controls on this page step through settings that were computed in advance. For the settings in
between, and to check your answers to the exercises, [run the notebook](../docs/setup.md).
:::"""


@cache
def players(source: Path, output: Path) -> dict[str, list[str]]:
    """Record every lesson, and give the HTML of its explorers under its page's name."""
    folder = output / "_frames"
    shutil.rmtree(folder, ignore_errors=True)
    return {
        f"notebooks/{path.stem}": [publish(each, folder, "../_frames") for each in recordings]
        for path, recordings in record_all(sorted(source.glob("notebooks/*.ipynb"))).items()
    }


def replace_stills(app: Sphinx, name: str, source: list[str]) -> None:
    """Put a player in place of the stored picture of each cell that names a grid."""
    if app.env.doc2path(name).suffix == ".ipynb":
        notebook = nbformat.reads(source[0], as_version=4)
        put_players(notebook, players(app.srcdir, app.outdir)[name])
        title, _, rest = notebook.cells[0].source.partition("\n")
        notebook.cells[0].source = f"{title}\n\n{NOTICE}\n{rest}"
        source[0] = nbformat.writes(notebook)


def borrow(app: Sphinx, name: str, source: list[str]) -> None:
    """Replace `<!-- explorer: notebooks/NAME -->` with that lesson's first explorer."""

    def first(found: re.Match[str]) -> str:
        return f"```{{raw}} html\n{players(app.srcdir, app.outdir)[found[1]][0]}\n```"

    source[0] = re.sub(r"^<!-- explorer: (\S+) -->$", first, source[0], flags=re.M)


def every_page(app: Sphinx, environment: BuildEnvironment, *_: set[str]) -> set[str]:
    """Have every page read again, since frames change with the package as well as the page."""
    return environment.found_docs


def setup(app: Sphinx) -> None:
    app.config.html_static_path += map(str, PLAYER)
    app.add_js_file("player.js")
    app.add_css_file("player.css")
    app.connect("env-get-outdated", every_page)
    app.connect("source-read", replace_stills)
    app.connect("source-read", borrow)
