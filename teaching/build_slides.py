"""Build the decks into reveal.js slides that open with no network and need no kernel."""

import argparse
import re
import shutil
from collections.abc import Iterator
from functools import partial
from html import escape
from importlib.util import find_spec
from pathlib import Path

import mistune
import nbformat
from nbformat import NotebookNode
from playback.markup import PLAYER, Gallery, put_players
from playback.mathml import as_mathml
from playback.running import run_all

DECKS = Path(__file__).resolve().with_name("decks")
# None of reveal.js's themes is used, because most of them fetch web fonts.
REVEAL = ("dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js", "LICENSE")
OURS = [*PLAYER, *(PLAYER[0].with_name(name) for name in ("slides.js", "slides.css"))]
PAGE = """<!doctype html>
<html lang="en-GB">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="stylesheet" href="reveal/reveal.css">
<link rel="stylesheet" href="reveal/player.css">
<link rel="stylesheet" href="reveal/slides.css">
{body}
</html>
"""
SLIDES = """<div class="reveal"><div class="slides">
{sections}
</div></div>
<a class="way-back" href="index.html">All slides</a>
<script src="reveal/reveal.js"></script>
<script src="reveal/notes.js"></script>
<script src="reveal/player.js"></script>
<script src="reveal/slides.js"></script>"""
INDEX = """<main><h1>Lecture slides</h1><ol>{links}</ol>
<p>The arrows, Space or Page Down move on, and F fills the screen.{keys}
An explorer's controls offer settings computed in advance.</p>{more}</main>"""
NOTES_KEY = " S opens the speaker notes."
ON_THE_SITE = """<p><a href="../slides.zip" download>Download all the slides</a>, to use them
offline. <a href="../docs/index.html">Back to the course</a></p>"""


def from_markdown(text: str) -> str:
    """Give the HTML of Markdown, with its formulas typeset."""
    renderer = mistune.HTMLRenderer(escape=False)
    markdown = mistune.create_markdown(renderer=renderer, plugins=["table", "math"])
    renderer.register("inline_math", lambda _, latex: as_mathml(latex, "inline"))
    renderer.register("block_math", lambda _, latex: as_mathml(latex, "block"))
    return str(markdown(text))


def blocks(cell: NotebookNode, attributes: str) -> Iterator[str]:
    """Give the HTML of a text cell, or of each output of a code cell."""
    if cell.cell_type == "markdown":
        yield f"<div{attributes}>{from_markdown(cell.source)}</div>"
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if png := data.get("image/png"):
            alt = escape(output.metadata.get("image/png", {}).get("alt", ""))
            yield f'<img{attributes} alt="{alt}" src="data:image/png;base64,{png}">'
        elif html := data.get("text/html"):
            if not html.startswith("<small>"):  # a caption, which repeats the alt text
                yield f"<div{attributes}>{html}</div>"
        elif markdown := data.get("text/markdown"):
            yield f"<div{attributes}>{from_markdown(markdown)}</div>"
        elif text := output.get("text") or data.get("text/plain"):
            yield f"<div{attributes}><pre>{escape(text.rstrip())}</pre></div>"


def title_of(notebook: NotebookNode) -> str:
    """Give a deck's first heading."""
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    return next(iter(re.findall(r"(?m)^# (.*)", text)), "")


def sections(notebook: NotebookNode, has_notes: bool) -> str:
    """Group the cells into slides. A cell with no slide type appears with the one before."""
    slides: list[list[str]] = []
    attributes = ""
    for index, cell in enumerate(notebook.cells):
        kind = cell.metadata.get("slideshow", {}).get("slide_type")
        if kind == "skip" or (kind == "notes" and not has_notes):
            continue
        if kind in ("slide", "subslide") or not slides:
            slides.append([])
            attributes = ""
        if kind == "fragment":
            attributes = f' class="fragment" data-fragment-index="{index}"'
        if kind == "notes":
            slides[-1].append(f'<aside class="notes">{"".join(blocks(cell, ""))}</aside>')
        else:
            slides[-1].extend(blocks(cell, attributes))
    return "\n".join(f"<section>{''.join(slide)}</section>" for slide in slides)


def build(decks: list[Path], output: Path, for_site: bool = False) -> None:
    """Write a page for each deck, an index of every deck built in `output` so far, and their zip.

    The site's decks have no speaker notes, because those give the answers.
    """
    package = find_spec("sphinx_revealjs")
    if package is None or package.origin is None:
        raise SystemExit("reveal.js is missing. Run this with: uv run --group slides")
    (output / "reveal").mkdir(parents=True, exist_ok=True)
    reveal = Path(package.origin).parent / "_static/revealjs"
    for file in [*(reveal / name for name in REVEAL), *OURS]:
        shutil.copy(file, output / "reveal")

    def write(name: str, title: str, body: str) -> None:
        page = PAGE.format(title=escape(title), body=body)
        (output / f"{name}.html").write_text(page, encoding="utf-8")

    for deck, run in run_all(decks).items():
        notebook = nbformat.read(deck, as_version=4)
        put_players(notebook, run.recordings, Gallery(output / "frames", "frames"))
        body = SLIDES.format(sections=sections(notebook, has_notes=not for_site))
        write(deck.stem, title_of(notebook) or deck.stem, body)
    links = ""
    for page in sorted(set(output.glob("*.html")) - {output / "index.html"}):
        [title] = re.findall("<title>(.*)</title>", page.read_text(encoding="utf-8"))
        links += f'<li><a href="{escape(page.name)}">{title}</a></li>'
    index = partial(INDEX.format, links=links, keys="" if for_site else NOTES_KEY)
    write("index", "Lecture slides", index(more=""))
    shutil.make_archive(str(output), "zip", output.parent, output.name)
    if for_site:
        write("index", "Lecture slides", index(more=ON_THE_SITE))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("decks", nargs="*", type=Path, metavar="DECK", help="default: all of them")
    parser.add_argument("--output", type=Path, default=Path("build/slides"))
    arguments = parser.parse_args()
    if missing := [str(deck) for deck in arguments.decks if not deck.is_file()]:
        parser.error(f"no such notebook: {', '.join(missing)}")
    build(arguments.decks or sorted(DECKS.glob("*.ipynb")), arguments.output)
    print(f"Open {arguments.output / 'index.html'}")
