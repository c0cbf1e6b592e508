"""Read a notebook's cell as Jupyter would run it, magics included."""

import ast
from collections.abc import Iterator

from IPython.core.inputtransformer2 import TransformerManager

RUNS_ITS_CODE = ("time", "capture")  # magics whose code defines names in the notebook


def top_level(cell: str) -> Iterator[tuple[ast.stmt, str]]:
    """Yield each statement of a cell, with the plain Python that it was parsed from."""
    code = TransformerManager().transform_cell(cell)
    for node in ast.parse(code).body:
        match node:
            case ast.Expr(
                ast.Call(
                    ast.Attribute(attr="run_cell_magic" | "run_line_magic"),
                    [ast.Constant(magic), *_, ast.Constant(str(inner))],
                )
            ) if magic in RUNS_ITS_CODE:
                yield from top_level(inner)
            case _:
                yield node, code


def parsed(cell: str) -> ast.Module | None:
    """Parse a cell, or give None if it has a syntax error."""
    try:
        return ast.Module([node for node, _ in top_level(cell)], type_ignores=[])
    except (SyntaxError, ValueError):
        return None
