"""Give the site's explorers working controls, and each picture a form for phones."""

import re
import shutil
from base64 import b64decode
from functools import cache

import nbformat
from nbformat import NotebookNode
from playback.markup import PLAYER, Gallery, publish, put_players
from playback.recording import Picture, Recording, picture_of
from playback.running import SOLUTION, Run, run_all
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ecm_lite.course.handout.versions import is_solution


@cache
def runs(app: Sphinx) -> dict[str, Run]:
    """Run the lessons that `recorded` names, and give each result under its page's name."""
    lessons = [
        path
        for path in sorted(app.srcdir.glob("notebooks/*.ipynb"))
        if path.name.startswith(tuple(app.config.recorded))
    ]
    found = run_all(lessons, for_phones=True)
    if not app.config.solutions:
        for run in found.values():
            for recording in run.recordings.values():
                drop_solution(recording)
    return {f"notebooks/{path.stem}": run for path, run in found.items()}


def drop_solution(recording: Recording) -> None:
    """Take a challenge's solution, which comes last, off its menu."""
    menu = recording.dials[0]
    if menu.names[-1] == SOLUTION:
        menu.names = menu.names[:-1]
        del recording.frames[(len(menu.names),)]


def gallery_of(app: Sphinx) -> Gallery:
    return Gallery(app.outdir / "_frames", "../_frames")


def put_stills(cell: NotebookNode, narrow: list[Picture], gallery: Gallery) -> None:
    """Set each of a cell's stored pictures beside its form for phones."""
    upcoming = iter(narrow)

    def html(data: NotebookNode, alt: str) -> str:
        return gallery.html(picture_of(b64decode(data["image/png"])), next(upcoming), alt)

    for output in cell.get("outputs", []):
        if "image/png" in output.get("data", {}):
            output.data = {"text/html": html(output.data, output.metadata["image/png"]["alt"])}
    attached = cell.pop("attachments", {})
    cell.source = re.sub(
        r"!\[(.*)\]\(attachment:(.*)\)",
        lambda link: f"<div>{html(attached[link[2]], link[1])}</div>",
        cell.source,
    )


def embed_attachments(cell: NotebookNode) -> None:
    """Write a text cell's attached pictures into its text, for Sphinx and for Colab."""
    for name, data in cell.pop("attachments", {}).items():
        address = f"data:image/png;base64,{data['image/png']}"
        cell.source = cell.source.replace(f"(attachment:{name})", f"({address})")


def replace_pictures(app: Sphinx, name: str, source: list[str]) -> None:
    """Put players and two-form pictures in place of a recorded lesson's stored pictures."""
    if app.env.doc2path(name).suffix != ".ipynb":
        return
    notebook = nbformat.reads(source[0], as_version=4)

    def is_left_out(cell: NotebookNode) -> bool:
        return is_solution(cell) and not app.config.solutions

    if run := runs(app).get(name):
        put_players(notebook, run.recordings, gallery_of(app))
        for number, narrow in run.narrow.items():
            if not is_left_out(notebook.cells[number]):
                put_stills(notebook.cells[number], narrow, gallery_of(app))
    else:
        for cell in notebook.cells:
            embed_attachments(cell)
    notebook.cells = [cell for cell in notebook.cells if not is_left_out(cell)]
    source[0] = nbformat.writes(notebook)


def borrow(app: Sphinx, name: str, source: list[str]) -> None:
    """Replace `<!-- explorer: notebooks/NAME -->` with that lesson's first explorer."""

    def first(found: re.Match[str]) -> str:
        if found[1] not in runs(app):
            return ""
        recordings = runs(app)[found[1]].recordings
        return f"```{{raw}} html\n{publish(recordings[min(recordings)], gallery_of(app))}\n```"

    source[0] = re.sub(r"^<!-- explorer: (\S+) -->$", first, source[0], flags=re.M)


def start_afresh(app: Sphinx, environment: BuildEnvironment, *_: set[str]) -> set[str]:
    """Have every page read again, since frames change with the package as well as the page."""
    shutil.rmtree(gallery_of(app).folder, ignore_errors=True)
    return environment.found_docs


def setup(app: Sphinx) -> None:
    # How the names of the lessons and decks to record begin. Every name begins with "".
    app.add_config_value("recorded", [""], "env")
    app.config.html_static_path += map(str, PLAYER)
    app.add_js_file("player.js")
    app.add_css_file("player.css")
    app.connect("env-get-outdated", start_afresh)
    # First, because a run knows the cells by their numbers in the stored notebook.
    app.connect("source-read", replace_pictures, priority=100)
    app.connect("source-read", borrow)
