"""Write formulas as MathML, which browsers draw with no script."""

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator


def as_mathml(node: nodes.Element, display: str) -> str:
    # As a superscript, a prime is too small to see where the reader has no maths font.
    return convert(node.astext().replace("'", "\\text{\N{PRIME}}"), display=display)


def write_inline(writer: HTML5Translator, node: nodes.math) -> None:
    writer.body.append(as_mathml(node, "inline"))
    raise nodes.SkipNode


def write_block(writer: HTML5Translator, node: nodes.math_block) -> None:
    writer.body.append(as_mathml(node, "block"))
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (write_inline, None), (write_block, None))
