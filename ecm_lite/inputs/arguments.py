"""Share the extra arguments of `fit` out among the cuts."""

import re
from typing import Any

import numpy as np
from pandas.api.types import is_scalar
from sklearn import get_config
from sklearn.utils.metadata_routing import get_routing_for_object


def sort_arguments(
    regressor: Any, arguments: dict[str, Any], groups: Any, n_rows: int
) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Return the arguments that have an entry for each row, and those that every cut gets whole."""
    if groups is not None:
        arguments = dict.fromkeys(_names_for_groups(regressor), groups) | arguments
    if get_config()["enable_metadata_routing"]:
        requests = getattr(getattr(get_routing_for_object(regressor), "fit", None), "requests", {})
        aliases = {alias: name for name, alias in requests.items() if isinstance(alias, str)}
        arguments = {aliases.get(name, name): value for name, value in arguments.items()}
    per_row = {
        name: np.asarray(value)
        for name, value in arguments.items()
        # A validation set may have as many rows as X, and is still not to be cut.
        if _length(value) == n_rows and not re.search(r"eval_|_val$", name)
    }
    return per_row, {name: value for name, value in arguments.items() if name not in per_row}


def _length(value: Any) -> int | None:
    if isinstance(value, list | tuple):
        return len(value) if all(map(is_scalar, value)) else None
    return next(iter(getattr(value, "shape", ())), None)


def _names_for_groups(regressor: Any) -> list[str]:
    """List the arguments through which a search inside the regressor takes groups."""
    if get_config()["enable_metadata_routing"]:
        return list(get_routing_for_object(regressor).consumes("fit", ["groups"]))
    return [
        name.removeprefix("regressor__").removesuffix("cv") + "groups"
        for name, value in regressor.get_params().items()
        if name.split("__")[-1] == "cv"
        and get_routing_for_object(value).consumes("split", ["groups"])
    ]
