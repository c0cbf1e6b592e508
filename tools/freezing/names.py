"""The public names and their arguments: those of docs/api.md, and those that the course uses."""

import ast
import inspect
import json
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import nbformat
import numpy as np
from sklearn.linear_model import Ridge

import ecm_lite
from ecm_lite.datasets import SHIPPED
from ecm_lite.distances import fit_distance
from freezing.lessons import solved

NOTEBOOKS = ["notebooks/*.ipynb", "teaching/decks/*.ipynb", "teaching/source/*/*.ipynb"]
DIRECTIVE = re.compile(r"^\.\. auto(\w+):: ([\w.]+).*((?:\n +:.*)*)", re.M)


def examples() -> dict[str, Any]:
    """Make one of each object that the package gives to its users."""
    X = np.random.default_rng(0).normal(size=(400, 2))
    y = X[:, 0] + X[:, 1] ** 2
    splitter = ecm_lite.RandomSplitter((3,))
    ecm = ecm_lite.EmpiricalConfidenceRegressor(Ridge(), splitter=splitter).fit(X, y)
    return {
        "ecm": ecm,
        "rehearsal": ecm.rehearsal_,
        "neighbourhood": ecm.rehearsal_.near,
        "explanation": ecm.explain(X[:1]),
        "distance": fit_distance("auto", ecm.estimator_, X),
        "sheet": ecm_lite.read_sheet(SHIPPED / "data/flats.csv"),
        "random_splitter": splitter,
        "projection_splitter": ecm_lite.ProjectionSplitter(),
    }


def find(name: str, objects: dict[str, Any]) -> Any:
    """Look up `module:attribute.attribute` as an import does, or `example.attribute`."""
    if ":" in name:
        module, path = name.split(":")
        first, *rest = path.split(".")
        found = getattr(__import__(module, fromlist=[first]), first)
    else:
        first, *rest = name.split(".")
        found = objects[first]
    for attribute in rest:
        found = getattr(found, attribute)
    return found


def arguments_of(thing: Any) -> list[str] | None:
    """List a callable's arguments as Python writes them, with `=` after an optional one."""
    if not (inspect.isfunction(thing) or inspect.ismethod(thing) or inspect.isclass(thing)):
        return None
    arguments: list[str] = []
    for name, each in inspect.signature(thing).parameters.items():
        has_star = any(argument.startswith("*") for argument in arguments)
        if each.kind is each.KEYWORD_ONLY and not has_star:
            arguments.append("*")
        if each.kind is each.VAR_POSITIONAL:
            arguments.append(f"*{name}")
        elif each.kind is each.VAR_KEYWORD:
            arguments.append(f"**{name}")
        else:
            arguments.append(name if each.default is each.empty else f"{name}=")
    return arguments


def _documented() -> Iterator[tuple[str, bool]]:
    """Give each name of docs/api.md, and whether the page shows its arguments."""
    page = (SHIPPED / "docs/api.md").read_text(encoding="utf-8")
    for kind, target, lines in DIRECTIVE.findall(page):
        options = {k: re.findall(r"\w+", v) for k, v in re.findall(r":([\w-]+):(.*)", lines)}
        members = options.get("members", [])
        if kind == "module":
            for member in members or _defined_in(target):
                if member not in options.get("exclude-members", []):
                    yield f"{target}:{member}", True
        else:
            name = ":".join(target.rsplit(".", 1))
            yield name, f"{target}()" not in page
            yield from ((f"{name}.{member}", True) for member in members)


def _defined_in(module: str) -> list[str]:
    return [
        name
        for name, thing in vars(import_module(module)).items()
        if getattr(thing, "__module__", None) == module and not name.startswith("_")
    ]


def _code_of(path: Path) -> list[ast.AST]:
    """List the nodes of a notebook's code, with that of the solutions in its text."""
    blocks = []
    for cell in nbformat.read(path, 4).cells:
        if cell.cell_type == "code":
            blocks.append(solved(cell))
        else:
            blocks += re.findall(r"```python\n(.*?)```", cell.source, re.S)
    return [node for block in blocks for node in ast.walk(ast.parse(block))]


def _used(nodes: list[ast.AST]) -> set[str]:
    """Name what some code imports from the package, and the attributes it takes from those."""
    imported: dict[str, str] = {}
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and str(node.module).startswith("ecm_lite"):
            imported |= {e.asname or e.name: f"{node.module}:{e.name}" for e in node.names}
        elif isinstance(node, ast.Import) and "ecm_lite" in ast.unparse(node):
            raise ValueError(f"Only `from ... import` is followed, not `{ast.unparse(node)}`.")
    names = set(imported.values())
    for node in nodes:
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) in imported:
            names.add(f"{imported[ast.unparse(node.value)]}.{node.attr}")
    return names


def _documented_attributes(thing: Any) -> set[str]:
    docstring = inspect.getdoc(type(thing)) or ""
    section = docstring.partition("Attributes\n----------\n")[2].partition("\n\n")[0]
    headings = re.findall(r"^(\w[\w, ]*) :", section, re.M)
    return {name for heading in headings for name in heading.split(", ")}


def freeze(folder: Path) -> None:
    objects, documented = examples(), dict(_documented())
    notebooks = [_code_of(path) for pattern in NOTEBOOKS for path in SHIPPED.glob(pattern)]
    names = {*documented, *(f"ecm_lite:{name}" for name in ecm_lite.__all__)}
    names = names.union(*map(_used, notebooks))
    # An object's type is not known from the code, so any attribute of that name counts as used.
    taken = {n.attr for nodes in notebooks for n in nodes if isinstance(n, ast.Attribute)}
    for label, thing in objects.items():
        attributes = _documented_attributes(thing) | (taken & set(dir(thing)))
        names |= {f"{label}.{name}" for name in attributes if not name.startswith("_")}
    lines = []
    for name in sorted(names):
        arguments = arguments_of(find(name, objects)) if documented.get(name, True) else None
        lines.append(f" {json.dumps(name)}: {json.dumps(arguments)}")
    (folder / "names.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
