"""Every public name of a release exists, and takes every call that it took then."""

import json
from pathlib import Path

import pytest
from freezing.names import arguments_of, examples, find


def by_position(arguments):
    stars = [place for place, each in enumerate(arguments) if each.startswith("*")]
    return [each.rstrip("=") for each in arguments[: min(stars, default=None)]]


def takes_every_call(released, today):
    """Compare two lists from `arguments_of`."""

    def named(arguments):
        return {each.rstrip("=") for each in arguments if not each.startswith("*")}

    def required(arguments):
        return named(arguments) & set(arguments)

    def catch_alls(arguments):
        return {each.count("*") for each in arguments if each.startswith("*") and each != "*"}

    return (
        by_position(today)[: len(by_position(released))] == by_position(released)
        and named(released) <= named(today)
        and required(today) <= required(released)
        and catch_alls(released) <= catch_alls(today)
    )


@pytest.mark.parametrize(
    ("today", "expected"),
    [
        (lambda a, b=1, *, c=2, **more: 0, True),
        (lambda a=0, b=1, c=2, d=3, **others: 0, True),
        (lambda x, b=1, *, c=2, **more: 0, False),
        (lambda a, d=3, b=1, *, c=2, **more: 0, False),
        (lambda a, *, b=1, c=2, **more: 0, False),
        (lambda a, b, *, c=2, **more: 0, False),
        (lambda a, b=1, *, c=2, d, **more: 0, False),
        (lambda a, b=1, **more: 0, False),
        (lambda a, b=1, *, c=2: 0, False),
    ],
)
def test_the_comparison_allows_additions_only(today, expected):
    assert takes_every_call(["a", "b=", "*", "c=", "**more"], arguments_of(today)) == expected


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("*/names.json")), ids=lambda path: path.parent.name
)
def test_every_name_exists_and_takes_its_released_arguments(path):
    objects, faults = examples(), []
    for name, released in json.loads(path.read_text(encoding="utf-8")).items():
        try:
            found = find(name, objects)
        except (ImportError, AttributeError) as error:
            faults.append(f"{name} is gone: {error}")
            continue
        if released is not None:
            today = arguments_of(found)
            if today is None or not takes_every_call(released, today):
                faults.append(f"{name} took {released}, and now takes {today}")
    assert not faults, "\n".join(faults)
