"""Text and pictures inside widgets."""

from base64 import b64encode
from html import escape
from typing import Any

import ipywidgets as widgets
from matplotlib.figure import Figure

from ecm_lite.course.machinery.drawing import to_png


def as_html(text: str) -> str:
    """Wrap text so that a widget shows it as typed: no markup, and no `$` maths."""
    style = "white-space:pre-wrap;line-height:1.35;margin:0;min-height:1.35em"
    return f'<pre class="tex2jax_ignore" style="{style}">{escape(text)}</pre>'


class Picture(widgets.HTML):
    """A figure in a widget. It is HTML because `ipywidgets.Image` cannot carry alt text."""

    png, alt = b"", ""

    def show(self, figure: Figure, alt: str) -> None:
        """Show what is now on the figure's canvas."""
        self.png, self.alt = to_png(figure), alt
        width, height = figure.canvas.get_width_height()
        self.value = (
            f'<img alt="{escape(alt)}" width="{width}" height="{height}" decoding="sync" '
            'style="display:block;max-width:100%;height:auto" '
            f'src="data:image/png;base64,{b64encode(self.png).decode()}">'
        )


def with_picture(
    bundle: dict[str, Any], text: str, picture: Picture
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Add a widget's picture to its output, for readers who have no kernel."""
    bundle = bundle | {"text/plain": text, "image/png": picture.png}
    return bundle, {"image/png": {"alt": picture.alt}}
