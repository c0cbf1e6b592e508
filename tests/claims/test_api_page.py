"""The imports and the calls on docs/api.md are those of the package."""

import ast
import inspect
import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")
CALLS = re.findall(r"^\| `(.*?)` \|", PAGE, re.M)
OBJECTS = {
    "ecm": "EmpiricalConfidenceRegressor",
    "sheet": "Sheet",
    "sandbox": "Sandbox",
    "search": "NeighbourSearch",
    "near": "Neighbourhood",
}


@pytest.fixture(scope="module")
def imported():
    exec("".join(re.findall(r"```python\n(.*?)```", PAGE, re.S)), names := {})
    return names | {instance: names[kind] for instance, kind in OBJECTS.items()}


@pytest.mark.parametrize("text", CALLS, ids=lambda text: text.partition("(")[0])
def test_a_name_is_imported_and_has_the_arguments_and_defaults_shown(imported, text):
    call = ast.parse(text.replace(", ...)", ")"), mode="eval").body
    found = eval(text.partition("(")[0], imported)
    if not isinstance(call, ast.Call):
        return
    parameters = inspect.signature(found).parameters
    required = [
        name
        for name, each in parameters.items()
        if name != "self" and each.default is each.empty and each.kind != each.VAR_KEYWORD
    ]
    assert [each.id for each in call.args] == required
    for keyword in call.keywords:
        if keyword.arg is None:
            assert parameters[keyword.value.id].kind == inspect.Parameter.VAR_KEYWORD
        else:
            assert parameters[keyword.arg].default == eval(ast.unparse(keyword.value), imported)
