"""Change each solution mechanically. Every mutant that behaves differently must be refused."""

import ast
from copy import deepcopy

import numpy as np
import pytest

from ecm_lite.course.exercises.checker import all_exercises
from ecm_lite.course.exercises.comparing import same

pytestmark = pytest.mark.slow
EXERCISES = all_exercises()
FAMILIES = [
    (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow),
    (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq),
    (ast.BitAnd, ast.BitOr),
]
NAMES = [("min", "max", "mean", "sum"), ("any", "all"), ("var", "std"), ("ceil", "floor")]
NAMES += [("sort", "argsort"), ("argmin", "argmax"), ("minimum", "maximum")]


def changes(node, arguments):
    """Yield each small change to one node."""

    def changed(**fields):
        return type(node)(**dict(ast.iter_fields(node)) | fields)

    def siblings(operator):
        return [o() for f in FAMILIES if type(operator) in f for o in f if o is not type(operator)]

    if isinstance(node, ast.BinOp):
        yield from (*(changed(op=other) for other in siblings(node.op)), node.left, node.right)
    elif isinstance(node, ast.Compare):
        yield from (changed(ops=[other, *node.ops[1:]]) for other in siblings(node.ops[0]))
    elif isinstance(node, ast.UnaryOp):
        yield node.operand
    elif isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        yield from (ast.Constant(node.value + step) for step in (1, -1))
    elif isinstance(node, ast.Attribute):
        yield from (changed(attr=o) for f in NAMES if node.attr in f for o in f if o != node.attr)
    elif isinstance(node, ast.Subscript):
        yield node.value
    elif isinstance(node, ast.Call):  # drop the call, such as a sort or an abs, or one keyword
        yield from (*node.args[:1], getattr(node.func, "value", node.func))
        yield from (
            changed(keywords=[k for k in node.keywords if k is not e]) for e in node.keywords
        )
    elif isinstance(node, ast.Name) and node.id in arguments and isinstance(node.ctx, ast.Load):
        yield from (ast.Name(other, ast.Load()) for other in arguments if other != node.id)


def mutants(exercise):
    [function] = ast.parse(exercise.source).body
    arguments = [each.arg for each in function.args.args]
    for place, node in enumerate(n for line in function.body for n in ast.walk(line)):
        for change in changes(node, arguments):
            body = deepcopy(function.body)
            target = [n for line in body for n in ast.walk(line)][place]
            target.__class__, target.__dict__ = type(change), deepcopy(vars(change))
            text = ast.unparse(ast.fix_missing_locations(ast.Module(body[1:], []))).replace(
                "\n", "\n    "
            )
            source, namespace = f"def mutant({', '.join(arguments)}):\n    {text}", {}
            exec(source, exercise.solution.__globals__, namespace)
            yield source, namespace["mutant"]
    for i, name in enumerate(arguments):
        fixed = exercise.cases[0][i]
        yield f"ignores {name}", lambda *a, i=i, v=fixed: exercise(*a[:i], v, *a[i + 1 :])


@pytest.mark.parametrize("name", EXERCISES)
def test_every_mutant_that_differs_is_refused(name):
    exercise, random = EXERCISES[name], np.random.default_rng(1)
    others = [exercise.draw(random, n) for n in random.integers(3, 30, 150)]
    refused = 0
    for source, mutant in mutants(exercise):
        if not exercise.accepts(mutant):
            refused += 1
            continue
        for case in others:
            assert same(exercise.outcome(mutant, case), exercise.outcome(exercise, case)), source
    assert refused >= 5
