"""Every Jupyter server imports our save hook as it starts, so our packages must load nothing."""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any


def on_first_use(package: str, **homes: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """Make a package's `__getattr__` and `__dir__`, given the submodule that holds each name."""

    def get(name: str) -> Any:
        if name in homes:
            return getattr(import_module(f"{package}.{homes[name]}"), name)
        if name.isidentifier() and find_spec(f"{package}.{name}"):
            return import_module(f"{package}.{name}")
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return get, lambda: [*vars(sys.modules[package]), *homes]
