"""From the cells that led up to a check, pick the statements that the checked function needs."""

import ast
import symtable
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from IPython.core.inputtransformer2 import TransformerManager

RUNS_ITS_CODE = ("time", "capture")  # magics whose code defines names in the notebook
DEFINITIONS = ast.FunctionDef | ast.ClassDef
IMPORTS = ast.Import | ast.ImportFrom


@dataclass
class Statement:
    """One statement at the top level of a cell, and what it does with the notebook's names."""

    node: ast.stmt
    text: str

    def __post_init__(self) -> None:
        top = symtable.symtable(self.text, "cell", "exec")
        symbols = top.get_symbols()
        self.sets = {each.get_name() for each in symbols if each.is_local()}
        self.reads = {each.get_name() for each in symbols if each.is_referenced()}
        self.reads_later = set(_globals_inside(top))
        if isinstance(self.node, ast.AugAssign):
            self.reads |= self.sets

    def calls(self, name: str) -> bool:
        """Say whether it uses a name at once, as opposed to inside a function."""
        return name in self.reads

    def replaces(self, name: str) -> bool:
        """Say whether it surely gives a name a new value. `import a.b` only adds to `a`."""
        is_sure = isinstance(self.node, DEFINITIONS | IMPORTS | ast.Assign | ast.AnnAssign)
        adds = isinstance(self.node, ast.Import) and "." in self.text and " as " not in self.text
        return name in self.sets and is_sure and not adds

    def may_change(self, name: str) -> bool:
        """Say whether it holds `name.method()` or `name[key] = ...`, outside a function."""
        if isinstance(self.node, DEFINITIONS):
            return False
        for node in ast.walk(self.node):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                changed = node.value.func
            elif isinstance(getattr(node, "ctx", None), ast.Store):
                changed = node  # type: ignore[assignment]
            else:
                continue
            if ast.unparse(changed).startswith((f"{name}.", f"{name}[")):
                return True
        return False

    def runs_for_effect(self) -> set[str]:
        """Name the functions that it runs as `f(...)` on a line by itself, or as a decorator."""
        calls = [self.node.value] if isinstance(self.node, ast.Expr) else []
        calls += getattr(self.node, "decorator_list", [])
        return {ast.unparse(getattr(each, "func", each)) for each in calls}


def _globals_inside(table: symtable.SymbolTable) -> Iterator[str]:
    for inner in table.get_children():
        yield from (each.get_name() for each in inner.get_symbols() if each.is_global())
        yield from _globals_inside(inner)


def statements_of(cell: str) -> list[Statement]:
    """Split a cell, whose magics IPython has already turned into calls. A broken cell has none."""
    found = []
    try:
        for node in ast.parse(cell).body:
            match node:
                case ast.Expr(
                    ast.Call(
                        ast.Attribute(attr="run_cell_magic" | "run_line_magic"),
                        [ast.Constant(magic), *_, ast.Constant(str(code))],
                    )
                ) if magic in RUNS_ITS_CODE:
                    found += statements_of(without_magics(code))
                case ast.Import() | ast.ImportFrom():
                    found += _single_imports(node)
                case _:
                    found.append(Statement(node, _text_of(node, cell)))
    except (SyntaxError, ValueError):
        return []
    return found


def _single_imports(node: ast.Import | ast.ImportFrom) -> Iterator[Statement]:
    """Import each name by itself, even after a `*`, so that only the needed ones are kept."""
    aliases = node.names
    if isinstance(node, ast.ImportFrom) and aliases[0].name == "*":
        module = sys.modules.get(node.module or "")
        aliases = [ast.alias(name) for name in getattr(module, "__all__", dir(module))]
    for alias in aliases:
        node.names = [alias]
        yield Statement(node, ast.unparse(node))


def without_magics(cell: str) -> str:
    """Turn a cell as it was typed into plain Python."""
    return TransformerManager().transform_cell(cell)


def _text_of(node: ast.stmt, cell: str) -> str:
    if decorators := getattr(node, "decorator_list", None):
        return "\n".join(cell.split("\n")[decorators[0].lineno - 1 : node.end_lineno])
    return ast.get_source_segment(cell, node) or ""


def excerpts(name: str, cells: Sequence[str]) -> list[str]:
    """Give programs that may define `name` as it was at its last check, shortest first.

    The first has only the statements that set the names that it needs. The second also has those
    that may change their values. Only running them can tell which is enough.
    """
    statements = [each for cell in cells for each in statements_of(cell)]
    checks = [i for i, each in enumerate(statements) if each.calls("check") and each.calls(name)]
    statements = statements[: max(checks, default=None)]
    if not any(name in each.sets for each in statements):
        return []
    programs = [joined(_needed(name, statements, with_changes)) for with_changes in (False, True)]
    return list(dict.fromkeys(programs))


def _needed(name: str, statements: list[Statement], with_changes: bool) -> list[Statement]:
    end, kept, seen = len(statements), set(), set()
    imported = {n for each in statements if isinstance(each.node, IMPORTS) for n in each.sets}
    wanted = [(name, end)]  # each name, and the place at which its value matters
    while wanted:
        needed, place = wanted.pop()
        if (needed, place) in seen:
            continue
        seen.add((needed, place))
        users = {n for each in statements if needed in each.reads_later for n in each.sets} - {name}
        for i in reversed(range(place)):
            statement = statements[i]
            if needed in statement.sets and statement.calls("yours_or_ours"):
                if needed == name:
                    continue
                break  # another piece, which lesson 07 supplies
            may_change = statement.may_change(needed) or users & statement.runs_for_effect()
            if needed in statement.sets or (with_changes and may_change and needed not in imported):
                kept.add(i)
                wanted += [(each, i) for each in statement.reads]
                wanted += [(each, end) for each in statement.reads_later]
            if statement.replaces(needed):
                break
    return [statements[i] for i in sorted(kept)]


def joined(statements: Sequence[Statement]) -> str:
    """Write statements as a program, with blank lines around each function and class."""
    parts = [f"\n\n{s.text}\n\n" if isinstance(s.node, DEFINITIONS) else s.text for s in statements]
    return "\n".join(parts).replace("\n" * 5, "\n" * 3).strip() + "\n"
