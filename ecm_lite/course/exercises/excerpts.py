"""From the cells that led up to a check, pick the statements that the checked function needs."""

import ast
import symtable
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ecm_lite.course.cells import top_level

DEFINITIONS = ast.FunctionDef | ast.ClassDef
IMPORTS = ast.Import | ast.ImportFrom
CHECKS = {"check", "yours_or_ours"}  # the calls that try a function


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

    def replaces(self, name: str) -> bool:
        """Say whether it surely gives a name a new value. `import a.b` only adds to `a`."""
        is_sure = isinstance(self.node, DEFINITIONS | IMPORTS | ast.Assign | ast.AnnAssign)
        adds = isinstance(self.node, ast.Import) and "." in self.text and " as " not in self.text
        return name in self.sets and is_sure and not adds

    def may_change(self, name: str, users: set[str]) -> bool:
        """Look for `name.method()`, `name[key] = ...`, or a bare call of a function in `users`."""
        if isinstance(self.node, DEFINITIONS):
            acted_on = [getattr(each, "func", each) for each in self.node.decorator_list]
        else:
            nodes = list(ast.walk(self.node))
            alone = [each.value for each in nodes if isinstance(each, ast.Expr)]
            acted_on = [each.func for each in alone if isinstance(each, ast.Call)]
            acted_on += [each for each in nodes if isinstance(getattr(each, "ctx", 0), ast.Store)]
        texts = map(ast.unparse, acted_on)
        return any(each in users or each.startswith((f"{name}.", f"{name}[")) for each in texts)


def _globals_inside(table: symtable.SymbolTable) -> Iterator[str]:
    for inner in table.get_children():
        yield from (each.get_name() for each in inner.get_symbols() if each.is_global())
        yield from _globals_inside(inner)


def statements_of(cell: str) -> list[Statement]:
    """Split a cell into its statements. A broken cell has none."""
    found: list[Statement] = []
    try:
        for node, code in top_level(cell):
            if isinstance(node, IMPORTS):
                found += _single_imports(node)
            else:
                found.append(Statement(node, _text_of(node, code)))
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


def _text_of(node: ast.stmt, cell: str) -> str:
    if decorators := getattr(node, "decorator_list", None):
        return "\n".join(cell.split("\n")[decorators[0].lineno - 1 : node.end_lineno])
    return ast.get_source_segment(cell, node) or ""


def excerpt(name: str, cells: Sequence[str], passes: Callable[[str], object]) -> str:
    """Write a program that defines `name` as it was at its last check. It is empty if none does.

    A statement such as `values.pop()` may change what the function needs, or may be only a trial.
    Only running the program can tell, so such a statement stays if `passes` fails without it.
    """
    statements = [each for cell in cells for each in statements_of(cell)]
    checks = [i for i, e in enumerate(statements) if name in e.reads and CHECKS & e.reads]
    statements = statements[: max(checks, default=None)]

    def program(changes: set[int]) -> str:
        return joined([statements[i] for i in sorted(_needed(name, statements, changes))])

    shortest = program(set())
    if not shortest or passes(shortest):
        return shortest
    changes = _needed(name, statements, set(range(len(statements))))
    for i in sorted(changes):
        shorter = program(changes - {i})
        if shorter != program(changes) and passes(shorter):
            changes.remove(i)
    return program(changes)


def _needed(name: str, statements: list[Statement], changes: set[int]) -> set[int]:
    """Find the statements that set what `name` needs, and those of `changes` that may change it."""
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
            if needed in statement.sets and "yours_or_ours" in statement.reads:
                break  # another piece, which the course supplies
            is_change = i in changes and needed not in imported
            if needed in statement.sets or (is_change and statement.may_change(needed, users)):
                kept.add(i)
                wanted += [(each, i) for each in statement.reads]
                wanted += [(each, end) for each in statement.reads_later]
            if statement.replaces(needed):
                break
    return kept


def joined(statements: Sequence[Statement]) -> str:
    """Write statements as a program, with blank lines around each function and class."""
    parts = [f"\n\n{s.text}\n\n" if isinstance(s.node, DEFINITIONS) else s.text for s in statements]
    return "\n".join(parts).replace("\n" * 5, "\n" * 3).strip()
