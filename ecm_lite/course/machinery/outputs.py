"""Text and pictures inside widgets."""

from base64 import b64encode
from collections.abc import Iterable
from html import escape
from io import BytesIO
from textwrap import wrap
from typing import Any
from warnings import WarningMessage

import ipywidgets as widgets
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from ecm_lite.course.machinery.drawing import to_png
from ecm_lite.wording import plain

STOPPED = (
    '<small style="opacity:.75">Nothing moves? The kernel is busy, or has stopped. '
    "Wait, or choose Run &gt; Run All Cells.</small>"
)
STORED = "A stored copy. Run the notebook to get the controls."


def as_html(text: str) -> str:
    """Wrap text so that a widget shows it as typed: no markup, and no `$` maths."""
    wrapping = "white-space:pre-wrap;word-break:normal;overflow-wrap:anywhere"
    style = f"{wrapping};line-height:1.35;margin:0;min-height:1.35em"
    return f'<pre class="tex2jax_ignore" style="{style}">{escape(text)}</pre>'


def as_notes(caught: Iterable[WarningMessage]) -> list[str]:
    """Give each warning's first sentence. The rest is advice for code, and not for a slider."""
    facts = {str(each.message).partition(". ")[0].rstrip(".") for each in caught}
    return [f"Note: {fact}." for fact in sorted(facts)]


def as_table(table: Any) -> str:
    """Write a DataFrame for a widget, its text as typed."""
    with pd.option_context("display.max_colwidth", None):
        words = table.astype(object).map(lambda cell: "" if pd.isna(cell) else plain(cell))
        cells = words.to_html(escape=True, border=0, justify="left", index=False)
    for tag in ("th", "td"):
        cells = cells.replace(f"<{tag}>", f'<{tag} style="padding:2px 8px;line-height:1.35">')
    return f'<div class="tex2jax_ignore" style="overflow-x:auto">{cells}</div>'


class Picture(widgets.HTML):
    """A figure in a widget. It is HTML because `ipywidgets.Image` cannot carry alt text."""

    png, alt = b"", ""

    def show(self, figure: Figure, alt: str) -> None:
        """Show what is now on the figure's canvas."""
        self.show_png(to_png(figure), alt)

    def show_png(self, png: bytes, alt: str) -> None:
        """Show a picture that is already encoded."""
        self.png, self.alt = png, alt
        width, height = Image.open(BytesIO(png)).size
        self.value = (
            f'<img alt="{escape(alt)}" width="{width}" height="{height}" decoding="sync" '
            'style="display:block;max-width:100%;height:auto" '
            f'src="data:image/png;base64,{b64encode(self.png).decode()}">'
        )


def with_picture(
    bundle: dict[str, Any], name: str, picture: Picture, text: str = ""
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Add a widget's picture and its text to its output, for readers who have no kernel."""
    png, metadata = stored_copy(picture.png, picture.alt, text)
    return bundle | {"text/plain": name, "image/png": png}, metadata


def stored_copy(png: bytes, alt: str, text: str) -> tuple[bytes, dict[str, Any]]:
    """Give the picture and the metadata that a saved notebook holds for a widget."""
    return _captioned(png, text), {"image/png": {"alt": " ".join([alt, *text.split()])}}


def _captioned(png: bytes, text: str) -> bytes:
    """Write text under a picture. A notebook shows only one form of an output, so they are one."""
    if not png:
        return png
    picture, font = Image.open(BytesIO(png)), ImageFont.truetype(findfont("DejaVu Sans Mono"), 14)
    columns = int(picture.width / font.getlength("m")) - 2
    lines = [part for line in text.splitlines() for part in wrap(line, columns)]
    page = Image.new("RGB", (picture.width, picture.height + 19 * len(lines) + 28), "white")
    page.paste(picture)
    for i, line in enumerate([*lines, STORED]):
        colour = "black" if i < len(lines) else "#666666"
        ImageDraw.Draw(page).text((8, picture.height + 4 + 19 * i), line, colour, font)
    file = BytesIO()
    page.save(file, "png", compress_level=1)
    return file.getvalue()
